// Turns samples into the entries of a prefab and the tracks of its clips.

import type * as Spine from "@esotericsoftware/spine-core";
import { checkChoice } from "../checks.js";
import type { NumberProperty, PrefabEntry, Track } from "../index.js";
import { type Affine, decompose } from "./affine.js";
import { keysOf, samplesOf } from "./keys.js";
import { frameOf, type Picture } from "./pictures.js";
import type { Poser, Sample } from "./poser.js";

export interface Settings {
  readonly yDown: boolean;
  readonly frame: string;
  readonly additive: string;
  readonly frames: ReadonlyMap<unknown, number>;
}

/** The numbers that put a picture on its slot's part. */
type Place = Record<string, number>;

/** One number of one part. */
interface Channel {
  readonly node: number;
  readonly name: NumberProperty | "frame";
  readonly steps?: boolean;
  /** The ids of the timelines that key it, which spine-core numbers alike in both versions. */
  readonly ids: readonly string[];
  /** A change that is no larger is only rounding. */
  readonly noise: number;
  read(sample: Sample): number;
}

/** Each input's place in `Inputs`, whether y down negates it, and the properties that key it. */
const INPUTS = [
  ["x", 0, false, [1]],
  ["y", 1, true, [2]],
  ["angle", 2, true, [0, 5, 6]],
  ["scaleX", 3, false, [3, 5, 6]],
  ["scaleY", 4, false, [4, 5, 6]],
  ["skewX", 5, true, [5, 6]],
  ["skewY", 5, true, [5, 6]],
] as const;
const [RGB, ALPHA, ATTACHMENT, DRAW_ORDER] = [8, 9, 11, 14];

const tintOf = (r: number, g: number, b: number): number =>
  (Math.round(255 * r) << 16) | (Math.round(255 * g) << 8) | Math.round(255 * b);

export class Parts {
  readonly entries: PrefabEntry[] = [{}];
  readonly #poser: Poser;
  readonly #settings: Settings;
  readonly #channels: Channel[] = [];
  readonly #setup: Sample;

  constructor(poser: Poser, settings: Settings) {
    const { data } = poser.puppet.skeleton;
    const setup = poser.sample(undefined, 0);
    this.#poser = poser;
    this.#settings = settings;
    this.#setup = setup;
    poser.parents.forEach((parent, joint) => {
      const node = this.entries.push({ parent: parent + 1, name: data.bones[joint]?.name }) - 1;
      for (const [name, at, flips, properties] of INPUTS) {
        const ids = properties.map((property) => `${property}|${joint}`);
        const sign = flips && settings.yDown ? -1 : 1;
        const read = ({ values }: Sample) => sign * values[6 * joint + at] + 0;
        const noise = at < 2 ? poser.tolerance / 1e3 : flips ? 1e-4 : 1e-6 * Math.abs(read(setup));
        this.#channels.push({ node, name, ids, noise, read });
      }
    });
    poser.holders.forEach(({ slot, pictures }, i) => {
      const { name, blendMode } = data.slots[slot];
      const adds = blendMode === poser.puppet.runtime.BlendMode.Additive;
      const entry = { name: `slot:${name}`, anchorX: 0.5, anchorY: 0.5 };
      const columns = adds ? { [settings.additive]: 1 } : {};
      const node = this.entries.push({ ...entry, parent: poser.joints[i] + 1, columns }) - 1;
      const add = (name: Channel["name"], id: string, steps: boolean, read: Channel["read"]) =>
        this.#channels.push({ node, name, ids: [id], steps, noise: 0, read });
      const [at, swap] = [6 * poser.parents.length + 4 * i, `${ATTACHMENT}|${slot}`];
      add("tint", `${RGB}|${slot}`, false, ({ values: v }) => tintOf(v[at], v[at + 1], v[at + 2]));
      add("alpha", `${ALPHA}|${slot}`, false, ({ values }) => values[at + 3]);
      add("globalZIndex", `${DRAW_ORDER}`, true, ({ ranks }) => ranks[i]);
      add("visible", swap, true, ({ pictures }) => +!!pictures[i]);
      const all = [...pictures.values()].flat();
      const places = new Map<unknown, Place>(all.map((one) => [one, this.#placeOf(one)]));
      const resting = this.#placeOf(setup.pictures[i] ?? all[0]);
      for (const name of Object.keys(resting) as Channel["name"][])
        add(name, swap, true, ({ pictures }) => (places.get(pictures[i]) ?? resting)[name]);
    });
    for (const { node, name, read } of this.#channels) {
      const [entry, value] = [this.entries[node], read(setup)];
      if (name === "frame") entry.columns = { ...entry.columns, [settings.frame]: value };
      else Object.assign(entry, { [name]: name === "visible" ? value > 0 : value });
    }
  }

  /** The setup pose, of every input that these tracks move. */
  restOf(tracks: readonly Track[]): Track[] {
    const moved = new Set(tracks.map(({ node, property }) => `${node} ${property ?? "frame"}`));
    const channels = this.#channels.filter(({ node, name }) => moved.has(`${node} ${name}`));
    return channels.map((channel) => this.#trackOf(channel, [this.#setup]));
  }

  /** What is keyed has a track even if it stays at rest, so that on a layer it holds its part still. */
  tracksOf(animation: Spine.Animation): Track[] {
    const samples = samplesOf(this.#poser, animation);
    const keys = keysOf(this.#poser, samples);
    const keyed = new Set(animation.timelines.flatMap((timeline) => timeline.getPropertyIds()));
    const swaps = samples.filter(({ pictures, ranks }, k) => {
      const before = samples[k - 1];
      return (
        !before ||
        pictures.some((one, i) => one !== before.pictures[i] || ranks[i] !== before.ranks[i])
      );
    });
    const tracks = this.#channels.map((channel) => {
      const { steps, read, noise } = channel;
      const used = steps ? swaps.filter((one, k) => !k || read(one) !== read(swaps[k - 1])) : keys;
      const staysAt = (sample: Sample) =>
        used.every((one) => Math.abs(read(one) - read(sample)) <= noise);
      if (staysAt(this.#setup)) return undefined;
      if (steps) channel.ids.forEach((id) => keyed.add(id));
      return this.#trackOf(channel, staysAt(used[0]) ? [used[0]] : used);
    });
    return this.#channels.flatMap(
      (channel, i) =>
        tracks[i] ??
        (channel.ids.some((id) => keyed.has(id)) ? this.#trackOf(channel, [this.#setup]) : []),
    );
  }

  propsOf(slot: string, attachment: string): PrefabEntry {
    const { holders, puppet } = this.#poser;
    const names = holders.map((holder) => puppet.skeleton.data.slots[holder.slot].name);
    checkChoice("propsOf", "slot", slot, names);
    const { named, pictures } = holders[names.indexOf(slot)];
    checkChoice("propsOf", "attachment", attachment, [...named.keys()]);
    const picture = frameOf(pictures.get(named.get(attachment)) ?? []);
    const { frame, ...place } = this.#placeOf(picture);
    // A plain attachment leaves the colour to its slot's keys.
    const { r, g, b, a } = picture.attachment.color;
    const color = { ...(r * g * b < 1 && { tint: tintOf(r, g, b) }), ...(a < 1 && { alpha: a }) };
    return { ...place, ...color, visible: true, columns: { [this.#settings.frame]: frame } };
  }

  #placeOf({ quad: [a, b, c, d, x, y], region, attachment }: Picture): Place {
    const { yDown, frames } = this.#settings;
    const [width, height] = [Math.hypot(a, b), Math.hypot(c, d)];
    const unit: Affine = [a / width || 0, b / width || 0, c / height || 0, d / height || 0, x, y];
    const inputs = decompose(unit, "rotation" in attachment ? attachment : undefined);
    const place: Place = { width, height, frame: frames.get(region) as number };
    for (const [name, at, flips] of INPUTS)
      place[name] = (flips && yDown ? -1 : 1) * inputs[at] + 0;
    return place;
  }

  #trackOf({ node, name, steps, read }: Channel, samples: readonly Sample[]): Track {
    return {
      node,
      ...(name === "frame" ? { column: this.#settings.frame } : { property: name }),
      times: samples.map(({ time }) => time),
      values: samples.map(read),
      interpolation: steps ? "step" : "linear",
      isPicture: steps,
    };
  }
}
