/** The most nodes that a scene holds, besides the root. */
export const MAX_CAPACITY = 4_000_000;

/** The bound of a word that has gained a free slot since it was last looked at. */
const UNKNOWN = 2 ** 30;

function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/**
 * Which slots are in use. The lowest slots that fit are always taken first, which keeps a scene
 * compact, and makes the choice depend on nothing but the set of free slots: not on the capacity, nor
 * on the order in which they were freed. Snapshots rely on that.
 */
export class Slots {
  /** A number above every index in use. Every slot from here up is free, and has no bit. */
  count = 0;
  /** How many slots below `count` can be taken. */
  freeCount = 0;
  /** The live nodes, with the root. */
  liveCount = 0;
  /** How many calls have destroyed nodes or restored a snapshot. While it is unchanged, no node has died. */
  purges = 0;
  /** How many snapshots have been restored. */
  restores = 0;
  /** A bit for each free slot below `count`. */
  #words = new Int32Array(1);
  /** A bit for each word that may have a free slot, and the first entry here that may have a bit. */
  #summary = new Int32Array(1);
  #lowest = 0;
  /**
   * A binary tree over the words, which lets a search skip the holes that are too small. In any row of
   * free slots, the word of the last to be freed has a bound of the row's length or more. An inner node
   * has the larger of its children's bounds. Freeing raises a bound, and only a failed look lowers one.
   */
  #bounds = new Int32Array(2);

  /** Forgets the free slots, so that they can be released anew. */
  reset(count: number): void {
    if (this.freeCount > 0) this.#words.fill(0);
    this.count = count;
    this.freeCount = 0;
  }

  release(index: number): void {
    const word = index >> 5;
    if (word >= this.#words.length) this.#widen(word);
    this.#words[word] |= 1 << index;
    this.#summary[word >> 5] |= 1 << word;
    this.#lowest = Math.min(this.#lowest, word >> 5);
    this.freeCount++;
    this.#raise(word);
  }

  /** Takes the lowest `count` runs of `length` slots, and writes their starts to `out`. */
  take(length: number, count: number, out: Int32Array): void {
    let taken = length === 1 ? this.#takeSingles(out, count) : 0;
    for (let word = 0; taken < count && this.freeCount >= length; word++) {
      if ((word = this.#nextWord(word, length)) < 0) break;
      taken = this.#takeRuns(word, length, out, taken, count);
    }
    for (; taken < count; taken++) {
      const start = this.freeCount > 0 ? this.#runStart(this.count) : this.count;
      this.#claim(start, this.count);
      this.count = start + length;
      out[taken] = start;
    }
  }

  /** Undoes `take`, given what `count` was before it. */
  giveBack(length: number, taken: number, starts: Int32Array, count: number): void {
    this.count = count;
    for (let i = 0; i < taken && starts[i] < count; i++) {
      for (let slot = starts[i]; slot < Math.min(starts[i] + length, count); slot++)
        this.release(slot);
    }
  }

  #takeSingles(out: Int32Array, wanted: number): number {
    const words = this.#words;
    const summary = this.#summary;
    const count = Math.min(wanted, this.freeCount);
    let entry = this.#lowest;
    for (let taken = 0; taken < count;) {
      while (summary[entry] === 0) entry++;
      const word = (entry << 5) + lowestBit(summary[entry]);
      let bits = words[word];
      for (; bits !== 0 && taken < count; bits &= bits - 1)
        out[taken++] = (word << 5) + lowestBit(bits);
      words[word] = bits;
      if (bits === 0) summary[entry] ^= 1 << word;
    }
    this.#lowest = entry;
    this.freeCount -= count;
    return count;
  }

  /** Takes from the runs that touch one word. */
  #takeRuns(word: number, length: number, out: Int32Array, taken: number, count: number): number {
    let longest = 0;
    for (let bits = this.#words[word]; bits !== 0;) {
      const first = (word << 5) + lowestBit(bits);
      let start = this.#runStart(first);
      const end = this.#runEnd(first, start + length * (count - taken));
      for (; end - start >= length && taken < count; start += length) {
        this.#claim(start, start + length);
        out[taken++] = start;
      }
      if (taken === count) return taken;
      longest = Math.max(longest, end - start);
      bits = end >> 5 > word ? 0 : bits & (-1 << end);
    }
    this.#lower(word, longest);
    return taken;
  }

  #wordAt(word: number): number {
    return word < this.#words.length ? this.#words[word] : 0;
  }

  /** Where the free slots that lead up to `slot` start. */
  #runStart(slot: number): number {
    while (slot > 0) {
      const below = ((slot - 1) & 31) + 1;
      const free = Math.clz32(~(this.#wordAt((slot - 1) >> 5) << (32 - below)));
      slot -= free;
      if (free < below) break;
    }
    return slot;
  }

  /** Where the free slots from `slot` end, or any place from `enough` on that they reach. */
  #runEnd(slot: number, enough: number): number {
    for (;;) {
      const used = ~this.#wordAt(slot >> 5) & (-1 << slot);
      if (used !== 0) return (slot & ~31) + lowestBit(used);
      slot = (slot | 31) + 1;
      if (slot >= enough) return slot;
    }
  }

  #claim(start: number, end: number): void {
    this.freeCount -= end - start;
    for (let slot = start; slot < end; slot = (slot | 31) + 1) {
      const beyond = end >> 5 === slot >> 5 ? -1 << end : 0;
      this.#words[slot >> 5] &= ~(-1 << slot) | beyond;
    }
  }

  /** The first word from `word` on whose bound is at least `length`, or −1. */
  #nextWord(word: number, length: number): number {
    const bounds = this.#bounds;
    const leaves = this.#words.length;
    if (word >= leaves) return -1;
    let node = word === 0 ? 1 : leaves + word;
    for (; bounds[node] < length; node++) {
      while (node & 1) node >>= 1;
      if (node === 0) return -1;
    }
    while (node < leaves) node = 2 * node + (bounds[2 * node] < length ? 1 : 0);
    return node - leaves;
  }

  #raise(word: number): void {
    const bounds = this.#bounds;
    for (let node = this.#words.length + word; node > 0 && bounds[node] !== UNKNOWN; node >>= 1)
      bounds[node] = UNKNOWN;
  }

  #lower(word: number, bound: number): void {
    const bounds = this.#bounds;
    for (let node = this.#words.length + word; node > 0 && bounds[node] !== bound; node >>= 1) {
      bounds[node] = bound;
      bound = Math.max(bound, bounds[node ^ 1]);
    }
  }

  #widen(word: number): void {
    const old = this.#words;
    this.#words = new Int32Array(2 ** (32 - Math.clz32(word)));
    this.#words.set(old);
    this.#bounds = new Int32Array(2 * this.#words.length);
    const summary = new Int32Array((this.#words.length + 31) >> 5);
    summary.set(this.#summary);
    this.#summary = summary;
    old.forEach((bits, each) => bits !== 0 && this.#raise(each));
  }
}
