// A seeded game on rigs, with every kind of playing and control, and palettes that threads share.

import { Clip, Prefab, Rig, Skin } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { hashResults } from "./results.js";

/** A change to the rounding of rigs may change this, in a new version only. */
export const PINNED_TROOP_HASH = "6546985e";

export const TROOPS = [
  { capacity: 1000 },
  { capacity: 1000, space: "3d" },
  { capacity: 6000, space: "3d", rotationMode: "quaternion" },
];

const TICKS = 8;
const VIEW = { x: -200, y: -150, width: 400, height: 300 };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const [HIPS, SPINE, HEAD, ARM, BAR, TAIL] = range(1, 7);
const ENTRIES = [
  { interpolated: true },
  { width: 10, height: 6 },
  { parent: HIPS, y: 6, width: 8, height: 12, skewX: 4 },
  { parent: SPINE, y: 9, width: 6, height: 6 },
  { parent: SPINE, x: 5, width: 9, height: 2, tint: 0x80ff40 },
  { parent: HEAD, y: 8, width: 12, height: 2, inheritRotation: false, inheritScale: false },
  ...range(TAIL, TAIL + 10).map((i) => ({ parent: i > TAIL ? i - 1 : HIPS, x: -2 })),
];
const JOINTS = range(1, ENTRIES.length);

export const SKIN = new Skin({
  joints: JOINTS,
  inverseBindMatrices: JOINTS.flatMap(() => IDENTITY),
});

function createClip(name, duration, usesQuaternions, random) {
  const times = [0, 0.3 * duration, duration];
  const numbers = (count, reach) => range(0, count).map(() => reach * (2 * random() - 1));
  const turn = () =>
    usesQuaternions
      ? { property: "quaternion", values: numbers(12, 1) }
      : { property: "angle", values: numbers(3, 200) };
  const tracks = [
    ...JOINTS.filter(() => random() < 0.8).map((node) => ({ node, times, ...turn() })),
    { node: HIPS, times, property: "x", values: [0, 4, 20 * duration] },
    { node: SPINE, times, property: "y", interpolation: "cubic", values: numbers(9, 5) },
    { node: HEAD, times, property: "tint", values: [0xffffff, 0x203040, 0xff8000] },
    { node: ARM, times, property: "zIndex", values: [0, -1, 1] },
    { node: ARM, times, column: "frame", values: [1, 2, 3] },
  ];
  return new Clip(tracks, { name });
}

/** Fills most of the scene. `play` runs a tick and a frame, and hands each of their results to `see`. */
export function createTroop(scene) {
  const is3d = scene.space === "3d";
  const [frame, weapon] = ["frame", "weapon"].map((name) => scene.column(name, Uint8Array));
  const [pace, health] = ["pace", "health"].map((name) => scene.column(name, Float32Array));
  const target = scene.column("target", Float64Array);
  const parent = scene.createNode({ childOrder: "y-ascending", angle: 10 });
  const keys = seeded(5);
  const rig = new Rig(scene, {
    name: "trooper",
    prefab: new Prefab(ENTRIES),
    clips: Object.entries({ walk: 1.1, run: 0.6, chop: 0.35, flinch: 0.2 }).map(([name, length]) =>
      createClip(name, length, scene.rotationMode === "quaternion", keys),
    ),
    blends: { move: { by: pace, clips: { walk: 0.2, run: 0.8 } } },
    layers: { arms: { mask: [SPINE] }, hurt: { additive: true } },
    events: ["walk", "run", "chop"].map((clip) => ({ clip, name: "beat", time: 0.25 })),
    controls: [
      { part: BAR, property: "scaleX", from: health, range: [0, 1] },
      { part: ARM, from: weapon, choices: [{ width: 14 }, { visible: false }] },
      { part: HEAD, lookAt: target, maxAngle: 60, weight: 0.8 },
    ],
    rootMotion: HIPS,
  });

  function play(number, see) {
    const random = seeded(number);
    const some = (share) => rig.nodes().filter(() => random() < share);
    const each = (list, min, max) => Array.from(list, () => min + (max - min) * random());
    scene.beginTick();
    scene.despawn(some(0.03));
    const born = rig.spawn(0.9 * scene.capacity - rig.nodes().length, { parent });
    scene.setEach(born, {
      x: each(born, -400, 400),
      y: each(born, -400, 400),
      angle: each(born, -400, 400),
      scaleX: each(born, -1.5, 1.5),
      ...(is3d && { z: each(born, -30, 30), rotationX: each(born, -60, 60) }),
    });
    for (const node of born) {
      [pace.values[node], health.values[node]] = [random(), 1.2 * random()];
      weapon.values[node] = 3 * random();
      target.values[node] = scene.handleOf(born[Math.floor(random() * born.length)]);
    }
    rig.play(born, "walk", { time: each(born, 0, 2) });
    const [moving, hurt] = [some(0.3), some(0.2)];
    rig.play(moving, number % 3 ? "move" : "run", { fade: 0.4, speed: each(moving, -1, 2) });
    rig.play(some(0.2), "chop", { layer: "arms", loop: false, fade: 0.15, speed: 4 });
    rig.play(hurt, "flinch", { layer: "hurt", weight: each(hurt, 0, 1) });
    rig.advance(0.1);
    see(rig.fired("beat"));
    see(rig.ended("chop"));
    rig.stop(rig.ended("chop"), { layer: "arms", fade: 0.25 });

    scene.setTickFraction(0.4);
    const packed = scene.pack({ cull: VIEW, parts: true, colors: true, columns: [frame] });
    for (const name of ["indices", "parts", "matrices", "colors"]) see(packed[name]);
    see(packed.columns[0]);
    see(rig.matrices(rig.nodes(), ARM));
    if (is3d && number % 2 === 0) see(rig.palettes(rig.nodes(), SKIN));
  }
  return { rig, play };
}

export function playTroops(scenes) {
  return hashResults((see) => {
    for (const scene of scenes) {
      const { play } = createTroop(scene);
      for (let number = 1; number <= TICKS; number++) play(number, see);
    }
  });
}
