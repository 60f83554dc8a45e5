// Gathers tracks into the bundles of assembly/abi/curves.ts, and says where those go in a scene.

import { USES_COLORS } from "../../assembly/abi/constants.js";
import {
  CUBIC_WORDS,
  NO_TRACK,
  RAW_QUATERNION,
  TARGET_KIND,
  TARGET_MARKS,
  TARGET_MEMBERS,
  TARGET_OFFSET,
  TARGET_PIECE_BYTES,
  TARGET_TOPS,
  TARGET_WORDS,
} from "../../assembly/abi/curves.js";
import { SceneError } from "../errors.js";
import { type Row, type RowName, ROWS } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import type { CheckedTrack } from "./tracks.js";

/** Tracks of one property, on rising offsets that are less than four apart. */
export type Bundle = CheckedTrack[];

/** The tracks are in the order of their nodes. Of two for one input, the later is played later. */
export function bundlesOf(tracks: readonly CheckedTrack[]): Bundle[] {
  const bundles: Bundle[] = [];
  const open = new Map<string, number>();
  const lastWriters = new Map<RowName, { node: number; place: number }>();
  for (const track of tracks) {
    const { name, node, rows } = track;
    let place = open.get(name) ?? -1;
    const isOverwritten = rows.some((row) => {
      const last = lastWriters.get(row);
      return last?.node === node && last.place >= place;
    });
    if (place < 0 || node >= bundles[place][0].node + 4 || isOverwritten)
      open.set(name, (place = bundles.push([]) - 1));
    bundles[place].push(track);
    for (const row of rows) lastWriters.set(row, { node, place });
  }
  return bundles;
}

/** What is still needed of a bundle once it is baked. */
export interface Target {
  readonly rows: readonly RowName[];
  readonly nodes: readonly number[];
  /** It has cubic quaternions, which leave unit length. */
  readonly isRaw: boolean;
  /** It is of positions or scales that leave z as a 2D scene has it. */
  readonly isFlat: boolean;
  /** The track to name if a scene lacks an input. */
  readonly label: string;
  readonly marks: number;
  readonly features: number;
}

function isFlat({ rows, interpolation, values }: CheckedTrack): boolean {
  const rest = rows[2] === "scaleZ" ? 1 : 0;
  const isTangent = (i: number) => interpolation === "cubic" && i % 9 !== 5;
  return rows.length === 3 && values.every((z, i) => i % 3 < 2 || z === (isTangent(i) ? 0 : rest));
}

export function targetOf(bundle: Bundle): Target {
  const { rows, label } = bundle[0];
  const deep = bundle.find((track) => !isFlat(track));
  return {
    rows,
    nodes: bundle.map(({ node }) => node),
    isRaw: rows.length === 4 && bundle.some(({ interpolation }) => interpolation === "cubic"),
    isFlat: deep === undefined,
    label: deep?.label ?? label,
    marks: (ROWS[rows[0]] as Row).marks ?? 0,
    features: rows[0] === "alpha" ? USES_COLORS : 0,
  };
}

function refuseTarget(store: Store, { label }: Target): never {
  if (!store.is3d)
    throw new SceneError("NEEDS_3D", `apply: ${label} needs a scene with space: '3d'`);
  const mode = store.usesQuaternions ? "euler" : "quaternion";
  const message = `apply: ${label} needs a scene with rotationMode: '${mode}'`;
  throw new SceneError("INVALID_ARGUMENT", message);
}

/** The targets as the kernel of one scene reads them. Refuses a scene that lacks an input. */
export function encodeTargets(store: Store, targets: readonly Target[]): Int32Array {
  const all = new Int32Array(targets.length * TARGET_WORDS);
  targets.forEach((target, i) => {
    const { rows, nodes } = target;
    const columns = rows.map((row) => store.columns[row]);
    if (target.isFlat && !store.is3d) columns.pop();
    if (columns.some(({ length }) => length === 0)) refuseTarget(store, target);
    const words = all.subarray(i * TARGET_WORDS);
    words.set(columns.map(({ byteOffset }) => byteOffset));
    words.fill(NO_TRACK, TARGET_MEMBERS, TARGET_MEMBERS + 4);
    for (const node of nodes) words[TARGET_MEMBERS + node - nodes[0]] = -node;
    if (nodes[0] === 0) words[TARGET_TOPS] = -1;
    words[TARGET_OFFSET] = nodes[0];
    words[TARGET_MARKS] = target.marks * 0x01010101;
    words[TARGET_KIND] = target.isRaw ? RAW_QUATERNION : columns.length;
    words[TARGET_PIECE_BYTES] = 4 * CUBIC_WORDS * rows.length;
  });
  return all;
}
