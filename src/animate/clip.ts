import { checkBoolean, checkNumber, checkOptions, isObject, refuse } from "../checks.js";
import { storeOfScene } from "../scene/scene.js";
import type { Scene } from "../scene/scene.js";
import { EntryValues, readList } from "../store/lists.js";
import type { List, PerEntry, RotationMode, Space } from "../types.js";
import { applierOf } from "./apply.js";
import type { Playable } from "./cache.js";
import { type Channel, channelsOf, held, merged } from "./channels.js";
import { readTracks, type Track } from "./tracks.js";

export interface ClipOptions {
  /** What a Rig plays it by. */
  name?: string;
  /** Seconds: the latest key by default. A flipbook needs more, to show its last frame. */
  duration?: number;
}

export interface ApplyOptions {
  /** How much of the way each input moves to the sample, from 0 to 1: 1 by default. */
  weight?: PerEntry;
  /** Takes the time modulo the duration: `true` by default. */
  loop?: boolean;
  /** A Clip of rest values. The inputs that only it has move towards those, by the same weight. */
  rest?: Clip;
}

const OPTIONS = ["weight", "loop", "rest"];

/** All clips share these buffers. A getter that applies a clip in its turn finds none, and makes more. */
let spare: { times: EntryValues; weights: EntryValues } | undefined;

/** Keyframes for the members of a prefab. It belongs to no scene. */
export class Clip {
  readonly #name: string;
  readonly #keys: Playable;
  /** This clip, with what each clip of rest values adds to it. */
  readonly #overRest = new WeakMap<Clip, Playable>();

  /** Copies the tracks, at a cost that follows their keys. */
  constructor(tracks: readonly Track[], options?: ClipOptions) {
    const call = "new Clip";
    checkOptions(call, options, ["name", "duration"]);
    const checked = readTracks(tracks);
    const last = checked.reduce((most, { times }) => Math.max(most, times[times.length - 1]), 0);
    const { name = "", duration = last } = options ?? {};
    if (typeof name !== "string") refuse(call, "name", "a string", name);
    checkNumber(call, "duration", duration);
    // Keys often come as float32, and the duration as it was typed.
    if (Math.fround(duration) < Math.fround(last))
      refuse(call, "duration", `at least the time of the last key, ${last}`, duration);
    this.#name = name;
    this.#keys = { channels: channelsOf(checked), duration: Math.max(duration, last) };
  }

  /** @internal `undefined` for anything but a Clip. */
  static channelsOf(value: unknown): readonly Channel[] | undefined {
    return isObject(value) && #keys in value ? value.#keys.channels : undefined;
  }

  /** `''` if it was given none. */
  get name(): string {
    return this.#name;
  }

  /** In seconds. */
  get duration(): number {
    return this.#keys.duration;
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
    const rest = options?.rest;
    if (loop !== undefined) checkBoolean("apply", "loop", loop);
    const keys = rest === undefined ? this.#keys : this.#over(rest);
    const buffers = spare ?? { times: new EntryValues(), weights: new EntryValues() };
    spare = undefined;
    const { times, weights } = buffers;
    times.read("apply", "time", time);
    weights.read("apply", "weight", weight === undefined ? 1 : weight);
    const list = readList(store, "apply", tops);
    times.resolve(store, "apply", "time", list);
    weights.resolve(store, "apply", "weight", list);
    applierOf(store).play(keys, list, times, weights, loop !== false);
    times.release();
    weights.release();
    spare = buffers;
  }

  get [Symbol.toStringTag](): string {
    return "Clip";
  }

  #over(rest: Clip): Playable {
    const values = Clip.channelsOf(rest) ?? refuse("apply", "rest", "a Clip", rest);
    let keys = this.#overRest.get(rest);
    if (!keys) {
      const channels = merged([...values.map(held), ...this.#keys.channels]);
      this.#overRest.set(rest, (keys = { channels, duration: this.duration }));
    }
    return keys;
  }
}
