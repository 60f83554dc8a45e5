import type { Rig } from "./exports.js";
import { extension } from "./instance.js";
import type { Encoded } from "./module.js";

// The build replaces this.
declare const RIG_MODULE: Encoded;

/** The functions of assembly/rig/, over the memory of a kernel: a scene's, or its heap's. */
export const rigKernel = /* @__PURE__ */ extension<Rig>(RIG_MODULE);
