// Three kinds of unit, of 8, 11 and 15 parts, y-sorted together. Each swaps between two clips once a
// second, with a fade of 0.3 seconds, so three in ten are always in mid-fade. A frame moves, poses and packs.

import { Clip, Dirty, type Packed, Prefab, Scene } from "worldmatrix";
import { seeded } from "../../random.js";

export interface Settings {
  /** Of each kind. */
  count: number;
  /** The share of the field that is in view. */
  shown: number;
}

export const FRAMES_A_CLIP = 60;
export const FRAMES_A_FADE = 18;
export const STEP = 1 / 60;
export const CLIPS = ["walk", "run"];
export const PART_COUNTS = [8, 11, 15];
const FIELD = 8192;

/** A body with limbs of two parts. Every part turns, and the body bobs. */
export function createKind(partCount: number, cullRadius = 0) {
  const random = seeded(partCount);
  const around = (reach: number) => reach * (2 * random() - 1);
  const parts = Array.from({ length: partCount }, (_, i) => ({
    parent: i === 0 ? 0 : i % 2 ? 1 : i,
    ...{ x: around(6), y: around(6), width: 8 + around(3), height: 8 + around(3) },
    columns: { frame: i + 1 },
  }));
  const clips = CLIPS.map((name, k) => {
    const times = [0, 1, 2, 3, 4].map((key) => (key * (0.9 - 0.25 * k)) / 4);
    const track = (node: number, property: "angle" | "y", reach: number) => {
      const values = [0, 1, 2, 3].map(() => around(reach));
      return { node, property, times, values: [...values, values[0]] };
    };
    return new Clip([track(1, "y", 3), ...parts.map((_, i) => track(i + 1, "angle", 40))], {
      name,
    });
  });
  return { prefab: new Prefab([{ cullRadius }, ...parts]), clips };
}

export function createField(capacity: number, shown: number) {
  const scene = new Scene({ capacity: capacity + 1 });
  const columns = [scene.column("frame", Uint8Array)];
  const parent = scene.createNode({ childOrder: "y-ascending" });
  const side = FIELD * Math.sqrt(shown) + 200;
  const cull = { x: -100, y: -100, width: side, height: side };
  const options = { cull, colors: true, columns, reuse: true };
  const { x, y } = scene.views;
  const random = seeded(1);
  return {
    scene,
    parent,
    cull,
    scatter(nodes: Uint32Array): Uint32Array {
      for (const node of nodes) [x[node], y[node]] = [FIELD * random(), FIELD * random()];
      scene.markEach(nodes, Dirty.Position);
      return nodes;
    },
    /** They pace up and down, past each other. */
    move(nodes: Uint32Array, frame: number): void {
      const step = frame & 64 ? 0.25 : -0.25;
      for (let i = 0; i < nodes.length; i++) y[nodes[i]] += step * ((i & 7) - 3.5);
      scene.markEach(nodes, Dirty.Position);
    },
    pack: (): Packed => scene.pack(options),
  };
}

/** Throws unless the two versions packed the same quads. Near ties of y may go either way. */
export function compare(theirs: Float32Array, ours: Float32Array): void {
  if (theirs.length !== ours.length) throw new Error(`${theirs.length} floats, and ${ours.length}`);
  const wrong = ours.filter((value, i) => !(Math.abs(value - theirs[i]) <= 0.01)).length;
  if (wrong > 0.01 * ours.length) throw new Error(`${wrong} of ${ours.length} floats differ`);
}
