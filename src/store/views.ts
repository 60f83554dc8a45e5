// A scene's views across growth. A write through a view that growth has replaced cannot take effect, so
// it is found and refused, in one of two ways.
//
// - Within the old array, it differs from a copy that was made at the growth. That is never a false alarm.
// - Past its end, or with the value that was there, it leaves no trace. But a mark announces a write: if
//   no input has been taken since the growth, and none was written before it, that write is lost.

import { fail } from "../checks.js";
import { type ViewOwner, ViewSet, type ViewValues, type WritableView } from "../schema/views.js";
import type { List, Problem } from "../types.js";

/** A replaced view that the program may still hold. */
interface OldView extends Pick<WritableView, "name" | "place" | "isInput"> {
  /** Its memory, through an array of our own, so that the program's can be collected. */
  readonly bits: Int32Array;
  readonly copy: Int32Array;
}

/** Which marks can only announce a write that left no trace. */
const NO_MARK = 0;
const MARK_OF_NEW_SLOTS = 1;
const ANY_MARK = 2;

const WAYS_OUT =
  "take scene.views afresh after creating nodes, follow them with onGrow, or give the scene a " +
  "capacity, which only reserve() outgrows";

/** Keeps a view alive for as long as its padded twin is held. */
const TWINS = /* @__PURE__ */ new WeakMap<ViewValues, ViewValues>();

function lostWrite({ name }: OldView): string {
  return `views.${name} was written after growth had replaced it`;
}

function bitsOf({ buffer, byteOffset, length }: ViewValues): Int32Array {
  return new Int32Array(buffer, byteOffset, length);
}

/** Zeros add nothing, so the unused slots may be left out. */
function digestOf(values: ViewValues, end: number): number {
  const bits = bitsOf(values.subarray(0, end));
  let sum = 0;
  for (let i = 0; i < bits.length; i++)
    sum = (sum + Math.imul(bits[i] ^ (bits[i] >>> 16), 2 * i + 1)) | 0;
  return sum;
}

/** The first slot from `start` up to `end` that has been written, or −1. */
function findWrite({ bits, copy }: OldView, start = 0, end = bits.length): number {
  const stop = Math.min(end, bits.length);
  for (let slot = start; slot < stop; slot++) if (bits[slot] !== copy[slot]) return slot;
  return -1;
}

/** Costs the list or the view, whichever is shorter, while nothing has been written. */
function isListedWritten(view: OldView, list: List): boolean {
  const { bits, copy } = view;
  if (list.length > bits.length && findWrite(view) < 0) return false;
  for (let i = 0; i < list.length; i++) {
    const slot = list[i];
    if (slot >= 0 && slot < bits.length && bits[slot] !== copy[slot]) return true;
  }
  return false;
}

export class SceneViews implements ViewOwner {
  readonly slots: ViewOwner["slots"];
  /** Whether there is anything to check. A mark asks this first. */
  hasOld = false;
  readonly #useColors: () => void;
  #current!: ViewSet;
  /** From growth until `endGrowth`. */
  #outgrown: ViewSet | undefined;
  /** The longest first. */
  #old: OldView[] = [];
  #collected: FinalizationRegistry<OldView> | undefined;
  /** Of each input that has been taken since the last growth, when it was first taken. */
  readonly #digests = new Map<WritableView, number>();
  #suspects = NO_MARK;
  /** A new node is stale without a mark, so the first use after growth looks at every slot. */
  #isUnchecked = false;
  #hasRefused = false;

  constructor(slots: ViewOwner["slots"], useColors: () => void) {
    this.slots = slots;
    this.#useColors = useColors;
  }

  /** `scene.views`. After a refusal, taking them is how a program starts again. */
  take(): object {
    if (this.#suspects === ANY_MARK) this.#suspects = MARK_OF_NEW_SLOTS;
    if (this.#hasRefused) {
      for (const { bits, copy } of this.#old) bits.set(copy);
      this.#suspects = NO_MARK;
      this.#hasRefused = false;
    }
    return this.#current.face;
  }

  replace(next: ViewSet): void {
    this.#outgrown ??= this.#current;
    this.#current = next;
  }

  /** Ends a call that may have grown the scene, once its edits are finished. Returns whether it did. */
  endGrowth(): boolean {
    const outgrown = this.#outgrown;
    if (!outgrown) return false;
    this.#outgrown = undefined;
    if (this.#digests.size > 0) {
      const mayAwaitMark = [...this.#digests].some(
        ([{ values }, digest]) => digestOf(values, this.slots.count) !== digest,
      );
      this.#suspects = mayAwaitMark ? MARK_OF_NEW_SLOTS : ANY_MARK;
      this.#digests.clear();
    }
    for (const view of outgrown.writable) if (view.isTaken) this.#watch(view);
    return true;
  }

  onFirstTake(view: WritableView): void {
    if (!view.isInput) this.#useColors();
    if (view !== this.#current.writable[view.place]) {
      if (view.isInput && this.#digests.size === 0) this.#suspects ||= ANY_MARK;
      this.#watch(view);
    } else if (view.isInput) {
      this.#digests.set(view, digestOf(view.values, this.slots.count));
      this.#suspects = NO_MARK;
    }
  }

  /** Whether a mark of one slot needs no `checkMark`. Games make that call for each node. */
  isClear(slot: number): boolean {
    if (typeof slot !== "number" || this.#suspects !== NO_MARK) return false;
    const all = this.#old;
    for (let i = 0; i < all.length && slot < all[i].bits.length; i++)
      if (all[i].bits[slot] !== all[i].copy[slot]) return false;
    return true;
  }

  /** Refuses a mark that announces a lost write. With a `list`, `start` and `end` span it. */
  checkMark(call: string, start: number, end: number, list?: List): void {
    for (const view of this.#old) {
      if (view.isInput && (list ? isListedWritten(view, list) : findWrite(view, start, end) >= 0))
        this.#refuse(call, lostWrite(view));
    }
    if (this.hasOld && this.#suspects !== NO_MARK && this.#hidesWrite(start, end, list))
      this.#refuse(call, "growth has replaced the views, and the new ones have not been written");
  }

  /** Refuses a call that would have used a lost write that needs no mark. */
  checkUnmarked(call: string, usesColors: boolean): void {
    for (const view of this.#old) {
      if ((view.isInput ? this.#isUnchecked : usesColors) && findWrite(view) >= 0)
        this.#refuse(call, lostWrite(view));
    }
    this.#isUnchecked = false;
  }

  /** The first lost write of each view, for `validate`. */
  findProblems(): Problem[] {
    return this.#old.flatMap((view) => {
      const index = findWrite(view);
      return index < 0 ? [] : { index, message: `node ${index}: ${lostWrite(view)}; ${WAYS_OUT}` };
    });
  }

  /** Lets go of the old memories. */
  dispose(): void {
    this.#keep([]);
    this.#digests.clear();
    this.#outgrown = this.#collected = undefined;
  }

  #watch({ name, place, isInput, values, padded }: WritableView): void {
    const bits = bitsOf(padded);
    // With the new nodes' values, a write of anything else to their slots shows.
    bits.set(bitsOf(this.#current.writable[place].values.subarray(0, bits.length)));
    const view = { name, place, isInput, bits, copy: bits.slice() };
    this.#keep([...this.#old, view].sort((a, b) => b.bits.length - a.bits.length));
    this.#isUnchecked = true;
    TWINS.set(padded, values);
    this.#collected ??= new FinalizationRegistry((gone) => {
      if (findWrite(gone) < 0) this.#keep(this.#old.filter((each) => each !== gone));
    });
    this.#collected.register(values, view);
  }

  #keep(old: OldView[]): void {
    this.#old = old;
    this.hasOld = old.length > 0;
  }

  /** Whether a mark is suspect, and has a slot where a write to the newest old inputs would not show. */
  #hidesWrite(start: number, end: number, list?: List): boolean {
    const inputs = this.#old.filter(({ isInput }) => isInput);
    let hides = false;
    for (const { place, bits } of inputs) {
      if (bits.length < inputs[0].bits.length) break;
      const now = bitsOf(this.#current.writable[place].values);
      const slots = bits.length - 1;
      for (let i = start; i < end; i++) {
        const slot = list ? list[i] : i;
        if (slot < 0 || slot >= this.slots.count) continue;
        if (slot < slots && this.#suspects === MARK_OF_NEW_SLOTS) return false;
        hides ||= slot >= slots || bits[slot] !== now[slot];
      }
    }
    return hides;
  }

  #refuse(call: string, problem: string): never {
    this.#hasRefused = true;
    fail("STALE_VIEWS", call, `${problem}; ${WAYS_OUT}`);
  }
}
