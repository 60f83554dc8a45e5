// The horde in typed arrays, with the matrices of its one kind of enemy written out.

import type { Point, Rect } from "worldmatrix";
import { seeded } from "../../random.js";
import {
  loop,
  type Outcome,
  playerAt,
  RULES,
  type Settings,
  type Sprites,
  viewAround,
} from "./game.js";

/** The state that a frame is drawn from: of the enemies, and of the bullets. */
export type Simulation = Record<
  "ex" | "ey" | "oldX" | "oldY" | "phase" | "fade" | "bx" | "by" | "vx" | "vy" | "age",
  Float32Array
>;

/** `drawInstead` lets another contender share the simulation. */
export function byHand(
  { enemies, bullets, zoom, seed }: Settings,
  drawInstead?: (simulation: Simulation, blend: number, time: number) => Sprites,
): () => Outcome {
  const { ARENA, STEP, HIT_RADIUS, RADIANS, DEATHS_A_TICK, TINTS, BULLET_TINT } = RULES;
  const random = seeded(seed);
  const floats = (count: number) => new Float32Array(count);
  const [ex, ey, oldX, oldY, phase, fade, gridX, gridY] = Array.from({ length: 8 }, () =>
    floats(enemies),
  );
  const [bx, by, vx, vy, life, age] = Array.from({ length: 6 }, () => floats(bullets));
  const CELL = 32;
  const SIDE = ARENA / CELL;
  const starts = new Int32Array(SIDE * SIDE + 1);
  const cells = new Int32Array(enemies);
  const gridIds = new Int32Array(enemies);
  const keys = new Float64Array(enemies);
  const matrices = floats(6 * (5 * enemies + bullets));
  const colors = new Uint32Array(5 * enemies + bullets);
  const channels = new Uint8Array(colors.buffer);
  const frames = new Uint8Array(5 * enemies + bullets);
  const swing = (u: number) => (u < 0.5 ? 4 * u - 1 : 3 - 4 * u);
  const table = (f: (radians: number) => number, degrees: number) =>
    Float32Array.from({ length: 1024 }, (_, i) => f(degrees * RADIANS * swing((i + 0.5) / 1024)));
  const [bodyCos, bodySin, legCos, legSin] = [
    table(Math.cos, 8),
    table(Math.sin, 8),
    table(Math.cos, 35),
    table(Math.sin, 35),
  ];
  const cellOf = (value: number) => Math.min(SIDE - 1, Math.max(0, (value / CELL) | 0));
  const abgr = (tint: number) => (tint >> 16) | (tint & 0xff00) | ((tint & 255) << 16);

  function newEnemy(e: number) {
    oldX[e] = ex[e] = ARENA * random();
    oldY[e] = ey[e] = ARENA * random();
    phase[e] = random();
    fade[e] = 1;
  }
  function newBullet(b: number) {
    const heading = 2 * Math.PI * random();
    bx[b] = ARENA * random();
    by[b] = ARENA * random();
    vx[b] = 300 * Math.cos(heading);
    vy[b] = 300 * Math.sin(heading);
    life[b] = 2 * random();
    age[b] = 0;
  }
  function walk(player: Point) {
    oldX.set(ex);
    oldY.set(ey);
    for (let e = 0; e < enemies; e++) {
      const dx = player.x - ex[e];
      const dy = player.y - ey[e];
      const k = (40 * STEP) / (Math.sqrt(dx * dx + dy * dy) + 1);
      ex[e] += dx * k;
      ey[e] += dy * k;
    }
  }
  function fly() {
    for (let b = 0; b < bullets; b++) {
      bx[b] += vx[b] * STEP;
      by[b] += vy[b] * STEP;
      age[b] = STEP;
      if ((life[b] -= STEP) <= 0) newBullet(b);
    }
  }
  function buildGrid() {
    starts.fill(0);
    for (let e = 0; e < enemies; e++) starts[(cells[e] = cellOf(ey[e]) * SIDE + cellOf(ex[e]))]++;
    for (let c = 1; c < starts.length; c++) starts[c] += starts[c - 1];
    for (let e = 0; e < enemies; e++) {
      const k = --starts[cells[e]];
      gridIds[k] = e;
      gridX[k] = ex[e];
      gridY[k] = ey[e];
    }
  }
  function collide() {
    let hits = 0;
    for (let b = 0; b < bullets; b++) {
      const x = bx[b];
      const y = by[b];
      const left = cellOf(x - HIT_RADIUS);
      const right = cellOf(x + HIT_RADIUS);
      for (let row = cellOf(y - HIT_RADIUS), last = cellOf(y + HIT_RADIUS); row <= last; row++) {
        for (
          let k = starts[row * SIDE + left], end = starts[row * SIDE + right + 1];
          k < end;
          k++
        ) {
          const dx = gridX[k] - x;
          const dy = gridY[k] - y;
          if (dx * dx + dy * dy > HIT_RADIUS * HIT_RADIUS) continue;
          fade[gridIds[k]] *= 0.99;
          hits++;
        }
      }
    }
    return hits;
  }
  function tick(player: Point, ticks: number) {
    walk(player);
    for (let k = 0; k < DEATHS_A_TICK; k++) newEnemy((ticks * DEATHS_A_TICK + k) % enemies);
    fly();
    buildGrid();
    return collide();
  }

  function put(
    at: number,
    a: number,
    b: number,
    c: number,
    d: number,
    x: number,
    y: number,
    anchorX: number,
    anchorY: number,
    color: number,
    frame: number,
  ) {
    const o = 6 * at;
    matrices[o] = a;
    matrices[o + 1] = b;
    matrices[o + 2] = c;
    matrices[o + 3] = d;
    matrices[o + 4] = x - a * anchorX - c * anchorY;
    matrices[o + 5] = y - b * anchorX - d * anchorY;
    colors[at] = color;
    frames[at] = frame;
  }
  function sortVisible(blend: number, { x: left, y: top, width, height }: Rect) {
    let count = 0;
    for (let e = 0; e < enemies; e++) {
      const x = oldX[e] + (ex[e] - oldX[e]) * blend - left;
      const y = oldY[e] + (ey[e] - oldY[e]) * blend - top;
      keys[count] = Math.floor((y + 64) * 1024) * 2 ** 22 + e;
      count += +(x > -24) & +(x < width + 24) & +(y > -24) & +(y < height + 24);
    }
    return keys.subarray(0, count).sort();
  }
  function drawEnemies(sorted: Float64Array, blend: number, time: number, player: Point) {
    let at = 0;
    for (let k = 0; k < sorted.length; k++) {
      const e = sorted[k] - Math.floor(sorted[k] / 2 ** 22) * 2 ** 22;
      const x = oldX[e] + (ex[e] - oldX[e]) * blend;
      const y = oldY[e] + (ey[e] - oldY[e]) * blend;
      const u = ((phase[e] + time) * 1024) & 1023;
      const face = player.x < ex[e] ? -1 : 1;
      const a = bodyCos[u] * face;
      const b = bodySin[u] * face;
      const c = -bodySin[u];
      const d = bodyCos[u];
      const color = abgr(TINTS[e & 3]) | ((fade[e] * 255) << 24);
      put(at++, 22 * a, 22 * b, 20 * c, 20 * d, x, y, 0.5, 0.5, color, 1);
      for (let side = 1; side >= -1; side -= 2) {
        const cos = legCos[u];
        const sin = legSin[u] * side;
        put(
          at++,
          5 * (a * cos + c * sin),
          5 * (b * cos + d * sin),
          10 * (c * cos - a * sin),
          10 * (d * cos - b * sin),
          x - 5 * side * a + 8 * c,
          y - 5 * side * b + 8 * d,
          0.5,
          0,
          color,
          2,
        );
      }
      const gunX = x + 3 * a - 6 * c;
      const gunY = y + 3 * b - 6 * d;
      const dx = player.x - gunX;
      const dy = player.y - gunY;
      const unit = 1 / Math.sqrt(dx * dx + dy * dy);
      put(
        at++,
        16 * dx * unit,
        16 * dy * unit,
        -5 * dy * unit * face,
        5 * dx * unit * face,
        gunX,
        gunY,
        0,
        0.5,
        color,
        3,
      );
      put(at++, 22, 0, 0, 3, x, y - 18, 0.5, 0.5, color, 4);
    }
    return at;
  }
  function drawBullets(at: number, blend: number, { x: left, y: top, width, height }: Rect) {
    for (let b = 0; b < bullets; b++) {
      const back = (blend - 1) * age[b];
      const x = bx[b] + vx[b] * back;
      const y = by[b] + vy[b] * back;
      if (!(+(x > left - 5) & +(x < left + width + 5) & +(y > top - 5) & +(y < top + height + 5)))
        continue;
      put(
        at++,
        vx[b] / 30,
        vy[b] / 30,
        -vy[b] / 75,
        vx[b] / 75,
        x,
        y,
        0.5,
        0.5,
        abgr(BULLET_TINT) | (255 << 24),
        5,
      );
    }
    return at;
  }
  function draw(blend: number, time: number) {
    const player = playerAt(time);
    const view = viewAround(player, zoom);
    const count = drawBullets(
      drawEnemies(sortVisible(blend, view), blend, time, player),
      blend,
      view,
    );
    return { count, matrices, colors: channels, frames };
  }

  for (let e = 0; e < enemies; e++) newEnemy(e);
  for (let b = 0; b < bullets; b++) newBullet(b);
  const simulation = { ex, ey, oldX, oldY, phase, fade, bx, by, vx, vy, age };
  return loop(tick, drawInstead?.bind(null, simulation) ?? draw);
}
