// Rigs on worldmatrix/core.wasm, which has all the modules in one.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Clip, Prefab, Rig, Scene } from "worldmatrix";
import { PINNED_TROOP_HASH, playTroops, TROOPS } from "../engines/troop.js";
import { ramp, simpleRig } from "../rig/support.js";
import { expectRefusal } from "../support/expect.js";

const wasm = new WebAssembly.Module(readFileSync("dist/core.wasm"));
const WALK = { walk: [ramp(1, "x", 0, 10)] };

function onHost(animationBytes) {
  const instantiate = (imports) => WebAssembly.instantiate(wasm, imports);
  const host = { Memory: WebAssembly.Memory, instantiate, animationBytes };
  return Scene.create({ capacity: 100, host });
}

test("scenes that are given the module have the pinned hash of rigs", () => {
  const scenes = TROOPS.map((options) => new Scene({ ...options, wasm }));
  expect(playTroops(scenes)).toBe(PINNED_TROOP_HASH);
});

test("a host with no room for animation refuses a large Rig, and the scene goes on", async () => {
  const scene = await onHost(0);
  scene.createNode({ width: 1, height: 1 });
  const prefab = new Prefab(Array(2000).fill({ width: 1, height: 1 }));
  const { message } = expectRefusal("CAPACITY", () => new Rig(scene, { name: "large", prefab }));
  expect(message).toMatch(/MiB more of animationBytes/);
  expect(scene.pack().count).toBe(1);
});

test("a result that does not fit on a host is refused, and the rig goes on", async () => {
  const { scene, rig, x } = simpleRig(WALK, {}, await onHost(2 ** 20));
  const [node] = rig.spawn(1);
  rig.play([node], "walk", { time: 0.25 });
  for (const count of [2 ** 15, 2 ** 19])
    expectRefusal("CAPACITY", () => rig.matrices(new Uint32Array(count).fill(node), "arm"));
  rig.advance(0.25);
  expect([x(node), scene.pack().count]).toEqual([5, 2]);
});

test("rigs that are disposed of give a host's room back", async () => {
  const scene = await onHost(2 ** 20);
  for (let i = 0; i < 200; i++) {
    const { rig } = simpleRig(WALK, { name: `${i}` }, scene);
    rig.play(rig.spawn(2), "walk");
    rig.advance(0.5);
    expect(scene.pack().count).toBe(4);
    scene.despawn(rig.nodes());
    rig.dispose();
  }
});

test.each([2 ** 20, 2 ** 23])(
  "clips that are made and dropped do not fill a host's %i bytes",
  async (bytes) => {
    const scene = await onHost(bytes);
    const { index } = scene.createNode();
    const times = Array.from({ length: 2000 }, (_, key) => key);
    // Each takes about 170 KB.
    const clipOf = (value) =>
      new Clip([{ node: 0, property: "x", times, values: times.map((time) => value + time) }]);
    const applied = (clip) => (clip.apply(scene, [index], 7), scene.views.x[index]);
    const [idle, busy] = [clipOf(-100), clipOf(-200)];
    expect(applied(idle)).toBe(-93);
    for (let value = 0; value < 80; value++)
      expect([applied(clipOf(value)), applied(busy)]).toEqual([value + 7, -193]);
    expect(applied(idle)).toBe(-93);
  },
);

test.each([3, 4, 5, 6])("%i clips that were applied give way to a Rig on a host", async (count) => {
  const scene = await onHost(2 ** 20);
  const { index } = scene.createNode();
  const times = Array.from({ length: 2000 }, (_, key) => key);
  const track = (node) => ({ node, property: "x", times, values: times });
  const clips = Array.from({ length: count }, () => new Clip([track(0)]));
  for (const clip of clips) clip.apply(scene, [index], 7);
  const { rig, x } = simpleRig({ a: [track(1)], b: [track(1)] }, {}, scene);
  const [node] = rig.spawn(1);
  rig.play([node], "b", { time: 5 });
  clips[0].apply(scene, [index], 9);
  expect([x(node), scene.views.x[index]]).toEqual([5, 9]);
});
