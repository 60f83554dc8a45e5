// `Clip.apply`. Poses are sampled in the heap, a few at a time, and copied to the scene's memory, where
// the kernel writes them to the instances.

import { CHUNK_BYTES } from "../../assembly/abi/constants.js";
import { DECIDING_WEIGHT, SAMPLE_BYTES } from "../../assembly/abi/curves.js";
import { refuse, refuseNumber } from "../checks.js";
import { checkInstances } from "../graph/members.js";
import { animateKernel } from "../kernel/extensions.js";
import { type CheckedList, type EntryValues, listRoom, uploadPart } from "../store/lists.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { ClipCache, type Playable } from "./cache.js";
import { emptyBlock, type Heap, heapOf } from "./heap.js";
import { type Group, type Setter, targetsOf } from "./targets.js";

const CALL = "apply";
/** A pose has at least 16 bytes. */
const TIMES_AT = CHUNK_BYTES + (CHUNK_BYTES / 16 + 1) * SAMPLE_BYTES;

function spread(
  entries: EntryValues,
  start: number,
  count: number,
  into: Float32Array | Float64Array,
  at: number,
) {
  const { values } = entries;
  if (values === undefined) into.fill(entries.constant, at, at + count);
  else if (values.length === count) into.set(values, at);
  else into.set(values.subarray(start, start + count), at);
}

function blendTint(tint: number, poses: Float32Array, at: number, weight: number): number {
  let blend = 0;
  for (let i = 0; i < 3; i++) {
    const level = (tint >> (16 - 8 * i)) & 255;
    blend = (blend << 8) | Math.round(level + (poses[at + i] - level) * weight);
  }
  return blend;
}

/** Applies clips to one scene. */
class Applier {
  readonly #store: Store;
  readonly #heap: Heap;
  readonly #cache: ClipCache;
  /** In the heap: a chunk of poses, their samples, and then the times. */
  readonly #room = emptyBlock();
  #poses: Float32Array = new Float32Array(0);
  /** In the scene's bulk area: the times, and after them the weights, a word for each entry, and targets. */
  #times: Float64Array = new Float64Array(0);
  readonly #timeView = new LeadingView<Float64Array>();
  #count = 0;

  constructor(store: Store, heap: Heap) {
    this.#store = store;
    this.#heap = heap;
    this.#cache = new ClipCache(store, heap);
  }

  play(
    clip: Playable,
    tops: CheckedList,
    times: EntryValues,
    weights: EntryValues,
    loops: boolean,
  ): void {
    const heap = this.#heap;
    const room = listRoom(this.#store);
    const at = heap.reserve(CALL, this.#room, TIMES_AT + 8 * Math.min(tops.length, room));
    const { block, groups } = this.#cache.get(clip);
    if (this.#poses.buffer !== heap.floats.buffer || this.#poses.byteOffset !== at)
      this.#poses = heap.floats.subarray(at / 4, (at + CHUNK_BYTES) / 4);
    // Nothing is written until all of the list has been checked.
    for (let start = room; start < tops.length; start += room)
      this.#load(tops, start, times, weights, clip, loops);
    for (let start = 0; start < tops.length; start += room) {
      this.#load(tops, start, times, weights, clip, loops);
      heap.doubles.set(this.#timeView.of(this.#times, this.#count), (at + TIMES_AT) / 8);
      for (let i = 0; i < groups.length; i++) this.#playGroup(groups[i], block.address);
    }
  }

  /** Brings in the part of the list from `start`, and checks it. */
  #load(
    tops: CheckedList,
    start: number,
    times: EntryValues,
    weights: EntryValues,
    { channels, duration }: Playable,
    loops: boolean,
  ) {
    const store = this.#store;
    const { list, bulk } = store.shared;
    if (this.#times.buffer !== bulk.buffer)
      this.#times = new Float64Array(bulk.buffer, bulk.byteOffset, bulk.length >> 3);
    const count = (this.#count = uploadPart(store, tops, start));
    const weightsAt = bulk.byteOffset + 8 * count;
    spread(times, start, count, this.#times, 0);
    spread(weights, start, count, store.floats, weightsAt / 4);
    const { wrapTimes } = animateKernel(CALL, store.kernel);
    const furthest = channels.at(-1);
    const bad = wrapTimes(
      list.byteOffset,
      count,
      bulk.byteOffset,
      weightsAt,
      duration,
      loops && duration > 0,
      furthest?.node ?? 0,
    );
    if (bad < 0) return;
    if (furthest) checkInstances(store, CALL, tops, furthest.node, furthest.label);
    const weight = store.floats[weightsAt / 4 + bad];
    if (weight >= 0 && weight <= 1) refuseNumber(CALL, "time", this.#times[bad]);
    refuse(CALL, "weight", "from 0 to 1", weight);
  }

  #playGroup(group: Group, address: number): void {
    const store = this.#store;
    const { list, bulk, chunk } = store.shared;
    const { clipAt, itemsAt, itemsEnd, poseBytes, setters, size, marks, features, views } = group;
    if (!group.targets || group.columns !== store.columns) group.targets = targetsOf(store, group);
    group.columns = store.columns;
    const weights = bulk.byteOffset + 8 * this.#count;
    const targets = (weights + 8 * this.#count + 63) & ~63;
    const end = targets + group.targets.byteLength;
    store.words.set(group.targets, targets / 4);
    store.use(features);
    const { sampleTimes } = animateKernel(CALL, this.#heap.kernel);
    const { writePoses } = animateKernel(CALL, store.kernel);
    const poses = this.#poses.byteOffset;
    const step = Math.floor(CHUNK_BYTES / poseBytes);
    for (let first = 0; first < this.#count; first += step) {
      const count = Math.min(step, this.#count - first);
      const tops = list.byteOffset + 4 * first;
      sampleTimes(
        poses,
        poseBytes,
        address + clipAt,
        poses + TIMES_AT + 8 * first,
        count,
        address + itemsAt,
        address + itemsEnd,
        poses + CHUNK_BYTES,
      );
      if (end > targets) {
        chunk.set(views[+(count < step)].of(this.#poses, (count * poseBytes) / 4));
        writePoses(
          tops,
          count,
          weights + 4 * first,
          chunk.byteOffset,
          poseBytes,
          targets,
          end,
          size,
          marks,
          end,
        );
      }
      for (let i = 0; i < setters.length; i++)
        this.#set(setters[i], tops, count, weights / 4 + first, poseBytes / 4);
    }
  }

  #set(
    { channel, place, to }: Setter,
    tops: number,
    count: number,
    weights: number,
    stride: number,
  ): void {
    const store = this.#store;
    const { floats, words } = store;
    const poses = this.#poses;
    const members = weights + this.#count;
    animateKernel(CALL, store.kernel).findMembers(4 * members, tops, count, channel.node);
    for (let i = 0; i < count; i++, place += stride) {
      const node = words[members + i];
      const weight = channel.steps
        ? +(floats[weights + i] >= DECIDING_WEIGHT)
        : floats[weights + i];
      if (node < 0 || weight === 0) continue;
      if ("values" in to) to.values[node] = (channel.values as Float64Array)[poses[place]];
      else if (to.name !== "tint") to.write(store, node, poses[place]);
      else to.write(store, node, blendTint(to.read(store, node), poses, place, weight));
    }
  }
}

const APPLIERS = /* @__PURE__ */ new WeakMap<Heap, Applier>();

export function applierOf(store: Store): Applier {
  const heap = heapOf(store, CALL);
  let applier = APPLIERS.get(heap);
  if (!applier) APPLIERS.set(heap, (applier = new Applier(store, heap)));
  return applier;
}
