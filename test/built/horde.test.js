// The rules of the demo's game, which need no browser.

import { beforeEach, expect, test } from "vitest";
import { horde, isOver, scene, state, tick } from "../../examples/horde/game.ts";
import { KEPT, load, past, record, rewind, save } from "../../examples/horde/history.ts";

const empty = save();
beforeEach(() => {
  load(empty);
  past.length = 0;
});

function circleUntil(end, afterTick) {
  while (state.ticks < end) {
    record();
    tick({ x: Math.cos(state.ticks / 30), y: Math.sin(state.ticks / 30) }, 500);
    afterTick?.();
  }
}

test("a rewound game plays out to the same bytes, however it is displayed", () => {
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
    tick({ x: 0, y: 0 }, size);
    expect(horde.children.length).toBe(size);
  }
});

test.each([0, 1])("a hero who only ever moves %i to the right is overrun", (x) => {
  while (!isOver()) tick({ x, y: 0 }, 1000);
  expect(state.hearts).toBe(0);
});
