import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { edited } from "../support/snapshot-file.js";
import { key, ramp, simpleRig } from "./support.js";

const CLIPS = {
  walk: [ramp(1, "x", 0, 10)],
  run: [ramp(1, "x", 100, 120, 0.5), ramp(2, "angle", 0, 90)],
  wave: [key(2, "y", 5)],
};
const EVERYWHERE = { x: -1e4, y: -1e4, width: 2e4, height: 2e4 };

function rigOn(scene, clips = CLIPS, name = "simple") {
  const by = scene.column("speed", Float32Array);
  const blends = clips.run ? { move: { by, clips: { walk: 0, run: 1 } } } : {};
  const events = [{ clip: "walk", name: "step", time: 0.25 }];
  return simpleRig(
    clips,
    { name, blends, events, layers: { over: {}, more: { additive: true } }, rootMotion: 1 },
    scene,
  ).rig;
}

/** One tick of a game that depends on nothing but its number and the scene. */
function tick(scene, rig, number) {
  const random = seeded(number);
  const pick = (items) => items[Math.floor(random() * items.length)];
  scene.beginTick();
  scene.despawn(rig.ended("run"));
  rig.stop(rig.fired("step"), { layer: "over", fade: 0.4 });
  rig.spawn(2, { y: number, interpolated: true, columns: { speed: random() } });
  for (const node of rig.nodes().filter(() => random() < 0.5)) {
    const options = {
      layer: pick([undefined, "over", "more"]),
      fade: pick([0, 0.3, 0.7]),
      loop: random() < 0.7,
      speed: pick([1, 1.5, -1]),
    };
    rig.play([node], pick(["walk", "run", "wave", "move"]), options);
  }
  rig.advance(0.1);
}

function played(ticks) {
  const scene = new Scene();
  const rig = rigOn(scene);
  for (const number of range(0, ticks)) tick(scene, rig, number);
  return { scene, rig };
}

const picture = (scene) => (scene.setTickFraction(0.3), scene.pack().matrices);

test("a rollback replays to the same bits, wherever the camera is", () => {
  const { scene, rig } = played(20);
  const [saved, before] = [scene.snapshot(), picture(scene)];
  for (const number of range(20, 40)) tick(scene, rig, number);
  const [end, after] = [scene.snapshot(), picture(scene)];
  scene.restore(saved);
  expectSameBytes(scene.snapshot(), saved);
  expectSameBytes(picture(scene), before);
  for (const number of range(20, 40)) {
    tick(scene, rig, number);
    scene.setTickFraction(0.5);
    scene.pack({ cull: { x: 0, y: number, width: 9, height: 9 } });
  }
  expectSameBytes(scene.snapshot(), end);
  expectSameBytes(picture(scene), after);
});

test("a save opens after its clips were reordered", () => {
  const { scene, rig } = played(20);
  const opened = Scene.fromSnapshot(scene.snapshot());
  const reordered = rigOn(opened, Object.fromEntries(Object.entries(CLIPS).reverse()));
  for (const number of range(20, 30)) {
    expectSameBytes(picture(opened), picture(scene));
    tick(scene, rig, number);
    tick(opened, reordered, number);
  }
});

test("a clip that the new Rig lacks leaves its layer at rest", () => {
  const scene = new Scene();
  const rig = rigOn(scene);
  const [node] = rig.spawn(1);
  rig.play([node], "walk");
  rig.play([node], "run", { fade: 1 });
  rig.play([node], "wave", { layer: "over" });
  rig.advance(0.5);
  rig.dispose();
  expectRefusal("DISPOSED", () => rig.advance(1));
  const fewer = rigOn(scene, { walk: CLIPS.walk, wave: CLIPS.wave });
  expect([fewer.stateOf(node), fewer.stateOf(node, "over").clip]).toEqual([null, "wave"]);
});

test("a clone keeps its rig and what it plays, also within a larger tree", () => {
  const { scene, rig } = played(12);
  const group = scene.createNode();
  const before = [...rig.nodes()];
  scene.setEach(before, { parent: group });
  const fired = rig.fired("step");
  const copy = group.clone();
  expect(rig.fired("step")).toEqual(fired);
  rig.advance(0.2);
  expect(rig.nodes()).toHaveLength(2 * before.length);
  expectSameBytes(scene.pack({ under: copy }).matrices, scene.pack({ under: group }).matrices);
});

describe("a scene that lacks a rig", () => {
  test("saves its state again, through clones and deaths", () => {
    const { scene, rig } = played(15);
    const bare = Scene.fromSnapshot(scene.snapshot());
    expectSameBytes(bare.snapshot(), scene.snapshot());
    const [first, second] = rig.nodes();
    for (const each of [scene, bare]) {
      each.despawn([second]);
      each.node(first).clone();
    }
    expectSameBytes(bare.snapshot(), scene.snapshot());
  });

  test("refuses a draw or query whose scope holds such a visible node, in view or not", () => {
    const { scene, rig } = played(1);
    const [nodes, layer] = [rig.nodes(), scene.createNode()];
    rig.dispose();
    const far = { x: 1e6, y: 0, width: 1, height: 1 };
    const calls = [
      () => scene.pack({ cull: far }),
      () => scene.pick(far),
      () => scene.queryRect(far),
      () => scene.inView(far),
      () => scene.root.getSubtreeBounds(),
    ];
    for (const call of calls)
      expect(expectRefusal("MISSING_RIG", call).message).toMatch(/"simple"/);
    expect(scene.pack({ under: layer }).count).toBe(0);
    scene.setEach(nodes, { visible: false });
    for (const call of calls) call();
    scene.setEach(nodes, { visible: true });
    rigOn(scene);
    expect(scene.queryRect(EVERYWHERE)).toEqual(nodes);
  });
});

test("a restore takes the rig off nodes that had none, and gives nodes to the rig of their name", () => {
  const scene = new Scene();
  const [a, b] = [rigOn(scene, CLIPS, "a"), rigOn(scene, CLIPS, "b")];
  const [plain, first] = [scene.spawn(1), a.spawn(1)];
  const saved = scene.snapshot();
  scene.despawn([...plain, ...first]);
  b.spawn(2);
  scene.restore(saved);
  expect([a.nodes(), b.nodes().length, scene.pack().count]).toEqual([first, 0, 2]);
});

test.each([
  ["rig.0.nodes", 0, 0],
  ["rig.0.nodes", 1, 9999],
  ["rig.0.log", 0, 0],
  ["rig.0.log", 1, 7],
  ["rigs", 0, 0x7b],
  ...range(0, 13).map((place) => ["rig.0.plays", place, NaN]),
  ...[0, 1, 2, 3, 4, 5, 8, 10].map((place) => ["rig.0.plays", place, 9999]),
])("%s with entry %i as %d is damaged", (name, place, value) => {
  const { scene, rig } = played(15);
  rig.play(rig.nodes(), "walk");
  rig.advance(1);
  const good = scene.snapshot();
  expectRefusal("BAD_SNAPSHOT", () =>
    scene.restore(edited(good, (sections) => (sections[name][place] = value))),
  );
  expectSameBytes(scene.snapshot(), good);
});

test("rigs go on while the scene and their memory grow, and results are the caller's", () => {
  const { scene, rig } = played(5);
  const [packed, lent] = [scene.pack(), scene.pack({ reuse: true })];
  const copy = packed.matrices.slice();
  const layer = scene.createNode();
  rig.play(rig.spawn(60_000, { parent: layer }), "run", { fade: 1 });
  expect(scene.pack({ under: layer }).count).toBe(120_000);
  layer.destroy();
  for (const { matrices } of [packed, lent, scene.pack()]) expectSameBytes(matrices, copy);
});
