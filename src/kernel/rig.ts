import type { Rig } from "./exports.js";
import { extension } from "./instance.js";

// The build replaces these.
declare const RIG_TEXT: string;
declare const RIG_FLAGS_AT: number;

/** The functions of assembly/rig/, over the memory of a kernel: a scene's, or its heap's. */
export const rigKernel = /* @__PURE__ */ extension<Rig>(RIG_TEXT, RIG_FLAGS_AT);
