// A rig's clips and blends as the kernel plays them: baked for its poses, with their events and root motion.

import * as M from "../../assembly/abi/motions.js";
import { bake, type Lanes } from "../animate/bake.js";
import { type Channel, keyOf } from "../animate/channels.js";
import { constantSpline, joinedStarts, recut } from "../animate/splines.js";
import type { Definition, RigClip } from "./definition.js";
import { CALL, invalid } from "./parts.js";
import { laneKey, type Workspace } from "./workspace.js";

/** Rows of a square matrix. */
type Rows = readonly (readonly number[])[];

/** What takes a change of the travelling part's position to the node's space, and to the pose. */
export interface Travel {
  readonly toNode: Rows;
  readonly toPose: Rows;
}

/** `axes` are those of the space that the part's position is in, at rest and as the node sees them. */
export function travelOf(axes: Rows): Travel {
  const toNode = axes.map((_, row) =>
    axes.map((axis) => (axes.length === 3 && row === 1 ? 0 : axis[row])),
  );
  if (axes.length === 2) return { toNode, toPose: toNode.map((row) => row.map(() => 0)) };
  // What stays is the rise, along the direction that the node sees as straight up.
  const up = axes.map((_, i) => {
    const [a, b] = [axes[(i + 1) % 3], axes[(i + 2) % 3]];
    return a[2] * b[0] - a[0] * b[2];
  });
  const volume = up.reduce((sum, x, i) => sum + x * axes[i][1], 0);
  if (!(Math.abs(volume) > 0)) invalid("rootMotion is under a part that has a scale of 0 at rest");
  return { toNode, toPose: up.map((x) => axes.map((axis) => (x * axis[1]) / volume)) };
}

/** Channels for `rows · (position − its first value)`, plus that value if it `startsThere`. */
function transformed(lanes: Lanes, rows: Rows, startsThere: boolean): Lanes {
  const model = lanes.find((lane): lane is Channel => !Array.isArray(lane));
  if (!model) return [];
  const splines = lanes.map((lane) =>
    Array.isArray(lane) ? constantSpline(lane) : (lane as Channel),
  );
  const starts = joinedStarts(splines);
  const terms = splines.map((spline) => recut(spline, starts).cubics[0]);
  return rows.map((row, i) => {
    const cubics = terms[i].map((_, at) => {
      const change = row.reduce(
        (sum, factor, k) => sum + factor * (terms[k][at] - (at % 4 ? 0 : terms[k][0])),
        0,
      );
      return change + (startsThere && at % 4 === 0 ? terms[i][0] : 0);
    });
    return { ...model, input: "xyz"[i], starts, cubics: [cubics] };
  });
}

/**
 * The lanes of each bundle of the workspace. With root motion, two more follow: the first bundle as the base
 * layer has it, and the travel.
 */
export function lanesOf(
  { channels }: RigClip,
  space: Workspace,
  travel: Travel | undefined,
): Lanes[] {
  const byKey = new Map(channels.map((channel) => [keyOf(channel), channel]));
  const all = space.bundles.map(({ lanes }) =>
    lanes.map((lane) => {
      const channel = byKey.get(laneKey(lane));
      const values = channel?.values;
      if (!values) return channel ?? space.restOf(lane);
      const places = channel.cubics[0].map((key, at) =>
        at % 4 ? 0 : space.encode(lane.input, values[key]),
      );
      return { ...channel, cubics: [places] };
    }),
  );
  return travel
    ? [...all, transformed(all[0], travel.toPose, true), transformed(all[0], travel.toNode, false)]
    : all;
}

/** A clip's events as a play meets them. Each is a little late, so a step that ends on it does not fire it. */
function eventWords({ duration, events }: RigClip, loops: number, isBackward: number): Int32Array {
  const met = events.map(([time, number]) => {
    const way = isBackward ? duration - time : time;
    // In a loop the last moment is the first.
    if (loops && way === duration) return [0, number];
    return [way + Math.min(M.SLACK * way, M.MOST_SLACK), number];
  });
  const sorted = [...met, ...[0, 0, 0].map(() => [Infinity, 0])].sort((a, b) => a[0] - b[0]);
  const words = new Int32Array(((sorted.length + 1) * M.EVENT_BYTES) / 4);
  const times = new Float64Array(words.buffer);
  words[0] = met.length + 1;
  sorted.forEach(([time, number], i) => {
    times[2 * (i + 1)] = time;
    words[4 * (i + 1) + 2] = number;
  });
  return words;
}

/** The table of motions. `upload` puts what it refers to in the heap, and gives the address. */
export function motionWords(
  { clips, blends }: Definition,
  lanes: readonly Lanes[][],
  upload: (words: Int32Array) => number,
): Int32Array {
  const placeOf = (i: number) => M.TABLE_MOTIONS + (i + 1) * M.MOTION_BYTES;
  const words = new Int32Array(placeOf(clips.length + blends.length) / 4);
  const periods = new Float64Array(words.buffer);
  const set = (i: number, field: number, value: number) =>
    (words[(placeOf(i) + field) / 4] = value);
  clips.forEach((clip, i) => {
    periods[placeOf(i) / 8] = clip.duration;
    set(i, M.MOTION_CLIP, upload(bake(CALL, lanes[i], clip.duration)));
    for (let list = 0; list < 4 && clip.events.length > 0; list++)
      set(i, M.MOTION_EVENTS + 4 * list, upload(eventWords(clip, list & 1, list >> 1)));
  });
  blends.forEach(({ input, stops }, k) => {
    const i = clips.length + k;
    const pairs = Int32Array.from(stops.flat());
    stops.forEach(([value], stop) => (new Float32Array(pairs.buffer)[2 * stop] = value));
    periods[placeOf(i) / 8] = 1;
    set(i, M.MOTION_STOPS, upload(pairs));
    set(i, M.MOTION_STOP_COUNT, stops.length);
    set(i, M.MOTION_INPUT, input);
  });
  return words;
}
