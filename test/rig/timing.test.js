// What is displayed within a tick, and in which step a clip, an event or a fade gets to its time.

import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { key, ramp, simpleRig } from "./support.js";

const CLIPS = {
  walk: [ramp(1, "x", 0, 10)],
  slow: [ramp(1, "x", 0, 10, 4)],
  fast: [ramp(1, "x", 0, 10, 0.5)],
  a: [key(1, "x", 100)],
  b: [key(1, "x", 200)],
  c: [key(1, "x", 400)],
};

function one() {
  const scene = new Scene();
  const by = scene.column("pace", Float32Array);
  const { rig, x } = simpleRig(
    CLIPS,
    { blends: { move: { by, clips: { slow: 0, fast: 1 } } } },
    scene,
  );
  const list = rig.spawn(1);
  const shown = (...fractions) => fractions.map((t) => (scene.setTickFraction(t), x(list[0])));
  return { scene, rig, list, shown, setPace: (value) => (by.values[list[0]] = value) };
}

describe("a tick is displayed as it was advanced", () => {
  test.each([3, 0.5, 0, -1])("after a new speed of %d", (speed) => {
    const { scene, rig, list, shown } = one();
    rig.play(list, "walk", { time: 0.4 });
    scene.beginTick();
    rig.advance(0.2);
    rig.play(list, "walk", { speed });
    expectClose(shown(0, 0.5, 1), [4, 5, 6]);
    scene.beginTick();
    rig.advance(0.1);
    expectClose(shown(0, 0.5, 1), [6, 6 + speed / 2, 6 + speed]);
  });

  test.each([
    [0, [9, 9.5, 0.8]],
    [1.8, [9, 4, 10]],
  ])("after a loop that has wrapped stops looping, for %d s more", (seconds, expected) => {
    const { scene, rig, list, shown } = one();
    rig.play(list, "walk", { time: 0.9 });
    scene.beginTick();
    rig.advance(0.2);
    rig.play(list, "walk", { loop: false });
    rig.advance(seconds);
    expectClose(shown(0, 0.25, 0.9), expected);
  });

  test.each([
    [0, 1, [5, 5.125, 5.25]],
    [1, 0, [5, 6, 7]],
  ])("after a blend's Column goes from %i to %i", (before, after, expected) => {
    const { scene, rig, list, shown, setPace } = one();
    setPace(before);
    rig.play(list, "move", { time: 0.5 });
    scene.beginTick();
    rig.advance(0.1);
    setPace(after);
    expectClose(shown(0, 0.5, 1), expected);
  });

  test.each([
    ["play", (rig, list) => rig.play(list, "c", { fade: 1 }), 400],
    ["stop", (rig, list) => rig.stop(list, { fade: 1 }), 0],
  ])("after a %s that interrupts a fade", (_, interrupt, goal) => {
    const { scene, rig, list, shown } = one();
    rig.play(list, "a");
    rig.play(list, "b", { fade: 1 });
    rig.advance(0.2);
    scene.beginTick();
    rig.advance(0.4);
    interrupt(rig, list);
    rig.advance(0.4);
    const fading = (progress) => 160 + (goal - 160) * progress;
    expectClose(shown(0, 0.25, 0.5, 0.75), [120, 140, 160, fading(0.2)], 1e-3);
    scene.beginTick();
    rig.advance(0.1);
    expectClose(shown(0, 1), [fading(0.4), fading(0.5)], 1e-3);
  });

  test("after a play that follows the end of a fade", () => {
    const { scene, rig, list, shown } = one();
    rig.play(list, "a");
    rig.play(list, "b", { fade: 0.3 });
    scene.beginTick();
    rig.advance(0.3);
    rig.play(list, "c", { fade: 1 });
    expectClose(shown(0, 0.5, 1), [100, 150, 200], 1e-3);
  });

  test("and a fade that starts after its fraction was set shows at once", () => {
    const { scene, rig, list, shown } = one();
    rig.play(list, "a");
    scene.beginTick();
    rig.advance(0.1);
    scene.setTickFraction(0);
    rig.play(list, "b", { fade: 1 });
    rig.advance(0.3);
    expectClose(shown(0), [130], 1e-3);
    scene.restore(scene.snapshot());
    expectClose(shown(0), [130], 1e-3);
  });

  test("so a flipbook shows at fraction 0 the frame that the last tick ended on", () => {
    const frames = range(0, 30);
    const times = frames.map((frame) => frame / 30);
    const track = { node: 1, property: "x", times, values: frames, interpolation: "step" };
    const { scene, rig, x } = simpleRig({ flip: [track] });
    const [node] = rig.spawn(1);
    rig.play([node], "flip", { loop: false });
    const shown = () => (scene.beginTick(), rig.advance(1 / 30), scene.setTickFraction(0), x(node));
    expect(frames.map(shown)).toEqual(frames);
  });

  test.each([...range(0, 12), 31, 117, 142, 417])(
    "so no tick starts with a jump, with seed %i",
    (seed) => {
      const random = seeded(seed);
      const pick = (...items) => items[Math.floor(random() * items.length)];
      const scene = new Scene();
      const clip = (end) =>
        ["x", "y"].map((input) => ramp(1, input, 40 * random(), 40 * random(), end));
      const by = scene.column("pace", Float32Array);
      const blends = { move: { by, clips: { a: 0, b: 1 } } };
      const layers = { over: {}, more: { additive: true } };
      const { rig } = simpleRig(
        { a: clip(0.7), b: clip(1.3), c: clip(0.2) },
        { blends, layers },
        scene,
      );
      const list = rig.spawn(1);
      const poseAt = (fraction) => (scene.setTickFraction(fraction), rig.matrices(list, 1));
      /** For each layer, the tick in which each of its clips was played. */
      const starts = new Map([undefined, "over", "more"].map((layer) => [layer, []]));
      for (let tick = 0; tick < 60; tick++) {
        by.values[list[0]] = random();
        const before = poseAt(1);
        scene.beginTick();
        for (let call = 0; call < 4; call++) {
          const layer = pick(...starts.keys());
          const fade = pick(0.05, 0.15);
          const now = rig.stateOf(list[0], layer);
          const options = {
            layer,
            fade,
            speed: pick(1, -1, 2.5, 0),
            loop: pick(true, false),
            weight: layer ? 0.5 : 1,
          };
          // A fourth clip drops one, which is a jump.
          const hasRoom = starts.get(layer).filter((start) => start > tick - 4).length < 2;
          const action = pick("advance", "play", "change", "stop");
          if (action === "advance") rig.advance(0.1 * random());
          else if (!hasRoom) continue;
          else if (action === "stop") rig.stop(list, { layer, fade });
          else if (action === "change" && now) rig.play(list, now.clip, options);
          else rig.play(list, pick("a", "b", "c", "move"), options);
          if (action !== "advance") starts.get(layer).push(tick);
        }
        rig.advance(0.1);
        expectClose(poseAt(0), before, 1e-3);
      }
    },
  );
});

describe("a time that is a whole number of steps is reached by that step", () => {
  const CASES = [
    [1, 1 / 30, 1],
    [0.5, 1 / 60, 1],
    [1, 0.1, 1],
    [2, 1 / 60, 1],
    [0.6, 0.1, 1],
    [Math.fround(0.6), 1 / 30, 1],
    [1.4, 0.1, 0.7],
    [2.4, 0.1, 1.2],
  ].flatMap(([duration, step, speed]) => [1, -1].map((sign) => [duration, step, sign * speed]));
  const countOf = (duration, step, speed) => Math.round(duration / step / Math.abs(speed));

  test.each(CASES)(
    "for a clip of %d s, in steps of %d at a speed of %d",
    (duration, step, speed) => {
      const { rig } = simpleRig({ clip: [ramp(1, "x", 0, 10, duration)] });
      const list = rig.spawn(1);
      rig.play(list, "clip", { loop: false, speed });
      const count = countOf(duration, step, speed);
      const ends = () => (rig.advance(step), rig.ended("clip").length > 0);
      expect(range(1, count + 1).filter(ends)).toEqual([count]);
      expect(rig.stateOf(list[0]).time).toBe(speed > 0 ? duration : 0);
    },
  );

  test.each(CASES)(
    "for events in %d s, in steps of %d at a speed of %d",
    (duration, step, speed) => {
      const count = countOf(duration, step, speed);
      const events = range(0, count).map((k) => ({
        clip: "clip",
        name: `${k}`,
        time: (duration * k) / count,
      }));
      const { rig } = simpleRig({ clip: [ramp(1, "x", 0, 10, duration)] }, { events });
      rig.play(rig.spawn(1), "clip", { speed });
      // What float32 does to a speed or a duration adds up over the laps.
      const isExact = Math.abs(speed) === 1 && duration !== Math.fround(0.6);
      for (let k = 0; k < (isExact ? 4 * count : count - 1); k++) {
        rig.advance(step);
        const place = (speed > 0 ? k : 4 * count - k) % count;
        expect(events.filter(({ name }) => rig.fired(name).length > 0)).toEqual([events[place]]);
      }
    },
  );

  test.each([
    [0.2, 0.1],
    [0.6, 1 / 30],
    [1, 0.1],
    [0.1, 1 / 60],
  ])("for a fade of %d s in steps of %d, and its half", (fade, step) => {
    const flag = (value) => ({ ...key(2, "x", value), interpolation: "step" });
    const { rig, x } = simpleRig({ from: [key(1, "x", 1e6), flag(1)], to: [flag(2)] });
    const [node] = rig.spawn(1);
    rig.play([node], "from");
    rig.play([node], "to", { fade });
    const count = Math.round(fade / step);
    const seen = range(0, count).map(() => (rig.advance(step), x(node, "leg")));
    expect([seen.indexOf(2) + 1, x(node)]).toEqual([count / 2, 0]);
  });
});

test("a fade of ten hours moves on in small steps", () => {
  const { rig, list, shown } = one();
  rig.play(list, "a", { fade: 36_000 });
  rig.advance(18_000);
  for (let step = 0; step < 20_000; step++) rig.advance(0.0009);
  expectClose(shown(1), [50.05], 1e-4);
});
