// Where everything is in a rig's workspace and in its poses, and what those hold at rest.

import * as C from "../../assembly/abi/curves.js";
import * as R from "../../assembly/abi/rigs.js";
import { aligned, bundleBytes } from "../animate/bake.js";
import { type Channel, COLUMN, keyOf, kindOf } from "../animate/channels.js";
import { VECTORS } from "../animate/tracks.js";
import type { Definition } from "./definition.js";
import { CALL, type Part } from "./parts.js";

/** The first field of each run of inputs. */
const RUNS: [number, ...string[]][] = [
  [R.X, "x", "y", "z", "angle", "rotationX", "rotationY"],
  [
    R.TURN,
    "quaternionX",
    "quaternionY",
    "quaternionZ",
    "quaternionW",
    "scaleX",
    "scaleY",
    "scaleZ",
  ],
  [R.SKEW, "skewX", "skewY", "anchorX", "anchorY", "width", "height"],
  [R.TINT, "red", "green", "blue", "alpha"],
  [R.VISIBLE, "visible"],
  [R.Z_INDEX, "zIndex", "globalZIndex"],
];
export const POSITION = ["x", "y", "z"];
/** What a Column's field holds where the part has no value of its own. */
const NODES_VALUE = -1;

/** An animated input of a part. */
export interface Lane {
  readonly part: Part;
  readonly input: string;
}

export interface Bundle {
  readonly kind: number;
  readonly lanes: Lane[];
  /** Its offset in a pose. */
  readonly pose: number;
}

export const recordOf = (part: Part): number => R.SPACE_PARTS + part.offset * R.PART_BYTES;
export const inputsOf = (input: string): string[] =>
  input === "quaternion" ? (VECTORS[input] as string[]) : [input];
export const laneKey = ({ part, input }: Lane): string => keyOf({ node: part.offset, input });

export class Workspace {
  /** With root motion, the first has that part's position and no more. */
  readonly bundles: Bundle[] = [];
  readonly poseBytes: number;
  readonly poses: number;
  readonly blockBytes: number;
  /** For each Column's input, the values that parts can have. A field holds a place among them. */
  readonly tables = new Map<string, number[]>();
  readonly #places = new Map<string, Map<number, number>>();
  readonly #definition: Definition;
  readonly #fields = new Map(
    RUNS.flatMap(([first, ...inputs]) => inputs.map((input, i) => [input, first + 16 * i])),
  );
  /** The fields of Columns that change. */
  readonly #extras = new Map<string, number>();

  constructor(definition: Definition, is3d: boolean) {
    const { parts, clips, controls, traveller } = (this.#definition = definition);
    const lanes = new Map<string, Lane>();
    for (const channel of clips.flatMap(({ channels }) => channels)) {
      const part = parts.find(CALL, "", channel.node);
      const isTravel = part === traveller && POSITION.includes(channel.input);
      if (!isTravel && !this.#isAtRest(part, channel))
        lanes.set(keyOf(channel), { part, input: channel.input });
    }
    let pose = 0;
    const addBundle = (kind: number, own: Lane[]) => {
      this.bundles.push({ kind, lanes: own, pose });
      pose += bundleBytes(kind);
    };
    if (traveller)
      addBundle(
        C.NUMBER,
        POSITION.slice(0, is3d ? 3 : 2).map((input) => ({ part: traveller, input })),
      );
    const sorted = [...lanes.values()].sort((a, b) => a.part.offset - b.part.offset);
    for (const kind of [C.QUATERNION, C.ANGLE, C.NUMBER, C.DISCRETE]) {
      const own = sorted.filter(({ input }) => kindOf(input) === kind);
      for (let i = 0; i < own.length; i += 4) addBundle(kind, own.slice(i, i + 4));
    }
    this.poseBytes = pose;

    let end = R.SPACE_PARTS + parts.end * R.PART_BYTES;
    const written = controls.flatMap(({ part, writes }) =>
      [...writes.keys()].map((input) => ({ part, input })),
    );
    for (const lane of [...sorted, ...written])
      if (lane.input.startsWith(COLUMN) && !this.#extras.has(laneKey(lane)))
        this.#extras.set(laneKey(lane), (end += 16) - 16);
    this.poses = aligned(end);
    // An odd number of cache lines, so that a field of each block is in another set of the cache.
    this.blockBytes = aligned(this.poses + 4 * pose) | 64;
  }

  /** `undefined` for a Column that nothing changes for that part. */
  fieldOf(lane: Lane): number | undefined {
    const field = this.#fields.get(lane.input);
    return field === undefined ? this.#extras.get(laneKey(lane)) : recordOf(lane.part) + field;
  }

  /** What a field holds for a value. */
  encode(input: string, value: number | undefined): number {
    if (!input.startsWith(COLUMN) || value === undefined) return value ?? NODES_VALUE;
    const table = this.tables.get(input) ?? [];
    const places = this.#places.get(input) ?? new Map<number, number>();
    this.tables.set(input, table);
    this.#places.set(input, places);
    if (!places.has(value)) places.set(value, table.push(value) - 1);
    return places.get(value) as number;
  }

  /** A quaternion has unit length. */
  restOf({ part, input }: Lane): number[] {
    const values = inputsOf(input).map((each) => this.encode(each, part.rest.get(each)));
    if (input !== "quaternion") return values;
    const length = Math.sqrt(values.reduce((sum, x) => sum + x * x, 0));
    return length > 0 ? values.map((x) => x / length) : [0, 0, 0, 1];
  }

  restPose(): Float32Array {
    const pose = new Float32Array(this.poseBytes / 4);
    for (const { kind, lanes, pose: at } of this.bundles) {
      if (kind === C.QUATERNION) pose.fill(1, at / 4 + 12, at / 4 + 16);
      lanes.forEach((lane, i) =>
        this.restOf(lane).forEach((value, k) => (pose[at / 4 + 4 * k + i] = value)),
      );
    }
    return pose;
  }

  /** One block at rest, under a node at the origin. */
  atRest(): Int32Array {
    const { all } = this.#definition.parts;
    const words = new Int32Array(this.blockBytes / 4);
    const floats = new Float32Array(words.buffer);
    const fill = (field: number, value: number) => floats.fill(value, field / 4, field / 4 + 4);
    for (const part of all) {
      const record = recordOf(part);
      const usesQuaternions = part.rest.has("quaternionW");
      for (const [input, value] of part.rest) {
        const field = this.#fields.get(input);
        // An entry may have given its quaternion as angles.
        if (field !== undefined && !(usesQuaternions && kindOf(input) === C.ANGLE))
          fill(record + field, value);
      }
      words[(record + R.FLAGS) / 4] = part.flags;
      new Float64Array(words.buffer, record + R.SPLIT, 1)[0] = part.split;
      floats.set(part.additional ?? [], (record + R.ADDITIONAL) / 4);
    }
    const node = recordOf(all[0]);
    for (let axis = 0; axis < 3; axis++) fill(node + R.WORLD + 64 * axis, 1);
    words.fill(-1, (node + R.SHOWN) / 4, (node + R.SHOWN) / 4 + 4);
    return words;
  }

  /** Exporters write many tracks that only ever hold the rest value. Those need no lane. */
  #isAtRest(part: Part, { input, cubics, values }: Channel): boolean {
    if (values || cubics[0].length > 4) return false;
    return this.restOf({ part, input }).every((rest, i) => Math.fround(rest) === cubics[i][0]);
  }
}
