// A Scene's world poses, for a list of nodes at a time.

import { shiftEach } from "../graph/shift.js";
import { getWorldPositions, lookAtEach, setWorldPoses } from "../spaces/solve.js";
import { Result } from "../store/result.js";
import type {
  Floats,
  List,
  LookAtOptions,
  PerEntry,
  PointLike,
  RotationMode,
  Space,
} from "../types.js";
import { open } from "./core.js";
import { SceneNodes } from "./nodes.js";

export class ScenePoses<S extends Space, R extends RotationMode, V> extends SceneNodes<S, R, V> {
  readonly #positions = new Result<Float32Array>(Float32Array);

  /** Two floats an entry, or three in 3D; NaN for one that is skipped. */
  getWorldPositions(list: List, out?: Float32Array): Floats {
    return getWorldPositions(open(this, "getWorldPositions"), list, this.#positions, out);
  }

  /**
   * Takes two floats an entry and an angle, or in 3D three floats and a quaternion's x, y, z and w.
   * Ancestors in the list move first, and a node under a singular parent is skipped.
   */
  setWorldPoses(list: List, positions: ArrayLike<number>, rotations?: ArrayLike<number>): void {
    setWorldPoses(open(this, "setWorldPoses"), list, positions, rotations);
  }

  /** `shift` for a list. A node that is listed twice is shifted twice. */
  shiftEach(list: List, offset: { x?: PerEntry; y?: PerEntry; z?: PerEntry }): void {
    shiftEach(open(this, "shiftEach"), list, offset);
  }

  /**
   * `lookAt` for a list. `target` is one world point or Node, or two floats an entry (three in 3D).
   * Ancestors in the list turn first, and a node under a singular parent is skipped.
   */
  lookAtEach(list: List, target: PointLike | ArrayLike<number>, options?: LookAtOptions): void {
    lookAtEach(open(this, "lookAtEach"), list, target, options);
  }
}
