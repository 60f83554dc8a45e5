// The build writes these types from the compiler's declarations. Addresses are in bytes.

export type { Animate, Core as Kernel, Rig, Spatial } from "../../build/signatures.js";
