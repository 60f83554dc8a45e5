export type { FlipbookOptions, FrameProps, SpriteFrame } from "./frames.js";
export { type DrawOptions, SceneSprites, type SceneSpritesOptions } from "./sprites.js";
