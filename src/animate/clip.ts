import { checkBoolean, checkOptions } from "../checks.js";
import { checkInstances } from "../graph/members.js";
import { storeOfScene } from "../scene/core.js";
import type { Scene } from "../scene/scene.js";
import { type CheckedList, EntryValues, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List, PerEntry, RotationMode, Space } from "../types.js";
import { bundlesOf } from "./bundles.js";
import { cuesOf } from "./cues.js";
import { Flipbook } from "./flipbook.js";
import { Reel, REEL_BUNDLES } from "./reel.js";
import { readTracks, type Track } from "./tracks.js";

export interface ApplyOptions {
  /** How much of the way each input moves to the sample, from 0 to 1: 1 by default. */
  weight?: PerEntry;
  /** Takes the time modulo the duration: `true` by default. */
  loop?: boolean;
}

const OPTIONS = ["weight", "loop"];

/** All clips share these buffers. A getter that applies a clip in its turn finds none, and makes more. */
let spare: { times: EntryValues; weights: EntryValues } | undefined;

/** Keyframes for the members of a prefab. It belongs to no scene. */
export class Clip {
  readonly #duration: number = 0;
  readonly #parts: (Reel | Flipbook)[] = [];
  /** The largest offset, and the track that has it. */
  readonly #reach = { node: 0, label: "" };

  /** Copies and bakes the tracks, at a cost that follows their keys. */
  constructor(tracks: readonly Track[]) {
    // The sort is stable, so the later of two tracks for one input stays the later.
    const checked = readTracks(tracks).sort((a, b) => a.node - b.node);
    for (const { times, node, label } of checked) {
      this.#duration = Math.max(this.#duration, times[times.length - 1]);
      if (node > this.#reach.node) this.#reach = { node, label };
    }
    const bundles = bundlesOf(checked.filter(({ rows }) => rows.length > 0));
    for (let i = 0; i < bundles.length; i += REEL_BUNDLES)
      this.#parts.push(new Reel(bundles.slice(i, i + REEL_BUNDLES)));
    for (const track of checked) if (track.rows.length === 0) this.#parts.push(new Flipbook(track));
  }

  /** The time of the latest key, in seconds. */
  get duration(): number {
    return this.#duration;
  }

  /** Poses each instance as the clip is at its `time`, in seconds, and marks what that writes. */
  apply(
    scene: Scene<Space, RotationMode>,
    tops: List,
    time: PerEntry,
    options?: ApplyOptions,
  ): void {
    const store = storeOfScene("apply", scene);
    checkOptions("apply", options, OPTIONS);
    const weight = options?.weight;
    const loop = options?.loop;
    if (loop !== undefined) checkBoolean("apply", "loop", loop);
    const buffers = spare ?? { times: new EntryValues(), weights: new EntryValues() };
    spare = undefined;
    const { times, weights } = buffers;
    times.read("apply", "time", time);
    weights.read("apply", "weight", weight === undefined ? 1 : weight);
    const list = readList(store, "apply", tops);
    times.resolve(store, "apply", "time", list);
    weights.resolve(store, "apply", "weight", list);
    this.#play(store, list, times, weights, loop !== false);
    times.release();
    weights.release();
    spare = buffers;
  }

  get [Symbol.toStringTag](): string {
    return "Clip";
  }

  #play(store: Store, tops: CheckedList, times: EntryValues, weights: EntryValues, loop: boolean) {
    const parts = this.#parts;
    for (let i = 0; i < parts.length; i++) parts[i].bind(store);
    checkInstances(store, "apply", tops, this.#reach.node, this.#reach.label);
    const cues = cuesOf(store);
    const room = listRoom(store);
    // Nothing is written until all of the list has been checked.
    for (let start = room; start < tops.length; start += room) {
      cues.load(store, tops, start, times, weights);
      cues.settle(store, this.#duration, loop);
    }
    for (let start = 0; start < tops.length; start += room) {
      cues.load(store, tops, start, times, weights);
      cues.settle(store, this.#duration, loop);
      for (let i = 0; i < parts.length; i++) parts[i].play(store, cues);
    }
  }
}
