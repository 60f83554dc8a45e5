// What the horde on rigs and the horde on prefabs share: the enemy, and the bullets.

import { Clip, Dirty, Prefab, type Scene, SpatialIndex } from "worldmatrix";
import { RULES } from "./game.js";

const REUSE = { reuse: true };

export const [BODY, GUN] = [1, 4];

export function createEnemy(cullRadius = 0) {
  const leg = { parent: 1, y: 8, width: 5, height: 10, anchorY: 0, columns: { frame: 2 } };
  const prefab = new Prefab([
    { interpolated: true, cullRadius },
    { width: 22, height: 20, columns: { frame: 1 } },
    { ...leg, x: -5 },
    { ...leg, x: 5 },
    { parent: 1, x: 3, y: -6, width: 16, height: 5, anchorX: 0, columns: { frame: 3 } },
    {
      parent: 1,
      y: -18,
      width: 22,
      height: 3,
      inheritRotation: false,
      inheritScale: false,
      columns: { frame: 4 },
    },
  ]);
  const swing = (node: number, degrees: number) => ({
    node,
    property: "angle" as const,
    times: [0, 0.5, 1],
    values: [-degrees, degrees, -degrees],
  });
  const walking = new Clip([swing(BODY, 8), swing(2, 35), swing(3, -35)], { name: "walk" });
  return { prefab, walking };
}

/** Returns their part of a tick, which fades the enemies that they hit, and gives the number of hits. */
export function createBullets(scene: Scene, bullets: number, random: () => number) {
  const { ARENA, STEP, HIT_RADIUS, RADIANS, BULLET_TINT } = RULES;
  const [vx, vy, life] = ["vx", "vy", "life"].map(
    (name) => scene.column(name, Float32Array).values,
  );
  const { x, y, angle, alpha } = scene.views;
  const shots = scene.createNode({ childOrder: "index" });
  const bullet = {
    parent: shots,
    width: 10,
    height: 4,
    interpolated: true,
    tint: BULLET_TINT,
    columns: { frame: 5 },
  };
  const nearby = new SpatialIndex(scene);
  const flying = scene.spawn(bullets, bullet);
  const [ids, list] = [new Uint32Array(bullets), new Uint32Array(bullets)];

  function newBullet(b: number, node: number) {
    const heading = 2 * Math.PI * random();
    flying[b] = node;
    x[node] = ARENA * random();
    y[node] = ARENA * random();
    angle[node] = heading / RADIANS;
    vx[node] = 300 * Math.cos(heading);
    vy[node] = 300 * Math.sin(heading);
    life[node] = 2 * random();
  }
  function fly() {
    let expired = 0;
    for (let b = 0; b < bullets; b++) {
      const node = flying[b];
      x[node] += vx[node] * STEP;
      y[node] += vy[node] * STEP;
      if ((life[node] -= STEP) > 0) continue;
      ids[expired] = b;
      list[expired++] = node;
    }
    return expired;
  }

  flying.forEach((node, b) => newBullet(b, node));
  return (enemies: Uint32Array): number => {
    const expired = fly();
    scene.despawn(list.subarray(0, expired));
    scene.spawn(expired, bullet, list);
    for (let k = 0; k < expired; k++) newBullet(ids[k], list[k]);
    scene.markEach(flying, Dirty.Position);
    nearby.build(enemies, HIT_RADIUS);
    const { count, hits } = nearby.overlaps(flying, 0, REUSE);
    for (let k = 0; k < count; k++) alpha[hits[k]] *= 0.99;
    return count;
  };
}
