// The sections that hold what rigged nodes play. docs/snapshots.md describes them.

import * as P from "../../assembly/abi/plays.js";
import { isFloat32 } from "../checks.js";
import { setMissingRig } from "../graph/rigs.js";
import {
  type LiveRig,
  MAX_RIG_LAYERS,
  MAX_RIG_MOTIONS,
  MissingRig,
  type SavedRig,
} from "../store/rigs.js";
import type { Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import { damaged, parseJson, unitsOf } from "./format.js";

/** What a rig has in sections of its own, and in the JSON. */
const ARRAYS = { nodes: Int32Array, plays: Float64Array, log: Int32Array };
const HEAD = ["name", "motions", "layers", "events", "tick", "after"];

type Take = (name: string, type: unknown) => ColumnValues | undefined;

/** By name, so that the bytes do not depend on the order in which the rigs were made. */
export function rigSections({ rigs }: Store): [string, ColumnValues][] {
  const all = rigs.all.flatMap((rig) => (rig?.size ? rig.save() : []));
  if (all.length === 0) return [];
  all.sort((a, b) => (a.name < b.name ? -1 : 1));
  const arrays = all.flatMap((rig, i) =>
    Object.keys(ARRAYS).map((key): [string, ColumnValues] => [
      `rig.${i}.${key}`,
      rig[key as keyof typeof ARRAYS],
    ]),
  );
  return [["rigs", unitsOf(JSON.stringify(all, HEAD))], ...arrays];
}

function areNames(names: unknown, most: number): names is string[] {
  return (
    Array.isArray(names) &&
    names.length <= most &&
    names.every((name) => typeof name === "string") &&
    new Set(names).size === names.length
  );
}

const isWhole = (value: number, least: number, most: number): boolean =>
  (value | 0) === value && value >= least && value <= most;
const isSeconds = (value: number): boolean => Number.isFinite(value) && value >= 0;

/** Whether the rows are in order, and each is one that a Rig could have written. `owners` has `id` for its nodes. */
function arePlays({ plays, motions, layers }: SavedRig, owners: Int32Array, id: number): boolean {
  let last = -1;
  let isFading = false;
  for (let at = 0; at < plays.length; at += P.ROW_SIZE) {
    const place = plays[at + P.ROW_PLACE];
    const flags = plays[at + P.ROW_FLAGS];
    const key = 4 * (plays[at + P.ROW_NODE] * MAX_RIG_LAYERS + plays[at + P.ROW_LAYER]) + place;
    const length = plays[at + P.ROW_LENGTH];
    if (place === 0) isFading = Math.fround(length) > 0;
    const isGood =
      owners[plays[at + P.ROW_NODE]] === id &&
      isWhole(plays[at + P.ROW_LAYER], 0, layers.length - 1) &&
      isWhole(place, 0, 2) &&
      key > last &&
      (place === 0 || (isFading && last >= key - place)) &&
      isWhole(flags, 0, (isFading && place === 0 ? 2 : 1) * P.STOPPED - 1) &&
      isWhole(plays[at + P.ROW_MOTION], 1, motions.length) &&
      isWhole(plays[at + P.ROW_LEAD], 0, motions.length) &&
      Number.isFinite(plays[at + P.ROW_TIME]) &&
      isFloat32(plays[at + P.ROW_SPEED]) &&
      plays[at + P.ROW_WEIGHT] >= 0 &&
      plays[at + P.ROW_WEIGHT] <= 1 &&
      isFloat32(plays[at + P.ROW_MOVED]) &&
      Math.abs(plays[at + P.ROW_EXCESS]) <= 1 &&
      isSeconds(plays[at + P.ROW_ELAPSED]) &&
      (isFading && place === 0 ? isFloat32(length) : length === 0);
    if (!isGood) return false;
    last = key;
  }
  return true;
}

export function readRigs(call: string, take: Take, live: Uint8Array): SavedRig[] {
  const units = take("rigs", Uint16Array);
  if (!units) return [];
  const heads = parseJson(units as Uint16Array) as SavedRig[];
  if (
    !Array.isArray(heads) ||
    !areNames(
      heads.map((head) => head?.name),
      Infinity,
    )
  )
    damaged({ call }, "the rigs are not a list with different names");
  const owners = new Int32Array(live.length);
  return heads.map(({ name, motions, layers, events, tick, after }, i) => {
    const fail = (what: string): never =>
      damaged({ call }, `rig ${JSON.stringify(name.slice(0, 40))} has impossible ${what}`);
    const [nodes, plays, log] = Object.entries(ARRAYS).map(
      ([key, type]) => take(`rig.${i}.${key}`, type) ?? fail(key),
    );
    const rig = { name, motions, layers, events, tick, after, nodes, plays, log } as SavedRig;
    const areNamed =
      areNames(motions, MAX_RIG_MOTIONS) &&
      areNames(layers, MAX_RIG_LAYERS) &&
      areNames(events, Infinity);
    if (!areNamed || layers[0] !== "") fail("names");
    if (!isSeconds(tick) || !isSeconds(after)) fail("seconds");
    nodes.forEach((node, k) => {
      if (!(node > (k && nodes[k - 1])) || live[node] !== 1 || owners[node]) fail("nodes");
      owners[node] = i + 1;
    });
    if (!arePlays(rig, owners, i + 1)) fail("plays");
    for (let at = 0; at < log.length; at += 2)
      if (owners[log[at]] !== i + 1 || !isWhole(log[at + 1], -motions.length, events.length - 1))
        fail("events");
    return rig;
  });
}

export function makeRoomForRigs(
  { rigs }: Store,
  call: string,
  slotCount: number,
  saved: SavedRig[],
): void {
  for (const rig of rigs.all)
    rig?.makeRoom?.(
      call,
      slotCount,
      saved.find(({ name }) => name === rig.name),
    );
}

/** Follows the rest of a restore, which has left no node with a rig. */
export function restoreRigs(store: Store, saved: SavedRig[]): void {
  const { rigs } = store;
  const left = new Map(saved.map((rig) => [rig.name, rig]));
  rigs.all.forEach((rig, id) => {
    if (!rig || rig instanceof MissingRig) return (rigs.all[id] = undefined);
    (rig as LiveRig).load(left.get(rig.name));
    left.delete(rig.name);
  });
  for (const rig of left.values()) setMissingRig(store, rigs.numberFor(rig.name), rig);
  if (saved.some(({ tick }) => tick > 0)) rigs.hasTicked = true;
}
