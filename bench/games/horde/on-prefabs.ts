// The horde as instances of a prefab, whose limbs are nodes.

import { Dirty, type Point, Scene } from "worldmatrix";
import { seeded } from "../../random.js";
import { BODY, createBullets, createEnemy, GUN } from "./cast.js";
import { loop, type Outcome, playerAt, RULES, type Settings, viewAround } from "./game.js";

export function onPrefabs({ enemies, bullets, zoom, seed }: Settings): () => Outcome {
  const { ARENA, STEP, DEATHS_A_TICK, TINTS } = RULES;
  const random = seeded(seed);
  const scene = new Scene({ capacity: 6 * enemies + bullets + 1000 });
  const frame = scene.column("frame", Uint8Array);
  const phase = scene.column("phase", Float32Array).values;
  const { x, y, scaleX, tint } = scene.views;
  const horde = scene.createNode({ childOrder: "y-ascending" });
  const { prefab: enemy, walking } = createEnemy(26);
  const tops = scene.instantiate(enemy, enemies, { parent: horde });
  const [list, near] = [new Uint32Array(enemies), new Uint32Array(enemies)];
  const times = new Float32Array(enemies);

  function newEnemy(e: number, top: number) {
    tops[e] = top;
    x[top] = ARENA * random();
    y[top] = ARENA * random();
    phase[top] = random();
    tint[top] = TINTS[e & 3];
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
  function tick(player: Point, ticks: number) {
    scene.beginTick();
    walk(player);
    for (let k = 0; k < DEATHS_A_TICK; k++) list[k] = tops[(ticks * DEATHS_A_TICK + k) % enemies];
    scene.despawn(list.subarray(0, DEATHS_A_TICK));
    scene.instantiate(enemy, DEATHS_A_TICK, { parent: horde }, list);
    for (let k = 0; k < DEATHS_A_TICK; k++)
      newEnemy((ticks * DEATHS_A_TICK + k) % enemies, list[k]);
    scene.markEach(tops, Dirty.Position);
    return shoot(tops);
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
    const { count, matrices, colors, columns } = scene.pack(options);
    return { count, matrices, colors, frames: columns?.[0] };
  }

  tops.forEach((top, e) => newEnemy(e, top));
  const shoot = createBullets(scene, bullets, random);
  return loop(tick, draw);
}
