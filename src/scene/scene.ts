// `Scene` as programs see it. Its constructor has a type of its own, because a scene made without a
// `space` has to fit a `Scene<"2d">`, while the bare type `Scene` means one of either space.

import { readHeader } from "../snapshot/header.js";
import { readSnapshot } from "../snapshot/read.js";
import { restoreSnapshot } from "../snapshot/restore.js";
import type { RotationMode, Space, ViewsOf } from "../types.js";
import { open } from "./core.js";
import { SceneDrawing } from "./drawing.js";
import { launch } from "./launch.js";
import { type AnyOptions, type CreateOptions, readOptions, type SceneOptions } from "./options.js";

/** A tree of nodes whose transforms live in one WebAssembly memory. Only one thread may call it. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Scene<
  S extends Space = Space,
  R extends RotationMode = "euler",
  V = ViewsOf<S, R>,
> extends SceneDrawing<S, R, V> {}

export interface SceneConstructor {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  new <S extends Space = any, R extends RotationMode = "euler">(
    options?: SceneOptions<S, R>,
  ): Scene<S, R>;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  readonly prototype: Scene<any>;
  /** Makes a scene without compiling on this thread. Only this takes `threads` and `host`. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  create<S extends Space = any, R extends RotationMode = "euler">(
    options?: CreateOptions<S, R>,
  ): Promise<Scene<S, R>>;
  /** Opens a snapshot as a new scene, with the snapshot's convention and space. */
  fromSnapshot<S extends Space = Space, R extends RotationMode = "euler">(
    bytes: ArrayBufferView | ArrayBufferLike,
    options?: SceneOptions<S, R>,
  ): Scene<S, R>;
}

declare module "../node/node.js" {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface NodeScene extends Scene {}
}

export const Scene = class Scene extends SceneDrawing<Space, RotationMode, unknown> {
  static async create(given?: CreateOptions): Promise<Scene> {
    return new Scene(await launch(given));
  }

  static fromSnapshot(bytes: ArrayBufferView | ArrayBufferLike, given?: AnyOptions): Scene {
    const call = "fromSnapshot";
    const options = readOptions(call, given);
    const header = readHeader(call, bytes);
    const { convention = header.convention, space = header.space, capacity } = options;
    // The scene starts small, so that bad bytes are refused before any large allocation.
    const scene = new Scene({ ...options, convention, space, capacity: capacity && 0 });
    const store = open(scene, call);
    const snapshot = readSnapshot(store, header);
    if (capacity) store.growTo(call, capacity);
    restoreSnapshot(store, snapshot);
    store.grew = false;
    return scene;
  }
} as unknown as SceneConstructor;
