// All that the game remembers. It is in `scene` and `state`, so saving those two saves the game.

import { Rig, Scene } from "worldmatrix";
import { ATTACK, DIE, FALL, HERO, HIT_TIME, MONSTER, SCENERY, WALK } from "./rigs.js";

export const MAX_HEARTS = 5;
/** The scenery repeats at this distance, which is more than any view shows. */
export const LANDSCAPE_SIZE = 3200;

export const state = {
  ticks: 0,
  seed: 1,
  /** How many monsters are alive. */
  size: 0,
  hearts: MAX_HEARTS,
  hurtAt: -99,
  level: 1,
  gems: 0,
  kills: 0,
};
export const random = () =>
  (state.seed = (Math.imul(state.seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;

// A fixed capacity keeps the views and the Columns' values alive for good.
export const scene = new Scene({ capacity: 60_000 });
export const frame = scene.column("frame", Uint8Array);
export const glow = scene.column("glow", Uint8Array);
export const radius = scene.column("radius", Uint8Array);
export const [aim, gait] = ["aim", "gait"].map((name) => scene.column(name, Float32Array));
export const [vx, vy, life, hp, pace] = ["vx", "vy", "life", "hp", "pace"].map(
  (name) => scene.column(name, Float32Array).values,
);

export const monsters = new Rig(scene, {
  name: "monster",
  prefab: MONSTER,
  clips: [WALK, ATTACK, DIE],
  events: [{ clip: "attack", name: "hit", time: HIT_TIME }],
});
export const heroes = new Rig(scene, {
  name: "hero",
  prefab: HERO,
  clips: [WALK, FALL],
  controls: [{ part: "gun", property: "angle", from: aim, range: [-180, 180] }],
});

export const loot = scene.createNode({ childOrder: "index" });
/** The hero, the monsters and the scenery, with the lower in front. */
export const actors = scene.createNode({ childOrder: "y-ascending" });
export const shots = scene.createNode({ childOrder: "index" });
export const sparks = scene.createNode({ childOrder: "index" });
export const orbit = scene.createNode({ interpolated: true });
export const hero = scene.node(heroes.spawn(1, { parent: actors })[0]);

/** One piece in each square of a grid, whose corners are clear. The hero starts at one of those. */
export const scenery = Uint32Array.from({ length: 16 * 16 }, (_, i) => {
  const [x, y] = [i % 16, i >> 4].map((k) => ((k + 0.2 + 0.6 * random()) * LANDSCAPE_SIZE) / 16);
  const props = SCENERY[Math.floor(SCENERY.length * random())];
  return scene.createNode({ ...props, parent: actors, x, y }).index;
});
