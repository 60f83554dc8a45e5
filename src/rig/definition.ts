// Reading and checking the options of a Rig.

import { type Channel, hasInput, merged, partlyTurned } from "../animate/channels.js";
import { Clip } from "../animate/clip.js";
import { checkBoolean, checkNumber, checkObject, checkOptions, refuse } from "../checks.js";
import { type Blueprint, BLUEPRINTS } from "../graph/blueprint.js";
import { MAX_RIG_LAYERS, MAX_RIG_MOTIONS } from "../store/rigs.js";
import type { Store } from "../store/store.js";
import { type Control, readControls, Sources } from "./controls.js";
import { CALL, invalid, type Part, Parts } from "./parts.js";
import type { RigBlend, RigEvent, RigLayer, RigOptions } from "./types.js";

export interface RigClip {
  readonly duration: number;
  readonly channels: readonly Channel[];
  /** The time and the number of each. */
  readonly events: [number, number][];
}

export interface Blend {
  readonly input: number;
  /** By rising value, that and the number of a motion. */
  readonly stops: readonly (readonly [number, number])[];
}

export interface Layer {
  readonly mask: ReadonlySet<Part>;
  readonly isAdditive: boolean;
}

/** Names with numbers, in the order in which they were added. */
class NameList {
  readonly all: string[] = [];
  readonly #numbers = new Map<unknown, number>();
  readonly #kind: string;
  readonly #first: number;

  constructor(kind: string, first = 0) {
    this.#kind = kind;
    this.#first = first;
  }

  /** Returns the name's number, new or not. */
  add(name: string): number {
    if (!this.#numbers.has(name)) this.#numbers.set(name, this.#first + this.all.push(name) - 1);
    return this.#numbers.get(name) as number;
  }

  find(name: unknown): number | undefined {
    return this.#numbers.get(name);
  }

  need(call: string, name: unknown): number {
    const number = this.#numbers.get(name);
    if (number !== undefined) return number;
    const known = this.all.filter(Boolean).map((each) => JSON.stringify(each));
    const choices = known.slice(0, 8).join(", ") + (known.length > 8 ? ", …" : "");
    refuse(call, `the ${this.#kind}`, `one of the rig's (${choices || "it has none"})`, name);
  }
}

function entriesOf<T>(what: string, given: Readonly<Record<string, T>> = {}): [string, T][] {
  checkObject(CALL, what, given);
  return Object.entries(given);
}

export class Definition {
  readonly name: string;
  readonly prefab: object;
  readonly blueprint: Blueprint;
  readonly parts: Parts;
  /** Motions count from 1: the clips, and then the blends. */
  readonly motionNames = new NameList("clip", 1);
  readonly clips: readonly RigClip[];
  readonly blends: readonly Blend[];
  readonly layerNames = new NameList("layer");
  readonly layers: readonly Layer[];
  readonly eventNames = new NameList("event");
  readonly sources = new Sources();
  /** Those of the blends come first. */
  readonly blendSourceCount: number;
  readonly controls: readonly Control[];
  readonly traveller: Part | undefined;

  constructor(store: Store, options: RigOptions) {
    checkObject(CALL, "options", options);
    checkOptions(CALL, options, [
      "name",
      "prefab",
      "clips",
      "blends",
      "layers",
      "events",
      "controls",
      "rootMotion",
    ]);
    const { name, prefab, clips = [], events = [], controls = [], rootMotion } = options;
    const [blends, layers] = [
      entriesOf("blends", options.blends),
      entriesOf("layers", options.layers),
    ];
    if (typeof name !== "string" || !name) refuse(CALL, "name", "a string that is not empty", name);
    if (!Array.isArray(clips)) refuse(CALL, "clips", "an array of Clips", clips);
    if (!Array.isArray(events)) refuse(CALL, "events", "an array", events);
    if (clips.length + blends.length > MAX_RIG_MOTIONS)
      invalid(
        `it has ${clips.length + blends.length} clips and blends, and a rig at most ${MAX_RIG_MOTIONS}`,
      );
    if (layers.length >= MAX_RIG_LAYERS)
      invalid(
        `it has ${layers.length} layers, and a rig at most ${MAX_RIG_LAYERS - 1} besides the base`,
      );
    this.name = name;
    this.prefab = prefab;
    this.blueprint = BLUEPRINTS.get(prefab) ?? refuse(CALL, "prefab", "a Prefab", prefab);
    this.parts = new Parts(store, this.blueprint);

    const channels = Array.from(
      clips,
      (clip, i) => Clip.channelsOf(clip) ?? refuse(CALL, `clip ${i}`, "a Clip", clip),
    );
    const split = partlyTurned(channels.flat());
    this.clips = channels.map((own, i) => this.#readClip(store, clips[i], i, merged(own, split)));
    this.blends = blends.map((blend) => this.#readBlend(store, ...blend));
    this.blendSourceCount = this.sources.all.length;
    this.layerNames.add("");
    this.layers = [
      { mask: new Set(this.parts.all), isAdditive: false },
      ...layers.map((layer) => this.#readLayer(...layer)),
    ];
    Array.from(events, (event, i) => this.#readEvent(event, i));
    this.controls = readControls(store, this.parts, this.sources, controls);
    this.traveller =
      rootMotion === undefined ? undefined : this.parts.findBelow("rootMotion", rootMotion);
    store.checkOpen(CALL);
  }

  #addMotion(name: string): void {
    if (this.motionNames.find(name))
      invalid(`two clips or blends are named ${JSON.stringify(name)}`);
    this.motionNames.add(name);
  }

  #findClip(call: string, name: unknown): number {
    const number = this.motionNames.need(call, name);
    return number <= this.clips.length
      ? number
      : refuse(call, "the clip", "a clip and not a blend", name);
  }

  #readClip(store: Store, { name, duration }: Clip, place: number, all: Channel[]): RigClip {
    if (!name) invalid(`clip ${place} has no name; give it one with new Clip(tracks, { name })`);
    this.#addMotion(name);
    const call = `${CALL}, clip ${JSON.stringify(name)}`;
    const channels = all.filter((channel) => {
      this.parts.findBelow(
        `the node of ${channel.label} of clip ${JSON.stringify(name)}`,
        channel.node,
      );
      return hasInput(store, call, channel);
    });
    return { duration, channels, events: [] };
  }

  #readBlend(store: Store, name: string, blend: RigBlend): Blend {
    const call = `${CALL}, blend ${JSON.stringify(name)}`;
    checkObject(call, "the blend", blend);
    checkOptions(call, blend, ["by", "clips"]);
    const input = this.sources.inputOf(store.userColumns.behind(call, "by", blend.by));
    checkObject(call, "clips", blend.clips);
    const stops = Object.entries(blend.clips).map(([clip, value]) => {
      checkNumber(call, `the value of ${JSON.stringify(clip)}`, value);
      return [Math.fround(value), this.#findClip(call, clip)] as const;
    });
    if (stops.length === 0 || new Set(stops.map(([value]) => value)).size < stops.length)
      invalid(
        `blend ${JSON.stringify(name)} needs at least one clip, and a different value for each`,
      );
    this.#addMotion(name);
    return { input, stops: stops.sort((a, b) => a[0] - b[0]) };
  }

  #readLayer(name: string, layer: RigLayer): Layer {
    const call = `${CALL}, layer ${JSON.stringify(name)}`;
    if (!name) invalid("a layer needs a name that is not empty");
    checkObject(call, "the layer", layer);
    checkOptions(call, layer, ["mask", "additive"]);
    const { mask = [0], additive = false } = layer;
    checkBoolean(call, "additive", additive);
    if (!Array.isArray(mask)) refuse(call, "mask", "an array of parts", mask);
    this.layerNames.add(name);
    const tops = Array.from(mask, (key) => this.parts.find(call, "each part of the mask", key));
    return { mask: this.parts.withDescendants(tops), isAdditive: additive };
  }

  #readEvent(event: RigEvent, place: number): void {
    const call = `${CALL}, event ${place}`;
    checkObject(call, "the event", event);
    checkOptions(call, event, ["clip", "name", "time"]);
    const { clip, name, time } = event;
    const { duration, events } = this.clips[this.#findClip(call, clip) - 1];
    if (typeof name !== "string") refuse(call, "name", "a string", name);
    checkNumber(call, "time", time);
    // A duration often comes as float32, and a time as it was typed.
    const isEnd = Math.fround(time) === Math.fround(duration);
    if (time < 0 || (time > duration && !isEnd))
      refuse(call, "time", `from 0 to the clip's ${duration}`, time);
    events.push([isEnd ? duration : time, this.eventNames.add(name)]);
  }
}
