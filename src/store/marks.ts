import { ALIVE, ANY_DIRTY } from "../../assembly/abi/constants.js";
import { ALL_DIRTY, marksOf } from "../dirty.js";
import type { Layout } from "../schema/layout.js";

/**
 * Marks single nodes stale, as assembly/propagate/marks.ts does, so that a setter need not call the
 * kernel. These are methods because V8 inlines those with no check of the callee.
 */
export class Marks {
  readonly #dirty: Uint8Array;
  readonly #groups: Uint8Array;
  readonly #flags: Uint8Array;
  readonly #state: Int32Array;

  constructor({ columns }: Layout) {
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
    if (before === 0) this.#groups[index >> 6] = this.#state[ANY_DIRTY] = 1;
  }

  /** Sets one input and marks it. For a dead node or a bad value, returns false and does nothing. */
  write(column: Float32Array, index: number, value: number, marks: number): boolean {
    // `isFloat32`, written out: calling it costs a setter a twelfth of its time.
    if (index < 0 || typeof value !== "number" || !Number.isFinite(Math.fround(value)))
      return false;
    column[index] = value;
    this.add(index, marks);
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
