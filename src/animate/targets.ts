// A clip's channels as one kind of scene takes them from `Clip.apply`: in bundles of one input on four
// slots in a row, which the kernel writes, and the few that need a setter.

import { USES_COLORS } from "../../assembly/abi/constants.js";
import * as C from "../../assembly/abi/curves.js";
import { PROPERTIES, type Property } from "../graph/properties.js";
import type { RowName } from "../schema/columns.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import { aligned, bake, bundleBytes, itemOf } from "./bake.js";
import { type Channel, COLUMN, columnOf, hasInput, kindOf, rowOf, TINT } from "./channels.js";
import { VECTORS } from "./tracks.js";

/** The most bundles that are sampled together: a few poses then fit in the scene's `chunk`. */
const GROUP_BUNDLES = 64;

/** A channel that is written one node at a time. */
export interface Setter {
  readonly channel: Channel;
  /** Its place in a pose, in floats. A tint has two more lanes. */
  readonly place: number;
  readonly to: Property | UserColumn;
}

/** Some bundles of a clip, which are baked together. */
export interface Group {
  /** Where its baked clip is among the words of all groups, and its items, in bytes. */
  readonly clipAt: number;
  readonly itemsAt: number;
  readonly itemsEnd: number;
  readonly poseBytes: number;
  /** Those that the kernel writes, which come first in a pose. */
  readonly bundles: readonly Lanes[];
  readonly setters: readonly Setter[];
  /** A number above each offset of those bundles. */
  readonly size: number;
  readonly marks: number;
  readonly features: number;
  /** Of the poses in a full chunk, and in the last. */
  readonly views: readonly LeadingView<Float32Array>[];
  /** What `targetsOf` gave, and for which of the scene's memories. */
  targets?: Int32Array;
  columns?: object;
}

/** Lane 0 is never empty. */
type Lanes = (Channel | undefined)[];

const firstOf = (lanes: Lanes) => lanes[0] as Channel;
const rowsOf = ({ input }: Channel) => (VECTORS[input] ?? [input]) as RowName[];
const marksOf = (channel: Channel) => rowOf(rowsOf(channel)[0])?.marks ?? 0;
const needsSetter = ({ input }: Channel) => kindOf(input) === C.DISCRETE || TINT.includes(input);

/** The channels are in the order of their nodes. */
function bundlesOf(channels: readonly Channel[]): Lanes[] {
  const bundles: Lanes[] = [];
  const open = new Map<string, Lanes>();
  for (const channel of channels) {
    const isTint = TINT.includes(channel.input);
    const key = isTint ? "tint" : channel.input;
    let lanes = open.get(key);
    if (!lanes || channel.node >= firstOf(lanes).node + (needsSetter(channel) ? 1 : 4))
      bundles.push((lanes = []));
    open.set(key, lanes);
    lanes[isTint ? TINT.indexOf(channel.input) : channel.node - (lanes[0] ?? channel).node] =
      channel;
  }
  return bundles;
}

/** Also gives its words, which are to lie at `clipAt`. */
function groupOf(
  store: Store,
  given: Lanes[],
  duration: number,
  clipAt: number,
): [Group, Int32Array, number[]] {
  const bundles = given.filter((lanes) => !needsSetter(firstOf(lanes)));
  const all = [...bundles, ...given.filter((lanes) => needsSetter(firstOf(lanes)))];
  const setters: Setter[] = [];
  let poseBytes = 0;
  const items = all.flatMap((lanes, i) => {
    const channel = firstOf(lanes);
    const { input, label } = channel;
    if (i >= bundles.length) {
      const to = input.startsWith(COLUMN)
        ? columnOf(store, "apply", input, label)
        : (PROPERTIES.get(input === TINT[0] ? "tint" : input) as Property);
      setters.push({ channel, place: poseBytes / 4, to });
    }
    const item = itemOf(i, poseBytes, kindOf(input));
    poseBytes += bundleBytes(kindOf(input));
    return item;
  });
  const baked = bake("apply", all, duration);
  const itemsAt = clipAt + baked.byteLength;
  const firsts = bundles.map(firstOf);
  const group = {
    clipAt,
    itemsAt,
    itemsEnd: itemsAt + 4 * items.length,
    poseBytes,
    bundles,
    setters,
    size: Math.max(0, ...bundles.map((lanes) => firstOf(lanes).node + lanes.length)),
    marks: firsts.reduce((marks, channel) => marks | marksOf(channel), 0),
    features: firsts.some(({ input }) => input === "alpha") ? USES_COLORS : 0,
    views: [new LeadingView<Float32Array>(), new LeadingView<Float32Array>()],
  };
  return [group, baked, items];
}

/** Bakes channels into the words that `allocate` gives. Refuses a scene that lacks one of their inputs. */
export function groupsOf(
  store: Store,
  channels: readonly Channel[],
  duration: number,
  allocate: (byteLength: number) => Int32Array,
): Group[] {
  const bundles = bundlesOf(channels.filter((channel) => hasInput(store, "apply", channel)));
  const all = [];
  let end = 0;
  for (let i = 0; i < bundles.length; i += GROUP_BUNDLES) {
    all.push(groupOf(store, bundles.slice(i, i + GROUP_BUNDLES), duration, end));
    end = aligned(all[all.length - 1][0].itemsEnd);
  }
  const words = allocate(end);
  return all.map(([group, baked, items]) => {
    words.set(baked, group.clipAt / 4);
    words.set(items, group.itemsAt / 4);
    return group;
  });
}

/** The targets of assembly/abi/curves.ts, for the scene's present memory. */
export function targetsOf(store: Store, { bundles }: Group): Int32Array {
  const all = new Int32Array((bundles.length * C.TARGET_BYTES) / 4);
  bundles.forEach((lanes, i) => {
    const words = all.subarray((i * C.TARGET_BYTES) / 4);
    const first = firstOf(lanes);
    const entries = rowsOf(first).map((row) => store.columns[row].byteOffset + 4 * first.node);
    words.set(entries, C.TARGET_COLUMNS / 4);
    words[C.TARGET_OFFSET / 4] = first.node;
    words[C.TARGET_KIND / 4] = kindOf(first.input);
    lanes.forEach((channel, lane) => {
      words[C.TARGET_LANES / 4 + lane] = -1;
      words[C.TARGET_STEPS / 4 + lane] = -(channel as Channel).steps;
      words[C.TARGET_MARKS / 4] |= marksOf(first) << (8 * lane);
    });
  });
  return all;
}
