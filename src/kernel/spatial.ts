import type { Spatial } from "./exports.js";
import { extension } from "./instance.js";
import type { Encoded } from "./module.js";

// The build replaces this.
declare const SPATIAL_MODULE: Encoded;

/** The functions of assembly/spatial/, over the memory of a scene's kernel. */
export const spatialKernel = /* @__PURE__ */ extension<Spatial>(SPATIAL_MODULE);
