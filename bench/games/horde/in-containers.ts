// The horde in PixiJS Containers, up to their world transforms: nothing is batched or drawn. PixiJS
// has no ticks or proximity, so the simulation is the hand-written one. Containers are pooled, and
// those out of view are hidden and left alone.

import type { Container as Part } from "pixi.js";
import { PIXI } from "../../contenders/load-pixi.js";
import { byHand, type Simulation } from "./by-hand.js";
import { type Outcome, playerAt, RULES, type Settings, viewAround } from "./game.js";

const { Container, updateRenderGroupTransforms } = PIXI;
const { RADIANS, TINTS, BULLET_TINT } = RULES;

/** Width, height and anchor: of the body, the legs, the gun and the bar, and of a bullet. */
const QUADS = [
  [22, 20, 0.5, 0.5],
  [5, 10, 0.5, 0],
  [5, 10, 0.5, 0],
  [16, 5, 0, 0.5],
  [22, 3, 0.5, 0.5],
];
const BULLET_QUAD = [10, 4, 0.5, 0.5];

function quadOf(part: Part, [width, height, anchorX, anchorY]: number[]): number[] {
  const { a, b, c, d, tx, ty } = part.relativeGroupTransform;
  const [left, top] = [-width * anchorX, -height * anchorY];
  const origin = [tx + a * left + c * top, ty + b * left + d * top];
  return [a * width, b * width, c * height, d * height, ...origin];
}

/** `check` is `run`, and then reads the sprites back, which is not part of the timed work. */
export function inContainers(settings: Settings): Record<"run" | "check", () => Outcome> {
  const root = new Container({ isRenderGroup: true });
  const horde = root.addChild(new Container({ sortableChildren: true }));
  const shots = root.addChild(new Container());
  const enemies = Array.from({ length: settings.enemies }, (_, e) => {
    const top = horde.addChild(new Container({ tint: TINTS[e & 3] }));
    const body = top.addChild(new Container());
    const [left, right] = [-5, 5].map((x) => body.addChild(new Container({ x, y: 8 })));
    const gun = body.addChild(new Container({ x: 3, y: -6 }));
    return { top, body, left, right, gun, bar: top.addChild(new Container({ y: -18 })) };
  });
  const bullets = Array.from({ length: settings.bullets }, () =>
    shots.addChild(new Container({ tint: BULLET_TINT })),
  );
  const unread = { count: 0, matrices: new Float32Array(0) };

  function draw(simulation: Simulation, blend: number, time: number) {
    const { ex, ey, oldX, oldY, phase, fade, bx, by, vx, vy, age } = simulation;
    const player = playerAt(time);
    const view = viewAround(player, settings.zoom);
    const isSeen = (x: number, y: number, margin: number) =>
      x > view.x - margin &&
      x < view.x + view.width + margin &&
      y > view.y - margin &&
      y < view.y + view.height + margin;

    for (let e = 0; e < enemies.length; e++) {
      const { top, body, left, right, gun } = enemies[e];
      const x = oldX[e] + (ex[e] - oldX[e]) * blend;
      const y = oldY[e] + (ey[e] - oldY[e]) * blend;
      if (!(top.visible = isSeen(x, y, 24))) continue;
      const swing = 1 - 4 * Math.abs(((phase[e] + time) % 1) - 0.5);
      const face = player.x < ex[e] ? -1 : 1;
      const lean = 8 * RADIANS * swing;
      top.position.set(x, y);
      top.zIndex = y;
      top.alpha = fade[e];
      body.rotation = lean;
      body.scale.x = face;
      left.rotation = 35 * RADIANS * swing;
      right.rotation = -left.rotation;
      const cos = Math.cos(lean);
      const sin = Math.sin(lean);
      const dx = player.x - x;
      const dy = player.y - y;
      gun.rotation = Math.atan2(dy * cos - dx * sin + 6, (dx * cos + dy * sin) * face - 3);
    }
    for (let b = 0; b < bullets.length; b++) {
      const back = (blend - 1) * age[b];
      const x = bx[b] + vx[b] * back;
      const y = by[b] + vy[b] * back;
      if (!(bullets[b].visible = isSeen(x, y, 5))) continue;
      bullets[b].position.set(x, y);
      bullets[b].rotation = Math.atan2(vy[b], vx[b]);
    }
    horde.sortChildren();
    updateRenderGroupTransforms(root.renderGroup, true);
    return unread;
  }

  const run = byHand(settings, draw);
  function check(): Outcome {
    const { hits } = run();
    const quads = enemies
      .filter(({ top }) => top.visible)
      .flatMap(({ body, left, right, gun, bar }) =>
        [body, left, right, gun, bar].map((part, k) => quadOf(part, QUADS[k])),
      )
      .concat(bullets.filter((each) => each.visible).map((each) => quadOf(each, BULLET_QUAD)));
    return { hits, count: quads.length, matrices: Float32Array.from(quads.flat()) };
  }
  return { run, check };
}
