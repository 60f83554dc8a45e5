// worldmatrix/core.wasm, which has every module in one. The bundle has them apart, so that a program
// carries only those that it uses.

export * from "./animate/exports";
export * from "./core";
export * from "./rig/exports";
export * from "./spatial/exports";
// scripts/kernel.js writes a hash over the zeros, by which the wrapper knows its own kernel.
export { sine as build0000000000000000 } from "./math/trig";
