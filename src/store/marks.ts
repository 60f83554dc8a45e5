import { ALIVE, ANY_DIRTY, LARGE_ANGLE, RESHAPED } from "../../assembly/abi/constants.js";
import { MAX_FLOAT32 } from "../checks.js";
import { ALL_DIRTY, marksOf } from "../dirty.js";
import type { Layout } from "../schema/layout.js";

const NO_FLOATS: Float32Array = /* @__PURE__ */ new Float32Array(0);
const NO_BYTES: Uint8Array = /* @__PURE__ */ new Uint8Array(0);

/**
 * Marks single nodes stale, as assembly/propagate/marks.ts does, so that a setter need not call the
 * kernel. These are methods because V8 inlines those with no check of the callee.
 */
export class Marks<Owner> {
  /** A Node holds just this object, and finds its store here. */
  readonly owner: Owner;
  /** The columns of the setters that run every frame, a step nearer. */
  x = NO_FLOATS;
  y = NO_FLOATS;
  angle = NO_FLOATS;
  /** False once a turn may be more than one number: in quaternion mode, or with split rotation. */
  turnsArePlain = false;
  #dirty = NO_BYTES;
  #groups = NO_BYTES;
  #flags = NO_BYTES;
  #state: Int32Array = new Int32Array(0);

  constructor(owner: Owner) {
    this.owner = owner;
  }

  adopt({ columns }: Layout): void {
    ({ x: this.x, y: this.y, angle: this.angle } = columns);
    this.#dirty = columns.dirty;
    this.#groups = columns.dirtyGroups;
    this.#flags = columns.flags;
    this.#state = columns.state;
  }

  get isClean(): boolean {
    return this.#state[ANY_DIRTY] === 0;
  }

  /** `marks` are MOVED or RESHAPED. */
  add(index: number, marks: number): void {
    const dirty = this.#dirty;
    const before = dirty[index];
    dirty[index] = before | marks;
    if (before !== 0 || this.#groups[index >> 6] !== 0) return;
    this.#groups[index >> 6] = this.#state[ANY_DIRTY] = 1;
  }

  /** Sets one input and marks it. For a dead node or a doubtful value, returns false and does nothing. */
  write(column: Float32Array, index: number, value: number, marks: number): boolean {
    if (!(typeof value === "number" && Math.abs(value) <= MAX_FLOAT32 && index >= 0)) return false;
    column[index] = value;
    this.add(index, marks);
    return true;
  }

  /** The same for a turn. It also returns false where there is more to do. */
  turn(column: Float32Array, index: number, value: number): boolean {
    if (!(
      typeof value === "number" &&
      Math.abs(value) <= LARGE_ANGLE &&
      index >= 0 &&
      this.turnsArePlain
    ))
      return false;
    column[index] = value;
    this.add(index, RESHAPED);
    return true;
  }

  /** Marks a live node with `Dirty` bits. For any other arguments, returns false and does nothing. */
  addIfValid(index: number, flags: number): boolean {
    if (typeof index !== "number" || typeof flags !== "number") return false;
    if ((flags & ALL_DIRTY) !== flags || flags === 0) return false;
    // Anything but an index in range reads `undefined`.
    if (!(this.#flags[index] & ALIVE)) return false;
    this.add(index, marksOf(flags));
    return true;
  }
}
