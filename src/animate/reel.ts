// Playing baked tracks. Their pages stay outside the kernel, and a call brings in those that it needs,
// each once while there is room. So a long clip on a few instances costs no more than a short one.

import { animateKernel } from "../kernel/animate.js";
import type { Store } from "../store/store.js";
import { type Bundle, encodeTargets, type Target, targetOf } from "./bundles.js";
import type { Cues } from "./cues.js";
import { curveOf } from "./curves.js";
import { lastStarted, type Pages, paginate } from "./pages.js";

/** The most bundles of a reel: any page then fits in the smallest scene, beside the longest list's cues. */
export const REEL_BUNDLES = 40;

/** Some bundles of a clip, baked together. */
export class Reel {
  readonly #targets: readonly Target[];
  readonly #marks: number;
  readonly #features: number;
  readonly #baked: Pages;
  /** By a scene's columns, which growth replaces. */
  readonly #encoded = new WeakMap<object, Int32Array>();
  /** Where each page is in the kernel, if its stamp is the current one. */
  readonly #addresses: Int32Array;
  readonly #stamps: Float64Array;
  #stamp = 0;

  constructor(bundles: readonly Bundle[]) {
    this.#targets = bundles.map(targetOf);
    this.#marks = this.#targets.reduce((all, { marks }) => all | marks, 0);
    this.#features = this.#targets.reduce((all, { features }) => all | features, 0);
    this.#baked = paginate(bundles.map(curveOf));
    this.#addresses = new Int32Array(this.#baked.pages.length);
    this.#stamps = new Float64Array(this.#baked.pages.length);
  }

  /** Where the tracks go in a scene. Refuses one that lacks an input. */
  bind(store: Store): Int32Array {
    let targets = this.#encoded.get(store.columns);
    if (!targets) this.#encoded.set(store.columns, (targets = encodeTargets(store, this.#targets)));
    return targets;
  }

  play(store: Store, cues: Cues): void {
    const { bulk } = store.shared;
    const targets = this.bind(store);
    const room = cues.end + targets.length;
    store.use(this.#features);
    store.words.set(targets, cues.end);
    for (let first = 0, last; first < cues.count; first = last) {
      last = this.#bringPages(store.words, cues, first, room, (bulk.byteOffset + bulk.length) >> 2);
      animateKernel("apply", store.kernel).playCues(
        first,
        last,
        cues.seconds.byteOffset,
        4 * cues.weights,
        4 * cues.pages,
        4 * cues.end,
        4 * room,
        this.#marks,
      );
    }
  }

  /** Fills the words from `free` to `end` with pages for the cues from `first`. Returns the first cue left. */
  #bringPages(words: Int32Array, cues: Cues, first: number, free: number, end: number): number {
    const { count, seconds, pages: at } = cues;
    const { starts, pages } = this.#baked;
    if (pages.length === 1) {
      words.set(pages[0], free);
      words.fill(4 * free, at, at + count);
      return count;
    }
    const addresses = this.#addresses;
    const stamps = this.#stamps;
    const stamp = ++this.#stamp;
    for (let i = first; i < count; i++) {
      const window = lastStarted(starts, Math.fround(seconds[i]));
      if (stamps[window] !== stamp) {
        if (free + pages[window].length > end) return i;
        words.set(pages[window], free);
        addresses[window] = 4 * free;
        stamps[window] = stamp;
        free += pages[window].length;
      }
      words[at + i] = addresses[window];
    }
    return count;
  }
}
