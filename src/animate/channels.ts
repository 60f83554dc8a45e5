// A clip as channels: one for each animated number or quaternion of each node.

import { ANGLE, DISCRETE, NUMBER, QUATERNION } from "../../assembly/abi/curves.js";
import { SceneError } from "../errors.js";
import { hasRow, type Row, ROWS } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import { constantSpline, firstValues, type Spline, splineOf } from "./splines.js";
import { type CheckedTrack, refuseTrack, STEPPING, VECTORS } from "./tracks.js";

export interface Channel extends Spline {
  /** How a message names its track. */
  readonly label: string;
  readonly node: number;
  /** A row of the scene, `quaternion`, `visible`, one of TINT, or COLUMN and the name of a Column. */
  readonly input: string;
  readonly steps: boolean;
  readonly isPicture?: boolean;
  /** It is a cubic quaternion, which leaves unit length. */
  readonly isRaw?: boolean;
  /** It is the z of a position or a scale, and stays as a 2D scene has it. */
  readonly isFlat?: boolean;
  /** A Column's values need not fit float32, so its spline gives places in this. */
  readonly values?: Float64Array;
}

export const TINT = ["red", "green", "blue"];
export const COLUMN = "column ";

export function keyOf({ node, input }: { node: number; input: string }): string {
  return `${node} ${input}`;
}

export function rowOf(input: string): Row | undefined {
  return (ROWS as Record<string, Row>)[input];
}

export function kindOf(input: string): number {
  if (input === "quaternion") return QUATERNION;
  if (input.startsWith(COLUMN) || STEPPING.includes(input)) return DISCRETE;
  return rowOf(input)?.turn ? ANGLE : NUMBER;
}

export function levelsOf(tint: number): number[] {
  return [tint >> 16, (tint >> 8) & 255, tint & 255];
}

function channelsOfTrack(track: CheckedTrack): Channel[] {
  const { label, node, name, isColumn, times, values, interpolation, isPicture } = track;
  const channel = (input: string, keyAt: (place: number) => number[]): Channel => {
    const spline = splineOf(times, interpolation, keyAt);
    for (const terms of spline.cubics) {
      for (let at = 0; at < terms.length; at += 4) {
        const rise = Math.abs(terms[at + 1]) + Math.abs(terms[at + 2]) + Math.abs(terms[at + 3]);
        if (!(Math.fround(Math.abs(terms[at]) + rise) < Infinity))
          refuseTrack(label, "has keys too far apart for float32");
      }
    }
    return { label, node, input, steps: interpolation === "step", isPicture, ...spline };
  };
  if (isColumn) return [{ ...channel(COLUMN + name, (key) => [key]), values }];
  if (name === "tint")
    return TINT.map((input, i) => channel(input, (key) => [levelsOf(values[key])[i]]));
  if (name === "quaternion") {
    const keyAt = (key: number) => [0, 1, 2, 3].map((i) => values[4 * key + i]);
    return [{ ...channel(name, keyAt), isRaw: interpolation === "cubic" }];
  }
  const inputs = VECTORS[name] ?? [name];
  return inputs.map((input, i) => {
    const own = channel(input, (key) => [values[inputs.length * key + i]]);
    const isRest = (term: number, at: number) => term === (at % 4 ? 0 : +(name === "scale"));
    return i === 2 && own.cubics[0].every(isRest) ? { ...own, isFlat: true } : own;
  });
}

/** A quaternion as four numbers. */
function splitTurn(turn: Channel): Channel[] {
  return (VECTORS.quaternion as string[]).map((input, i) => ({
    ...turn,
    input,
    cubics: [turn.cubics[i]],
    isRaw: false,
  }));
}

/** The nodes that have a channel for just one number of their quaternion. */
export function partlyTurned(channels: readonly { node: number; input: string }[]): Set<number> {
  return new Set(channels.flatMap(({ node, input }) => (/^quaternion./.test(input) ? [node] : [])));
}

/** One channel for each input, in the order of the nodes. Of two, the later wins. */
export function merged(channels: readonly Channel[], split = partlyTurned(channels)): Channel[] {
  const all = channels.flatMap((channel) =>
    channel.input === "quaternion" && split.has(channel.node) ? splitTurn(channel) : channel,
  );
  const last = new Map(all.map((channel) => [keyOf(channel), channel]));
  return [...last.values()].sort((a, b) => a.node - b.node);
}

export function channelsOf(tracks: readonly CheckedTrack[]): Channel[] {
  return merged(tracks.flatMap(channelsOfTrack));
}

/** The channel's first value, for good. */
export function held(channel: Channel): Channel {
  return { ...channel, ...constantSpline(firstValues(channel)) };
}

/** The Column that an input names. Refuses a scene that lacks it. */
export function columnOf(store: Store, call: string, input: string, label: string): UserColumn {
  const column = store.userColumns.find(input.slice(COLUMN.length));
  if (column) return column;
  const message = `${call}: ${label} names no column of this scene; create it with column()`;
  throw new SceneError("INVALID_ARGUMENT", message);
}

/** Whether the scene has an input. Refuses one that lacks it, unless `isFlat` says that it is not missed. */
export function hasInput(
  store: Store,
  call: string,
  { input, label, isFlat }: Pick<Channel, "input" | "label" | "isFlat">,
): boolean {
  if (input.startsWith(COLUMN)) return !!columnOf(store, call, input, label);
  const row = rowOf(input === "quaternion" ? "quaternionW" : input);
  if (!row || hasRow(store.settings, row)) return true;
  if (isFlat) return false;
  if (!store.is3d)
    throw new SceneError("NEEDS_3D", `${call}: ${label} needs a scene with space: '3d'`);
  const mode = store.settings.usesQuaternions ? "euler" : "quaternion";
  throw new SceneError(
    "INVALID_ARGUMENT",
    `${call}: ${label} needs a scene with rotationMode: '${mode}'`,
  );
}
