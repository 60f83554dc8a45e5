// The rules of the demo's game, which need no browser.

import { beforeEach, expect, test } from "vitest";
import { isOver, living, muster, tick } from "../../examples/horde/game.ts";
import { KEPT, load, past, record, rewind, save } from "../../examples/horde/history.ts";
import { hero, hp, monsters, pace, scene, scenery, state } from "../../examples/horde/world.ts";

const STILL = { x: 0, y: 0 };
const empty = save();
beforeEach(() => {
  load(empty);
  past.length = 0;
});

function circleUntil(end, afterTick) {
  while (state.ticks < end) {
    record();
    tick({ x: Math.cos(state.ticks / 30), y: Math.sin(state.ticks / 30) });
    afterTick?.();
  }
}

test("a rewound game plays out to the same bytes, however it is displayed", () => {
  muster(500);
  circleUntil(400);
  const first = save();
  expect(state.level).toBeGreaterThan(2);
  for (let i = 0; i < KEPT + 5; i++) rewind();
  expect(state.ticks).toBe(280);
  expect(state.kills).toBeLessThan(first.state.kills);
  circleUntil(400, () => {
    scene.setTickFraction(0.3);
    scene.pack();
  });
  expect(state).toEqual(first.state);
  expect(Buffer.compare(scene.snapshot(), first.bytes)).toBe(0);
});

test("the horde follows the slider, up and down", () => {
  for (const size of [250, 20_000, 300]) {
    muster(size);
    expect(living().length).toBe(size);
    tick(STILL);
    expect(living().length).toBe(size);
  }
});

test.each([0, 1])("a hero who only ever moves %i to the right is overrun", (x) => {
  muster(1000);
  while (!isOver()) tick({ x, y: 0 });
  expect(state.hearts).toBe(0);
});

/** A lone monster that stands beside the hero, and that no shot kills. */
function neighbour() {
  muster(1);
  const [monster] = living();
  scene.node(monster).setPosition(25, 0);
  [hp[monster], pace[monster]] = [1000, 0];
  return monster;
}

function tickTimes(count, move) {
  for (let i = 0; i < count; i++) tick(move);
}

test("a monster hurts when its claw lands, and not before", () => {
  const monster = neighbour();
  tickTimes(6, STILL);
  expect([monsters.stateOf(monster).clip, state.hearts]).toEqual(["attack", 5]);
  tick(STILL);
  expect(state.hearts).toBe(4);
});

test("a hero who steps away is missed, and the monster walks on", () => {
  const monster = neighbour();
  tick(STILL);
  tickTimes(20, { x: -1, y: 0 });
  expect([monsters.stateOf(monster).clip, state.hearts]).toEqual(["walk", 5]);
});

test("a slain monster plays its death, harms nobody, and then goes", () => {
  const monster = scene.node(neighbour());
  hp[monster.index] = 1;
  tickTimes(15, STILL);
  expect([monsters.stateOf(monster.index).clip, state.kills, state.hearts]).toEqual(["die", 1, 5]);
  tickTimes(15, STILL);
  expect(monster.destroyed).toBe(true);
});

test("wherever the hero goes, scenery is drawn in among the monsters, by y", () => {
  hero.setPosition(-20_000, 9_000);
  muster(1000);
  const cull = { x: hero.x - 600, y: hero.y - 400, width: 1200, height: 800 };
  const { indices } = scene.pack({ cull });
  const heights = Array.from(indices, (i) => scene.views.y[i]);
  expect(heights).toEqual(heights.toSorted((a, b) => a - b));
  const pieces = indices.filter((i) => scenery.includes(i)).length;
  expect(pieces).toBeGreaterThan(15);
  expect(indices.length - pieces).toBeGreaterThan(200);
});
