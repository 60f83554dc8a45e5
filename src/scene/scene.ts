import { readHeader } from "../snapshot/header.js";
import { readSnapshot } from "../snapshot/read.js";
import { restoreSnapshot } from "../snapshot/restore.js";
import type { RotationMode, Space, ViewsOf } from "../types.js";
import { open } from "./core.js";
import { SceneDrawing } from "./drawing.js";
import { launch } from "./launch.js";
import { type CreateOptions, readOptions, type SceneOptions } from "./options.js";

/** So that a bare `Scene` is one of either space, while `new Scene()` also fits a `Scene<"2d">`. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type UnnamedSpace = any;

declare module "../node/node.js" {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface NodeScene extends Scene<Space> {}
}

/** A tree of nodes whose transforms live in one WebAssembly memory. Only one thread may call it. */
export class Scene<
  S extends Space = UnnamedSpace,
  R extends RotationMode = "euler",
> extends SceneDrawing<S, R, ViewsOf<S, R>> {
  /** Makes a scene without compiling on this thread. Only this takes `threads` and `host`. */
  static async create<S extends Space = UnnamedSpace, R extends RotationMode = "euler">(
    options?: CreateOptions<S, R>,
  ): Promise<Scene<S, R>> {
    return new Scene((await launch(options as object | undefined)) as SceneOptions<S, R>);
  }

  /** Opens a snapshot as a new scene, with the snapshot's convention and space. */
  static fromSnapshot<S extends Space = Space, R extends RotationMode = "euler">(
    bytes: ArrayBufferView | ArrayBufferLike,
    options?: SceneOptions<S, R>,
  ): Scene<S, R> {
    const call = "fromSnapshot";
    const given = readOptions(call, options);
    const header = readHeader(call, bytes);
    const { convention = header.convention, space = header.space, capacity } = given;
    // The scene starts small, so that bad bytes are refused before any large allocation.
    const small = { ...given, convention, space, capacity: capacity && 0 };
    const scene = new Scene(small as SceneOptions<S, R>);
    const store = open(scene, call);
    const snapshot = readSnapshot(store, header);
    if (capacity) store.growTo(call, capacity);
    restoreSnapshot(store, snapshot);
    // Nobody has had the small views, so `onGrow` is not told.
    store.views.settle();
    return scene;
  }

  /** @internal For a renderer: refuses to draw after a write through views that growth has replaced. */
  _checkViews(call: string): void {
    open(this, call).views.checkUnmarked(call, true);
  }
}
