// Snapshots that version 0.2.0 wrote. Every later version has to open them.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { riggedScene, sampleRigs } from "../support/sample-scene.js";
import { sectionsOf } from "../support/snapshot-file.js";

describe.each([
  ["2d", {}, { size: 6, x: 4, y: 5 }],
  ["quaternion", { space: "3d", rotationMode: "quaternion" }, { size: 16, x: 12, y: 13 }],
])("a stored file with rigs, %s", (name, options, { size, x, y }) => {
  const bytes = readFileSync(new URL(`../fixtures/snapshot-2-rigs-${name}.bin`, import.meta.url));
  function open() {
    const scene = Scene.fromSnapshot(bytes, options);
    return { scene, ...sampleRigs(scene) };
  }

  test("holds its fades, blends, layers and events", () => {
    const { scene, walkers, bears } = open();
    expect([...walkers.nodes(), ...bears.nodes()]).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    const along = (part, axis) =>
      walkers.matrices(walkers.nodes(), part).filter((_, i) => i % size === axis);
    // Plain, fading, interrupted, stopped, ended, layered and at rest.
    expectClose(along(1, x), [5, 52.5, 8.4375, 3.125, 120, 60, 0]);
    expectClose(along(2, y), [3, 3, 5.5, 3, 3, 7.5, 3]);
    expect([[...walkers.fired("step")], [...walkers.ended("run")]]).toEqual([[1, 6], [5]]);
    expect(walkers.stateOf(6, "arms")).toMatchObject({ clip: "wave", time: 0.5, weight: 0.5 });
    expect(bears.stateOf(8)).toEqual({
      clip: "walk",
      time: 0.25,
      speed: -2,
      loop: true,
      weight: 1,
    });
    expect(scene.node(8).x).toBe(-5);
    scene.setTickFraction(0);
    expectClose(along(1, x).subarray(0, 2), [1.25, 14.21875]);
  });

  test("holds an instance inside a copy, and a plain node's previous pose", () => {
    const { scene } = open();
    expect([...scene.members([12], 2), ...scene.members([13], 1)]).toEqual([14, 14]);
    scene.setTickFraction(0.5);
    expect([scene.node(15).x, scene.node(15).getWorldPosition().x]).toEqual([70, 100]);
  });

  test("plays on as the scene that it was taken from", () => {
    const both = [open(), riggedScene(options)];
    for (let tick = 0; tick < 12; tick++) {
      const [opened, original] = both.map(({ scene, walkers, bears }) => {
        scene.setTickFraction(0.25);
        const { indices, parts, matrices } = scene.pack({ parts: true });
        scene.beginTick();
        for (const rig of [walkers, bears]) rig.advance(0.11);
        return { matrices, lists: [indices, parts, walkers.fired("step"), walkers.ended("run")] };
      });
      expect([opened.lists[0].length, opened.lists]).toEqual([16, original.lists]);
      expectClose(opened.matrices, original.matrices);
    }
  });

  test("is saved again whole, with its Rigs or without", () => {
    const scene = Scene.fromSnapshot(bytes, options);
    expectRefusal("MISSING_RIG", () => scene.pack());
    for (const each of [scene, open().scene]) {
      expect(sectionsOf(each.snapshot())).toEqual(sectionsOf(new Uint8Array(bytes)));
    }
  });
});
