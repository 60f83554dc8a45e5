// Playing baked tracks. Their pages stay outside the kernel, and a call brings in those that it needs,
// each once while there is room. So a long clip on a few instances costs no more than a short one.

import { USES_COLORS } from "../../assembly/abi/constants.js";
import {
  CUE_ELAPSED,
  CUE_PAGE,
  CUE_TIME,
  CUE_WEIGHT,
  CUE_WORDS,
  RAW_QUATERNION,
  TARGET_KIND,
  TARGET_MARKS,
  TARGET_OFFSET,
  TARGET_WORDS,
} from "../../assembly/abi/curves.js";
import { SceneError } from "../errors.js";
import { type Row, ROWS } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import { curveOf } from "./curves.js";
import { lastStarted, type Pages, paginate } from "./pages.js";
import type { Timing } from "./timing.js";
import type { CheckedTrack } from "./tracks.js";

/** The most tracks of a reel: two of its pages then fit in the smallest scene's bulk area. */
export const REEL_TRACKS = 128;
/** Cues that go to the kernel at a time. */
const BATCH = 512;

/** What is still needed of a track once it is baked. */
interface Channel extends Pick<CheckedTrack, "label" | "node" | "rows" | "interpolation"> {
  /** It is a position or a scale that leaves z as a 2D scene has it. */
  readonly isFlat: boolean;
}

function channelOf({ label, node, rows, interpolation, values }: CheckedTrack): Channel {
  const rest = rows[2] === "scaleZ" ? 1 : 0;
  const isTangent = (i: number) => interpolation === "cubic" && i % 9 !== 5;
  const isFlat =
    rows.length === 3 && values.every((z, i) => i % 3 !== 2 || z === (isTangent(i) ? 0 : rest));
  return { label, node, rows, interpolation, isFlat };
}

function refuseChannel(store: Store, { label }: Channel): never {
  if (!store.is3d)
    throw new SceneError("NEEDS_3D", `apply: ${label} needs a scene with space: '3d'`);
  const mode = store.usesQuaternions ? "euler" : "quaternion";
  const message = `apply: ${label} needs a scene with rotationMode: '${mode}'`;
  throw new SceneError("INVALID_ARGUMENT", message);
}

const marksOf = ({ rows }: Channel): number => (ROWS[rows[0]] as Row).marks ?? 0;

function targetsOf(store: Store, channels: readonly Channel[]): Int32Array {
  const targets = new Int32Array(channels.length * TARGET_WORDS);
  channels.forEach((channel, i) => {
    const { node, rows, interpolation, isFlat } = channel;
    const columns = rows.map((row) => store.columns[row]);
    if (isFlat && !store.is3d) columns.pop();
    if (columns.some(({ length }) => length === 0)) refuseChannel(store, channel);
    const target = targets.subarray(i * TARGET_WORDS);
    target.set(columns.map(({ byteOffset }) => byteOffset));
    target[TARGET_OFFSET] = node;
    target[TARGET_MARKS] = marksOf(channel);
    const isRaw = rows.length === 4 && interpolation === "cubic";
    target[TARGET_KIND] = isRaw ? RAW_QUATERNION : columns.length;
  });
  return targets;
}

/** Some tracks of a clip, baked together. */
export class Reel {
  readonly #channels: readonly Channel[];
  readonly #marks: number;
  readonly #features: number;
  readonly #baked: Pages;
  /** By a scene's columns, which growth replaces. */
  readonly #targets = new WeakMap<object, Int32Array>();
  /** Where each page is in the kernel, if its stamp is the current one. */
  readonly #addresses: Int32Array;
  readonly #stamps: Float64Array;
  #stamp = 0;

  constructor(tracks: readonly CheckedTrack[]) {
    this.#channels = tracks.map(channelOf);
    this.#marks = this.#channels.reduce((marks, channel) => marks | marksOf(channel), 0);
    this.#features = tracks.some(({ name }) => name === "alpha") ? USES_COLORS : 0;
    this.#baked = paginate(tracks.map(curveOf));
    this.#addresses = new Int32Array(this.#baked.pages.length);
    this.#stamps = new Float64Array(this.#baked.pages.length);
  }

  /** Where the tracks go in a scene. Refuses one that lacks an input. */
  bind(store: Store): Int32Array {
    let targets = this.#targets.get(store.columns);
    if (!targets) this.#targets.set(store.columns, (targets = targetsOf(store, this.#channels)));
    return targets;
  }

  play(store: Store, { count, tops, seconds, weights }: Timing): void {
    const { floats, words, kernel } = store;
    const { starts, pages } = this.#baked;
    const addresses = this.#addresses;
    const stamps = this.#stamps;
    // The bulk area takes the cues, the targets and the pages. These are in words.
    const cues = store.shared.bulk.byteOffset >> 2;
    const targets = cues + BATCH * CUE_WORDS;
    const firstPage = targets + REEL_TRACKS * TARGET_WORDS;
    const end = cues + (store.shared.bulk.length >> 2);
    store.use(this.#features);
    words.set(this.bind(store), targets);
    let stamp = ++this.#stamp;
    let free = firstPage;
    for (let i = 0; i < count;) {
      const first = i;
      for (let cue = cues; i < count && cue < targets; i++, cue += CUE_WORDS) {
        const time = Math.fround(seconds[i]);
        const window = lastStarted(starts, time);
        if (stamps[window] !== stamp) {
          if (free + pages[window].length > end) {
            stamp = ++this.#stamp;
            free = firstPage;
            break;
          }
          words.set(pages[window], free);
          addresses[window] = 4 * free;
          stamps[window] = stamp;
          free += pages[window].length;
        }
        words[cue] = tops[i];
        words[cue + CUE_PAGE] = addresses[window];
        floats[cue + CUE_TIME] = time;
        floats[cue + CUE_ELAPSED] = seconds[i] - starts[window];
        floats[cue + CUE_WEIGHT] = weights[i];
      }
      kernel.playCues(4 * cues, i - first, 4 * targets, this.#channels.length, this.#marks);
    }
  }
}
