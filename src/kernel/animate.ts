import type { Animate } from "./exports.js";
import { extension } from "./instance.js";

// The build replaces these.
declare const ANIMATE_TEXT: string;
declare const ANIMATE_FLAGS_AT: number;

/** The functions of assembly/animate/, over the memory of a scene's kernel. */
export const animateKernel = /* @__PURE__ */ extension<Animate>(ANIMATE_TEXT, ANIMATE_FLAGS_AT);
