// The horde with worldmatrix.

import { Clip, Dirty, type Point, Prefab, Scene, SpatialIndex } from "worldmatrix";
import { seeded } from "../../random.js";
import { loop, type Outcome, playerAt, RULES, type Settings, viewAround } from "./game.js";

const REUSE = { reuse: true };

export function withLibrary({ enemies, bullets, zoom, seed }: Settings): () => Outcome {
  const { ARENA, STEP, HIT_RADIUS, RADIANS, DEATHS_A_TICK, TINTS, BULLET_TINT } = RULES;
  const random = seeded(seed);
  const scene = new Scene({ capacity: 6 * enemies + bullets + 1000 });
  const frame = scene.column("frame", Uint8Array);
  const [phase, vx, vy, life] = ["phase", "vx", "vy", "life"].map(
    (name) => scene.column(name, Float32Array).values,
  );
  const { x, y, angle, scaleX, alpha, tint } = scene.views;
  const horde = scene.createNode({ childOrder: "y-ascending" });
  const shots = scene.createNode({ childOrder: "index" });
  const leg = { parent: 1, y: 8, width: 5, height: 10, anchorY: 0, columns: { frame: 2 } };
  const enemy = new Prefab([
    { interpolated: true, cullRadius: 26 },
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
  const [BODY, GUN] = [1, 4];
  const swing = (node: number, degrees: number) => ({
    node,
    property: "angle" as const,
    times: [0, 0.5, 1],
    values: [-degrees, degrees, -degrees],
  });
  const walking = new Clip([swing(BODY, 8), swing(2, 35), swing(3, -35)]);
  const bullet = {
    parent: shots,
    width: 10,
    height: 4,
    interpolated: true,
    tint: BULLET_TINT,
    columns: { frame: 5 },
  };
  const nearby = new SpatialIndex(scene);
  const tops = scene.instantiate(enemy, enemies, { parent: horde });
  const flying = scene.spawn(bullets, bullet);
  const [ids, list] = [new Uint32Array(bullets), new Uint32Array(Math.max(enemies, bullets))];
  const [times, near] = [new Float32Array(enemies), new Uint32Array(enemies)];

  function newEnemy(e: number, top: number) {
    tops[e] = top;
    x[top] = ARENA * random();
    y[top] = ARENA * random();
    phase[top] = random();
    tint[top] = TINTS[e & 3];
  }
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
  function walk(player: Point) {
    for (let e = 0; e < enemies; e++) {
      const top = tops[e];
      const dx = player.x - x[top];
      const dy = player.y - y[top];
      const k = (40 * STEP) / (Math.sqrt(dx * dx + dy * dy) + 1);
      x[top] += dx * k;
      y[top] += dy * k;
    }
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
  function tick(player: Point, ticks: number) {
    scene.beginTick();
    walk(player);
    for (let k = 0; k < DEATHS_A_TICK; k++) list[k] = tops[(ticks * DEATHS_A_TICK + k) % enemies];
    scene.despawn(list.subarray(0, DEATHS_A_TICK));
    scene.instantiate(enemy, DEATHS_A_TICK, { parent: horde }, list);
    for (let k = 0; k < DEATHS_A_TICK; k++)
      newEnemy((ticks * DEATHS_A_TICK + k) % enemies, list[k]);
    const expired = fly();
    scene.despawn(list.subarray(0, expired));
    scene.spawn(expired, bullet, list);
    for (let k = 0; k < expired; k++) newBullet(ids[k], list[k]);
    scene.markEach(tops, Dirty.Position);
    scene.markEach(flying, Dirty.Position);
    nearby.build(tops, HIT_RADIUS);
    const { count, hits } = nearby.overlaps(flying, 0, REUSE);
    for (let k = 0; k < count; k++) alpha[hits[k]] *= 0.99;
    return count;
  }
  function draw(blend: number, time: number) {
    const player = playerAt(time);
    const view = viewAround(player, zoom);
    scene.setTickFraction(blend);
    const seen = scene.inView(view, { under: horde, out: near });
    for (let k = 0; k < seen.length; k++) {
      const top = seen[k];
      times[k] = phase[top] + time;
      scaleX[top + BODY] = player.x < x[top] ? -1 : 1;
      list[k] = top + BODY;
    }
    const limbs = list.subarray(0, seen.length);
    scene.markEach(limbs, Dirty.Scale);
    walking.apply(scene, seen, times.subarray(0, seen.length));
    for (let k = 0; k < seen.length; k++) list[k] = seen[k] + GUN;
    scene.lookAtEach(limbs, player);
    const options = { cull: view, colors: true, columns: [frame], reuse: true };
    const { count, matrices } = scene.pack(options);
    return { count, matrices };
  }

  tops.forEach((top, e) => newEnemy(e, top));
  flying.forEach((node, b) => newBullet(b, node));
  return loop(tick, draw);
}
