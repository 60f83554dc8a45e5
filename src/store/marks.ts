import { ALIVE, ANY_DIRTY, LARGE_ANGLE, MOVED, RESHAPED } from "../../assembly/abi/constants.js";
import { refuseNumber } from "../checks.js";
import { ALL_DIRTY, POSITION } from "../dirty.js";
import { allRows } from "../schema/columns.js";
import type { Layout } from "../schema/layout.js";
import { type Home, type NodeObject, refuseDead } from "./objects.js";

const NO_FLOATS: Float32Array = /* @__PURE__ */ new Float32Array(0);
const NO_BYTES: Uint8Array = /* @__PURE__ */ new Uint8Array(0);

/** The kernel's marks for `Dirty` bits, of which there is at least one. */
export function marksOf(flags: number): number {
  return flags === POSITION ? MOVED : RESHAPED;
}

/**
 * Marks single nodes stale, as assembly/propagate/marks.ts does, so that a setter need not call the
 * kernel. These are methods because V8 inlines those with no check of the callee, and they are terse
 * because it inlines only so much bytecode into the caller's loop.
 */
export class Marks<Owner extends Home> {
  /** A Node holds just this object, and finds its store here. */
  readonly owner: Owner;
  /** From place 1, the column of each of `ROWS` that is an input of this scene. */
  inputs: (Float32Array | undefined)[] = [];
  /** The columns of the setters that run every frame, a step nearer. */
  x = NO_FLOATS;
  y = NO_FLOATS;
  angle = NO_FLOATS;
  /** The memory from `dirty` on, and where in it `dirtyGroups` and ANY_DIRTY are. */
  #bytes = NO_BYTES;
  #groupsAt = 0;
  #anyAt = 0;
  #flags = NO_BYTES;
  /** The square of the largest turn that is only a number to store. */
  #plainTurn = 0;

  constructor(owner: Owner) {
    this.owner = owner;
  }

  adopt({ columns }: Layout): void {
    const { dirty, dirtyGroups, state } = columns;
    ({ x: this.x, y: this.y, angle: this.angle, flags: this.#flags } = columns);
    const inputs = allRows().map(([name, row]) =>
      row.marks && columns[name].length > 0 ? (columns[name] as Float32Array) : undefined,
    );
    this.inputs = [undefined, ...inputs];
    this.#groupsAt = (dirtyGroups.byteOffset - dirty.byteOffset) | 0;
    this.#anyAt = (state.byteOffset + 4 * ANY_DIRTY - dirty.byteOffset) | 0;
    this.#bytes = new Uint8Array(dirty.buffer).subarray(dirty.byteOffset);
  }

  /** False once a turn may be more than one number: in quaternion mode, or with split rotation. */
  set turnsArePlain(value: boolean) {
    this.#plainTurn = value ? LARGE_ANGLE * LARGE_ANGLE : -1;
  }

  get isClean(): boolean {
    return this.#bytes[this.#anyAt] === 0;
  }

  /** `marks` are MOVED or RESHAPED. */
  add(index: number, marks: number): void {
    const bytes = this.#bytes;
    bytes[this.#groupsAt + (index >> 6)] = bytes[this.#anyAt] = 1;
    bytes[index] |= marks;
  }

  /** All that the setter `name` of `node` does, where that is one input. A dead node's index is negative. */
  write(
    column: Float32Array,
    index: number,
    value: number,
    marks: number,
    node: NodeObject,
    name: string,
  ): void {
    // This is the square of the least number that float32 rounds to infinity. A named constant would
    // be a load, and without the `throw` V8 would not know that the refusal never comes back.
    if (!(typeof value === "number" && value * value < 1.1579208233556995e77 && index >= 0))
      throw this.refuse(index, value, node, name);
    const bytes = this.#bytes;
    const before = bytes[index];
    column[index] = value;
    bytes[index] = before | marks;
    if (before === 0) bytes[this.#groupsAt + (index >> 6)] = bytes[this.#anyAt] = 1;
  }

  refuse(index: number, value: unknown, node: NodeObject, name: string): never {
    if (index < 0) refuseDead(this.owner, name, node.handle);
    refuseNumber(name, "the value", value);
  }

  /** Whether `write` is all there is to setting a turn to this. */
  isPlainTurn(value: number): boolean {
    return typeof value === "number" && value * value <= this.#plainTurn;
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
