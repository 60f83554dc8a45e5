// The horde with worldmatrix: each enemy is one node of a Rig.

import { Dirty, type Point, Rig, Scene } from "worldmatrix";
import { seeded } from "../../random.js";
import { BODY, createBullets, createEnemy, GUN } from "./cast.js";
import { loop, type Outcome, playerAt, RULES, type Settings, viewAround } from "./game.js";

export function withLibrary({ enemies, bullets, zoom, seed }: Settings): () => Outcome {
  const { ARENA, STEP, DEATHS_A_TICK, TINTS } = RULES;
  const random = seeded(seed);
  const scene = new Scene({ capacity: enemies + bullets + 1000 });
  const frame = scene.column("frame", Uint8Array);
  const facing = scene.column("facing", Int8Array);
  const face = facing.values;
  const { x, y, tint } = scene.views;
  const hero = scene.createNode();
  const inHorde = { parent: scene.createNode({ childOrder: "y-ascending" }) };
  const { prefab, walking } = createEnemy();
  const enemy = new Rig(scene, {
    name: "enemy",
    prefab,
    clips: [walking],
    controls: [
      { part: BODY, property: "scaleX", from: facing, range: [-1, 1] },
      { part: GUN, lookAt: hero },
    ],
  });
  const tops = enemy.spawn(enemies, inHorde);
  const [replaced, times] = [new Uint32Array(DEATHS_A_TICK), new Float64Array(enemies)];

  /** The nodes become the enemies from number `first` on. */
  function enlist(nodes: Uint32Array, first: number, time: number) {
    const player = playerAt(time);
    for (let k = 0; k < nodes.length; k++) {
      const e = (first + k) % enemies;
      const top = (tops[e] = nodes[k]);
      x[top] = ARENA * random();
      y[top] = ARENA * random();
      times[k] = random() + time;
      face[top] = player.x < x[top] ? -1 : 1;
      tint[top] = TINTS[e & 3];
    }
    enemy.play(nodes, "walk", { time: times.subarray(0, nodes.length) });
  }
  function walk(player: Point) {
    for (let e = 0; e < enemies; e++) {
      const top = tops[e];
      const dx = player.x - x[top];
      const dy = player.y - y[top];
      const k = (40 * STEP) / (Math.sqrt(dx * dx + dy * dy) + 1);
      x[top] += dx * k;
      y[top] += dy * k;
      face[top] = dx < 0 ? -1 : 1;
    }
  }
  function tick(player: Point, ticks: number) {
    const first = ticks * DEATHS_A_TICK;
    scene.beginTick();
    walk(player);
    for (let k = 0; k < DEATHS_A_TICK; k++) replaced[k] = tops[(first + k) % enemies];
    scene.despawn(replaced);
    enlist(enemy.spawn(DEATHS_A_TICK, inHorde, replaced), first, (ticks - 1) * STEP);
    enemy.advance(STEP);
    scene.markEach(tops, Dirty.Position);
    return shoot(tops);
  }
  function draw(blend: number, time: number) {
    const player = playerAt(time);
    scene.setTickFraction(blend);
    hero.setPosition(player);
    const options = { cull: viewAround(player, zoom), colors: true, columns: [frame], reuse: true };
    const { count, matrices, colors, columns } = scene.pack(options);
    return { count, matrices, colors, frames: columns?.[0] };
  }

  enlist(tops, 0, 0);
  const shoot = createBullets(scene, bullets, random);
  return loop(tick, draw);
}
