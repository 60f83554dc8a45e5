// A rig's clips and blends as the kernel plays them: baked for its poses, with their events and root motion.

import * as R from "../../assembly/abi/rigs.js";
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

function eventWords(events: readonly (readonly [number, number])[]): Int32Array {
  const sorted = [...events, [Infinity, 0]].sort((a, b) => a[0] - b[0]);
  const words = new Int32Array(((sorted.length + 1) * R.EVENT_BYTES) / 4);
  const times = new Float64Array(words.buffer);
  words[0] = sorted.length;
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
  const words = new Int32Array(((1 + clips.length + blends.length) * R.MOTION_BYTES) / 4);
  const periods = new Float64Array(words.buffer);
  const set = (motion: number, field: number, value: number) =>
    (words[(motion * R.MOTION_BYTES + field) / 4] = value);
  clips.forEach(({ duration, events }, i) => {
    periods[((i + 1) * R.MOTION_BYTES) / 8] = duration;
    set(i + 1, R.MOTION_CLIP, upload(bake(CALL, lanes[i], duration)));
    // In a loop the first moment and the last are one, which a step meets at whichever end it starts.
    const looped = events.flatMap(([time, number]): [number, number][] =>
      time > 0 && time < duration
        ? [[time, number]]
        : [
            [0, number],
            [duration || 1, number],
          ],
    );
    const times = [...new Set(looped.map(([time]) => time))];
    if (times.length <= R.MOTION_TIME_COUNT) {
      const at = (i + 1) * R.MOTION_BYTES;
      periods[(at + R.MOTION_PLAIN_END) / 8] = duration;
      new Float32Array(words.buffer, at + R.MOTION_TIMES, R.MOTION_TIME_COUNT).fill(NaN).set(times);
    }
    if (events.length === 0) return;
    set(i + 1, R.MOTION_EVENTS, upload(eventWords(events)));
    set(i + 1, R.MOTION_LOOP_EVENTS, upload(eventWords(looped)));
  });
  blends.forEach(({ input, stops }, i) => {
    const motion = 1 + clips.length + i;
    const pairs = Int32Array.from(stops.flat());
    stops.forEach(([value], k) => (new Float32Array(pairs.buffer)[2 * k] = value));
    periods[(motion * R.MOTION_BYTES) / 8] = 1;
    set(motion, R.MOTION_STOPS, upload(pairs));
    set(motion, R.MOTION_STOP_COUNT, stops.length);
    set(motion, R.MOTION_INPUT, input);
  });
  return words;
}
