import type { Animate } from "./exports.js";
import { extension } from "./instance.js";
import type { Encoded } from "./module.js";

// The build replaces this.
declare const ANIMATE_MODULE: Encoded;

/** The functions of assembly/animate/, over the memory of a scene's kernel. */
export const animateKernel = /* @__PURE__ */ extension<Animate>(ANIMATE_MODULE);
