export { type DrawOptions, SceneSprites, type SceneSpritesOptions } from "./sprites.js";
