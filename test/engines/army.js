// A seeded army, large enough for threads to share each of its passes. It has what they could trip on:
// parents in other chunks and later rounds, neighbours in one vector, lists in no order and with repeats.

import { Clip, Prefab, Skin } from "worldmatrix";
import { seeded, shuffled } from "../support/random.js";
import { hashResults } from "./results.js";

/** A change to the kernel's rounding may change this, in a new version only. */
export const PINNED_ARMY_HASH = "31879454";

export const ARMIES = [
  { capacity: 160_000 },
  { capacity: 70_000, space: "3d", rotationMode: "quaternion" },
];

const FRAMES = 4;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const VIEW = { x: -400, y: -300, width: 800, height: 600 };
const SOLDIER = [
  { interpolated: true, cullRadius: 60 },
  { width: 22, height: 20 },
  { parent: 1, y: 8, width: 5, height: 10 },
  { parent: 2, x: 3, width: 16, height: 5 },
  { parent: 1, y: -18, width: 22, height: 3, inheritRotation: false },
  { parent: 3, x: 2, width: 2, height: 2 },
  { parent: 5, x: 1, width: 1, height: 1 },
];

function createClip(is3d, size) {
  const times = [0, 0.3, 1];
  const turn = is3d
    ? { property: "quaternion", values: [0, 0, 0, 1, size, 0, 0, 0.8, 0, size, 0, -0.6] }
    : { property: "angle", values: [-35 * size, 35, -35] };
  const steps = { property: "y", values: [1, 9 * size, 2] };
  return new Clip([
    ...[0, 1, 3, 6].map((node) => ({ node, times, ...turn })),
    ...[1, 6].map((node) => ({ node, times, ...steps })),
  ]);
}

/** Fills the scene. Returns a function that plays a frame, and hands each of its results to `see`. */
export function createArmy(scene) {
  const is3d = scene.space === "3d";
  const random = seeded(7);
  const treeSize = scene.capacity / 8;
  const count = Math.floor((scene.capacity - treeSize - 1) / SOLDIER.length);
  const tree = scene.createNodes(treeSize, { x: 3, angle: 5, width: 2, height: 2 });
  for (let i = 1; i < treeSize; i++) scene.reparent(tree + i, tree + ((i - 1) >> 2));
  const prefab = new Prefab(SOLDIER);
  let tops = Array.from(scene.instantiate(prefab, count));
  // Its children wait for the second round.
  const layer = scene.createNode({ angle: 10 });
  for (const top of tops) if (random() < 0.6) scene.reparent(top, layer.index);
  const [walk, run] = [createClip(is3d, 0.6), createClip(is3d, -0.2)];
  const binds = [...IDENTITY, ...IDENTITY, ...IDENTITY, ...IDENTITY];
  const skin = new Skin({ joints: [1, 2, 5, 6], inverseBindMatrices: binds });

  return (frame, see) => {
    const random = seeded(frame);
    const each = (list, min, max) => list.map(() => min + (max - min) * random());
    const doomed = tops.filter(() => random() < 0.01);
    scene.despawn(doomed);
    const born = scene.instantiate(prefab, doomed.length, { parent: layer });
    tops = [...tops.filter((top) => !doomed.includes(top)), ...born];
    for (let i = 0; i < 50; i++) {
      const node = 1 + Math.floor(random() * (treeSize - 1));
      scene.reparent(tree + node, tree + Math.floor(random() * node));
    }

    scene.beginTick();
    scene.setEach(tops, { x: each(tops, -500, 500), y: each(tops, -500, 500) });
    scene.setTickFraction(0.4);
    layer.angle = scene.node(tree).angle = 7 * frame;
    walk.apply(scene, tops, each(tops, 0, 3));
    const mixed = shuffled([...tops, ...tops.slice(0, 900), -1], random);
    run.apply(scene, mixed, each(mixed, 0, 3), { weight: each(mixed, -0.2, 1.2).map(toShare) });
    if (frame % 2) see(scene.pack({ cull: VIEW }).matrices);
    else if (is3d) see(skin.palettes(scene, tops.slice(0, 0.6 * count)));
    see([scene.update()]);
    see(scene.views.world);
    const { indices, matrices } = scene.pack({ cull: VIEW, layout: "affine" });
    see(indices);
    see(matrices);
    if (is3d) see(skin.palettes(scene, mixed));

    // Only the ancestors are marked, so the marks have to spread from chunk to chunk.
    scene.root.x = frame;
    see([scene.update()]);
    see(scene.views.world);
  };
}

const toShare = (value) => Math.min(Math.max(value, 0), 1);

export function marchArmies(scenes) {
  return hashResults((see) => {
    for (const scene of scenes) {
      const play = createArmy(scene);
      for (let frame = 1; frame <= FRAMES; frame++) play(frame, see);
    }
  });
}
