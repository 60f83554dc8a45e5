import {
  checkChoice,
  checkFunction,
  checkInteger,
  checkOptions,
  refuse,
  refuseIn2d,
} from "../checks.js";
import { type Kind, TRAITS } from "../schema/conventions.js";
import { CONVENTIONS } from "../snapshot/format.js";
import { checkMaximum } from "../store/store.js";
import type { Convention, RotationMode, Space, ViewsOf } from "../types.js";

export interface SceneOptions<S extends Space = Space, R extends RotationMode = "euler"> {
  /** `'creator'` by default. */
  convention?: Convention;
  /** `'2d'` by default. */
  space?: S;
  /** `'euler'` by default. `'quaternion'` needs 3D. */
  rotationMode?: R;
  /**
   * Fixes the number of nodes, so that only `reserve` replaces the views. Without it, creating
   * nodes and `restore` grow the scene. At most 4,000,000.
   */
  capacity?: number;
  /** Called with the new views once the call that grew the scene has finished its edits. */
  onGrow?: (views: ViewsOf<S, R>) => void;
  /** A compiled `WebAssembly.Module` of `worldmatrix/core.wasm`, from this package version. */
  wasm?: object;
}

/** WebAssembly as a mini-game platform has it, where `worldmatrix/core.wasm` is loaded by path. */
export interface SceneHost {
  Memory: new (limits: { initial: number; maximum: number }) => object;
  /** Instantiates `core.wasm` of this package version. Resolves to the instance, or to `{ instance }`. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  instantiate(imports: Record<string, Record<string, any>>): PromiseLike<object> | object;
  /** Room for clips, rigs and their results: by default 16 MiB, and 1 KiB a node up to 64 MiB more. */
  animationBytes?: number;
}

/** `threads` and `host` need a `capacity`, beyond which the scene can then never grow. */
export interface CreateOptions<
  S extends Space = Space,
  R extends RotationMode = "euler",
> extends SceneOptions<S, R> {
  /** How many threads may share the large passes, with the caller's: 1 by default. */
  threads?: number | "auto";
  host?: SceneHost;
}

export type AnyOptions = Omit<SceneOptions<Space, RotationMode>, "onGrow"> & {
  onGrow?: (views: never) => void;
};

export const INITIAL_CAPACITY = 1023;

export const OPTIONS = ["convention", "space", "rotationMode", "capacity", "onGrow", "wasm"];

export function checkCapacity(call: string, capacity: number): void {
  checkInteger(call, "capacity", capacity, 0, Infinity);
  checkMaximum(call, capacity);
}

/** A plain copy, for which each option has been read once. */
export function readOptions(call: string, options?: AnyOptions, known = OPTIONS): AnyOptions {
  checkOptions(call, options, known);
  const { convention, space, rotationMode, capacity, onGrow, wasm } = options ?? {};
  if (capacity !== undefined) checkCapacity(call, capacity);
  if (onGrow !== undefined) checkFunction(call, "onGrow", onGrow);
  return { convention, space, rotationMode, capacity, onGrow, wasm };
}

/** @internal */
export function kindOf(call: string, options: AnyOptions): Kind {
  const { convention = "creator", space = "2d", rotationMode = "euler" } = options;
  checkChoice(call, "convention", convention, CONVENTIONS);
  checkChoice(call, "space", space, ["2d", "3d"]);
  checkChoice(call, "rotationMode", rotationMode, ["euler", "quaternion"]);
  const traits = TRAITS[convention];
  const usesQuaternions = rotationMode === "quaternion";
  if (usesQuaternions && space !== "3d")
    refuseIn2d(call, "a 2D scene stores angles, not quaternions");
  if (usesQuaternions && !traits.allowsQuaternions)
    refuse(call, "the convention in quaternion mode", "'creator' or 'cocos2d-x'", convention);
  return { convention, traits, is3d: space === "3d", usesQuaternions };
}
