import type { Spatial } from "./exports.js";
import { extension } from "./instance.js";

// The build replaces these.
declare const SPATIAL_TEXT: string;
declare const SPATIAL_FLAGS_AT: number;

/** The functions of assembly/spatial/, over the memory of a scene's kernel. */
export const spatialKernel = /* @__PURE__ */ extension<Spatial>(SPATIAL_TEXT, SPATIAL_FLAGS_AT);
