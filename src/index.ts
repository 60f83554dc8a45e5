export { type ApplyOptions, Clip, type ClipOptions } from "./animate/clip.js";
export { Skin, type SkinOptions } from "./animate/skin.js";
export type { Interpolation } from "./animate/splines.js";
export type { NumberProperty, Track, TrackProperty } from "./animate/tracks.js";
export { Dirty } from "./dirty.js";
export type { CanvasLike, PointerLike } from "./draw/canvas.js";
export { type ResolutionPolicy, Viewport, type ViewportOptions } from "./draw/viewport.js";
export { SceneError, type SceneErrorCode } from "./errors.js";
export { Node, type NodeProps, type SetParentOptions } from "./node/node.js";
export { Rig } from "./rig/rig.js";
export type * from "./rig/types.js";
export { Prefab, type PrefabEntry } from "./prefab.js";
export type {
  EachProps,
  InViewOptions,
  PackOptions,
  PackedFor,
  PickOptions,
  QueryRectOptions,
  RaycastOptions,
  RayHit,
} from "./scene/arguments.js";
export type { CreateOptions, SceneHost, SceneOptions } from "./scene/options.js";
export { Scene } from "./scene/scene.js";
export { type SpatialHit, type Sweeps, SpatialIndex } from "./spatial/spatial-index.js";
export type * from "./types.js";
