export { Dirty } from "./dirty.js";
export type { CanvasLike, PointerLike } from "./draw/canvas.js";
export { type ResolutionPolicy, Viewport, type ViewportOptions } from "./draw/viewport.js";
export { SceneError, type SceneErrorCode } from "./errors.js";
export { Node, type NodeProps, type SetParentOptions } from "./node.js";
export { type PickOptions, Scene, type SceneOptions } from "./scene.js";
export type * from "./types.js";
