import { describe, expect, test } from "vitest";
import { Clip, Prefab, Rig, Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { key, ramp, simpleRig } from "./support.js";

const CLIPS = {
  walk: [ramp(1, "x", 0, 10)],
  run: [ramp(1, "x", 100, 120, 0.5)],
  a: [key(1, "x", 100)],
  b: [key(1, "x", 200), key(2, "x", 27)],
  c: [key(1, "x", 400)],
  d: [key(1, "x", 800)],
};

function one(options, scene) {
  const made = simpleRig(CLIPS, options, scene);
  const list = made.rig.spawn(1);
  return { ...made, list, node: list[0], at: (part) => made.x(list[0], part) };
}

describe("play", () => {
  test("starts at 0, at a time, or backwards at the end", () => {
    const { rig, x } = simpleRig(CLIPS);
    const list = rig.spawn(4);
    expect(rig.stateOf(list[0])).toBe(null);
    rig.play(list.subarray(0, 2), "walk", { speed: [2, -1], loop: false });
    rig.play([list[2], -1, list[3]], "walk", { time: [2.25, NaN, -0.25], weight: 0.5 });
    expect(Array.from(list, (node) => rig.stateOf(node).time)).toEqual([0, 1, 0.25, 0.75]);
    rig.advance(0.25);
    expectClose(
      Array.from(list, (node) => x(node)),
      [5, 7.5, 2.5, 0],
    );
    expect(rig.stateOf(list[1])).toEqual({
      clip: "walk",
      time: 0.75,
      speed: -1,
      loop: false,
      weight: 1,
    });
  });

  test("carries on with the options that are given, until the clip has ended or is fading out", () => {
    const { rig, list, node } = one();
    rig.play(list, "walk", { speed: 2, weight: 0.5, loop: false });
    rig.advance(0.25);
    rig.play(list, "walk", { fade: 1, speed: 1 });
    expect(rig.stateOf(node)).toEqual({
      clip: "walk",
      time: 0.5,
      speed: 1,
      loop: false,
      weight: 0.5,
    });
    rig.advance(3);
    expect(rig.stateOf(node).time).toBe(1);
    rig.play(list, "walk");
    expect(rig.stateOf(node)).toEqual({ clip: "walk", time: 0, speed: 1, loop: true, weight: 1 });
    rig.advance(0.5);
    rig.stop(list, { fade: 1 });
    expect(rig.stateOf(node)).toBe(null);
    rig.play(list, "walk");
    expect(rig.stateOf(node).time).toBe(0);
  });

  test("keeps time after ten hours", () => {
    const { rig, list, node } = one();
    rig.play(list, "walk");
    for (let tick = 0; tick < 108_001; tick++) rig.advance(1 / 3);
    expectClose([rig.stateOf(node).time], [1 / 3], 1e-9);
  });

  test("a new node in a used slot is at rest", () => {
    const { scene, rig, list, node, at } = one({ layers: { over: {} } });
    rig.play(list, "a");
    rig.play(list, "b", { layer: "over", fade: 1 });
    scene.despawn(list);
    expect(rig.nodes()).toHaveLength(0);
    expect([...rig.spawn(1), rig.stateOf(node), rig.stateOf(node, "over"), at()]).toEqual([
      node,
      null,
      null,
      0,
    ]);
  });
});

describe("fades", () => {
  test("are linear, whatever the speed, and what a clip lacks goes to rest", () => {
    const { rig, list, at } = one();
    rig.play(list, "b");
    rig.play(list, "walk", { fade: 1, speed: 2 });
    rig.advance(0.25);
    expectClose([at(), at("leg")], [0.75 * 200 + 0.25 * 5, 22]);
    rig.advance(1);
    expectClose([at(), at("leg")], [5, 7]);
  });

  test("that interrupt each other make no jump, and a fourth clip drops the faintest", () => {
    const { rig, list, at } = one();
    rig.play(list, "a");
    rig.play(list, "b", { fade: 1 });
    rig.advance(0.25);
    rig.play(list, "c", { fade: 1 });
    expectClose([at()], [125], 1e-3);
    rig.advance(0.5);
    expectClose([at()], [262.5], 1e-3);
    rig.play(list, "d", { fade: 1 });
    const kept = (0.375 * 100 + 0.5 * 400) / 0.875;
    rig.advance(0.5);
    expectClose([at()], [kept / 2 + 400], 1e-3);
  });

  test("go in from rest and out to it, and only a fade of 0 hurries a stop", () => {
    const { rig, list, at } = one();
    rig.play(list, "a", { fade: 1 });
    rig.advance(0.5);
    rig.stop(list, { fade: 2 });
    rig.advance(0.5);
    rig.stop(list, { fade: 0.1 });
    rig.advance(0.5);
    expectClose([at()], [25], 1e-3);
    rig.stop(list);
    expect(at()).toBe(0);
  });

  test("take the shorter arc, and switch steps at half", () => {
    const step = (value) => ({ ...key(2, "x", value), interpolation: "step" });
    const { rig, x } = simpleRig({
      from: [key(1, "angle", 170), step(20)],
      to: [key(1, "angle", -170), step(100)],
    });
    const list = rig.spawn(1);
    rig.play(list, "from");
    rig.play(list, "to", { fade: 1 });
    rig.advance(0.375);
    expect(x(list[0], "leg")).toBe(20);
    rig.advance(0.125);
    expectClose([x(list[0], "leg"), rig.matrices(list, "arm")[0]], [100, -1]);
  });
});

describe("layers", () => {
  test("move what their clips animate by their weight, in order and within their masks", () => {
    const { rig, list, at } = one({ layers: { all: {}, arms: { mask: ["arm"] } } });
    rig.play(list, "a");
    rig.play(list, "b", { layer: "arms", weight: 0.5 });
    expectClose([at(), at("leg")], [150, 7]);
    rig.play(list, "c", { layer: "all", weight: 0.25 });
    expectClose([at(), at("leg")], [187.5, 7]);
    rig.play(list, "b", { layer: "all", fade: 1 });
    rig.stop(list, { layer: "arms" });
    rig.advance(0.5);
    expectClose([at(), at("leg")], [187.5, 17]);
  });

  test("that are additive add the change since the first frame, and leave looks alone", () => {
    const tracks = [
      ramp(1, "x", 50, 60),
      ramp(1, "tint", 0xffffff, 0),
      { node: 1, property: "visible", times: [0], values: [0] },
    ];
    const { scene, rig, x } = simpleRig(
      { ...CLIPS, flinch: tracks },
      { layers: { flinch: { additive: true } } },
    );
    const list = rig.spawn(1);
    rig.play(list, "a");
    rig.play(list, "flinch", { layer: "flinch", time: 0.5, weight: 0.5 });
    expectClose([x(list[0])], [102.5]);
    expect([...scene.pack({ colors: true }).colors]).toEqual(new Array(8).fill(255));
  });
});

describe("blends", () => {
  function blended() {
    const scene = new Scene();
    const by = scene.column("speed", Float32Array);
    const events = [
      { clip: "walk", name: "step", time: 0.5 },
      { clip: "run", name: "stomp", time: 0.25 },
    ];
    const made = one({ blends: { move: { by, clips: { run: 4, walk: 2 } } }, events }, scene);
    return { ...made, setSpeed: (value) => (by.values[made.node] = value) };
  }

  test("mix the clips on either side at one share, over their mean duration", () => {
    const { rig, list, node, at, setSpeed } = blended();
    rig.play(list, "move");
    setSpeed(3);
    rig.advance(0.375);
    expect(rig.stateOf(node)).toMatchObject({ clip: "move", time: 0.5 });
    expectClose(
      [3, 2.5, -9, 99, NaN].map((speed) => (setSpeed(speed), at())),
      [57.5, 31.25, 5, 110, 5],
    );
  });

  test("fire the events of the clip that was heavier when the cycle began", () => {
    const { rig, list, setSpeed } = blended();
    rig.play(list, "move");
    setSpeed(4);
    const passed = () => (rig.advance(0.3), [rig.fired("step").length, rig.fired("stomp").length]);
    expect([passed(), passed(), passed()]).toEqual([
      [1, 0],
      [0, 0],
      [0, 1],
    ]);
  });
});

describe("events", () => {
  const TIMES = [0, 0.25, 0.625, 1];
  const events = TIMES.map((time) => ({ clip: "walk", name: `at ${time}`, time }));

  test.each(range(0, 12))("are neither doubled nor lost, with seed %i", (seed) => {
    const random = seeded(seed);
    const { rig, list } = one({ events });
    const sixtyFourths = (most) => Math.floor(random() * most) / 64;
    let time = sixtyFourths(64);
    rig.play(list, "walk", { time });
    for (let step = 0; step < 200; step++) {
      const speed = random() < 0.4 ? -1 : 1;
      const seconds = sixtyFourths(random() < 0.1 ? 300 : 20);
      rig.play(list, "walk", { speed });
      rig.advance(seconds);
      const passes = (at) => (((speed * (at - time)) % 1) + 1) % 1 < seconds;
      expect(TIMES.map((at) => rig.fired(`at ${at}`).length)).toEqual(
        TIMES.map((at) => +passes(at)),
      );
      time += speed * seconds;
    }
  });

  test.each([1, -1])(
    "a clip that ends at speed %i passes its last moment, once, and holds its pose",
    (speed) => {
      const { rig, list, at } = one({ events });
      rig.play(list, "walk", { loop: false, speed });
      const passed = () => (
        rig.advance(0.5),
        [...TIMES.filter((at) => rig.fired(`at ${at}`).length), ...rig.ended("walk").map(() => 9)]
      );
      const halves =
        speed > 0
          ? [
              [0, 0.25],
              [0.625, 1, 9],
            ]
          : [
              [0.625, 1],
              [0, 0.25, 9],
            ];
      expect([passed(), passed(), passed()]).toEqual([...halves, []]);
      expect(at()).toBe(5 + 5 * speed);
    },
  );

  test("give live nodes once and ascending, whatever follows, and nothing that is fading out", () => {
    const { scene, rig } = simpleRig(CLIPS, { events, layers: { over: {} } });
    const nodes = [...rig.spawn(3000)];
    rig.play(nodes.slice(1500), "walk");
    rig.play(nodes.slice(0, 2000), "walk", { layer: "over" });
    rig.stop([nodes[0]], { layer: "over", fade: 1 });
    rig.play([nodes[2999]], "a", { fade: 1 });
    rig.advance(0.3);
    rig.stop(nodes);
    scene.despawn([nodes[1]]);
    rig.spawn(1);
    expect([...rig.fired("at 0.25", new Uint32Array(3000))]).toEqual(nodes.slice(2, -1));
  });
});

describe("ticks", () => {
  test("display what they advanced like an interpolated pose, no further back than its start", () => {
    const { scene, rig, x } = simpleRig(CLIPS);
    const [looping, ending, late, fading] = rig.spawn(4);
    rig.play([looping], "walk", { time: 0.75 });
    rig.play([ending], "walk", { time: 0.75, loop: false });
    rig.play([fading], "a");
    scene.beginTick();
    rig.play([fading], "b", { fade: 0.25 });
    rig.advance(0.25);
    rig.play([late], "walk", { time: 0.5 });
    rig.advance(0.25);
    const shown = (fraction) => (
      scene.setTickFraction(fraction),
      [looping, ending, late, fading].map((node) => x(node))
    );
    expectClose(shown(0), [7.5, 7.5, 5, 100]);
    expectClose(shown(0.25), [8.75, 8.75, 5, 150]);
    expectClose(shown(0.75), [1.25, 10, 6.25, 200]);
    expect(rig.stateOf(looping).time).toBe(0.25);
    rig.advance(0.125);
    expectClose([x(looping)], [2.5]);
    scene.beginTick();
    expectClose(shown(0), [3.75, 10, 8.75, 200]);
  });
});

describe("root motion", () => {
  test("moves the node as it is turned and scaled, across loops, and leaves the part in place", () => {
    const { scene, rig, x } = simpleRig({ walk: [ramp(1, "x", 3, 13)] }, { rootMotion: "arm" });
    const [plain, turned, back] = rig.spawn(3);
    scene.node(turned).set({ angle: 90, scaleX: 2 });
    rig.play([plain, turned, back], "walk", { speed: [1, 1, -1] });
    rig.advance(2.25);
    const { x: xs, y: ys } = scene.views;
    expectClose([xs[plain], xs[turned], ys[turned], xs[back], x(plain)], [22.5, 0, 45, -22.5, 3]);
    expectClose([scene.node(plain).getWorldPosition().x], [22.5]);
  });

  test("counts each clip at its mean weight over the step", () => {
    const { scene, rig, list, node } = one({ rootMotion: 1 });
    rig.play(list, "walk");
    rig.play(list, "run", { fade: 0.25 });
    rig.advance(0.5);
    expectClose([scene.views.x[node]], [0.25 * 5 + 0.75 * 20]);
  });

  test("in 3D is measured through the ancestors, and the rise stays in the pose", () => {
    const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
    const prefab = new Prefab([
      {},
      { rotationX: -90, scaleX: 0.5, scaleY: 0.5, scaleZ: 0.5 },
      { parent: 1 },
    ]);
    const clip = new Clip(
      [{ node: 2, property: "position", times: [0, 1], values: [2, 0, 0, 6, -20, 8] }],
      { name: "leap" },
    );
    const rig = new Rig(scene, { name: "fox", prefab, clips: [clip], rootMotion: 2 });
    const list = rig.spawn(1);
    rig.play(list, "leap");
    rig.advance(0.5);
    expectClose(Object.values(scene.node(list[0]).getPosition()), [1, 0, 5]);
    expectClose(rig.matrices(list, 2).subarray(12, 15), [2, 2, 5]);
  });

  test("glides within a tick, and is a shift after it", () => {
    const { scene, rig, list, node } = one({ rootMotion: 1 });
    scene.node(node).interpolated = true;
    rig.play(list, "walk");
    scene.beginTick();
    rig.advance(0.4);
    scene.setTickFraction(0.5);
    rig.advance(0.1);
    expectClose([scene.node(node).getWorldPosition().x, scene.views.x[node]], [3, 5]);
  });
});

describe("a lookAt", () => {
  const angleOf = ([a, b]) => (Math.atan2(b, a) * 180) / Math.PI;

  test("follows a Column of handles, within its limit and by its weight", () => {
    const scene = new Scene();
    const lookAt = scene.column("target", Float64Array);
    const controls = [{ part: "arm", lookAt, maxAngle: 60, weight: 0.5 }];
    const { rig } = simpleRig({ turn: [key(1, "angle", 10)] }, { controls }, scene);
    const list = rig.spawn(4);
    const targets = [
      { x: 5, y: 5 },
      { x: -5, y: -1 },
      { x: 0, y: 9 },
    ].map((props) => scene.createNode(props));
    scene.setEach(list, { columns: { target: [...targets.map(({ handle }) => handle), 0] } });
    targets[2].destroy();
    rig.play(list, "turn");
    expectClose(
      Array.from(list, (node) => angleOf(rig.matrices([node], 1))),
      [27.5, -20, 10, 10],
      1e-3,
    );
  });

  test.each(["euler", "quaternion"])("in %s mode turns at most maxAngle", (rotationMode) => {
    const scene = new Scene({ space: "3d", rotationMode });
    const lookAt = scene.createNode({ x: 10 });
    const rig = new Rig(scene, {
      name: "owl",
      prefab: new Prefab([{}, {}]),
      controls: [{ part: 1, lookAt, maxAngle: 60, weight: 0.5 }],
    });
    expectClose(rig.matrices(rig.spawn(1), 1).subarray(8, 11), [0.5, 0, Math.sqrt(0.75)]);
  });
});

describe("refusals", () => {
  const scene = new Scene();
  const from = scene.column("n", Float32Array);
  const prefab = new Prefab([{ name: "top" }, { name: "arm" }]);
  const clip = (track, name = "walk") => new Clip([track], { name });
  const walk = clip(ramp(1, "x", 0, 1));

  test.each([
    [{ name: "" }, /name/],
    [{ prefab: [{}] }, /a Prefab/],
    [{ speed: 1 }, /an option/],
    [{ clips: [clip(key(1, "x", 0), "")] }, /clip 0 has no name/],
    [{ clips: [walk, walk] }, /named "walk"/],
    [{ clips: [clip(key(0, "x", 0))] }, /"walk" is entry 0/],
    [{ clips: [clip(key(2, "x", 0))] }, /node 2/],
    [{ clips: [clip({ node: 1, column: "gone", times: [0], values: [1] })] }, /no column/],
    [{ blends: { move: { by: from, clips: { trot: 1 } } } }, /"trot"/],
    [{ blends: { walk: { by: from, clips: { walk: 1 } } } }, /named "walk"/],
    [{ blends: { move: { by: from, clips: {} } } }, /at least one/],
    [{ layers: { arms: { mask: ["wing"] } } }, /"wing"/],
    [{ events: [{ clip: "walk", name: "hit", time: 2 }] }, /time/],
    [{ controls: [{ part: "top", property: "angle", from }] }, /entry 0/],
    [{ controls: [{ part: 1, property: "x", from }] }, /needs a range/],
    [{ controls: [{ part: 1, property: "x", from, range: [1, 0] }] }, /least, greatest/],
    [{ controls: [{ part: 1, from, choices: [{ cullRadius: 1 }] }] }, /cullRadius/],
    [{ controls: [{ part: 1, lookAt: from }] }, /Float64Array/],
    [{ rootMotion: "tail" }, /"tail"/],
    [{ prefab: new Prefab(new Array(4097).fill({})) }, /at most 4096/],
    [{ clips: new Array(4096).fill(walk) }, /at most 4095/],
    [{ layers: Object.fromEntries(range(0, 32).map((i) => [i, {}])) }, /at most 31/],
  ])("options %# name their fault", (fault, message) => {
    const make = () => new Rig(scene, { name: "bad", prefab, clips: [walk], ...fault });
    expect(expectRefusal("INVALID_ARGUMENT", make).message).toMatch(message);
  });

  test("a bad call changes nothing", () => {
    const { scene, rig, list, node } = one();
    const other = simpleRig(CLIPS, { name: "other" }, scene).rig.spawn(1)[0];
    const before = scene.snapshot();
    for (const call of [
      () => rig.play([node, other], "walk"),
      () => rig.play([node, 0], "walk"),
      () => rig.play(list, "fly"),
      () => rig.play(list, "walk", { layer: "arms" }),
      () => rig.play([node, node], "walk", { weight: [1, 2] }),
      () => rig.play(list, "walk", { speed: [NaN] }),
      () => rig.play(list, "walk", { fade: -1 }),
      () => rig.advance(-1),
      () => rig.fired("hit"),
      () => rig.matrices(list, "wing"),
      () => rig.stateOf(other),
      () => simpleRig(CLIPS, {}, scene),
      () => Prefab.from(scene.root),
    ])
      expectRefusal("INVALID_ARGUMENT", call);
    expectRefusal("NEEDS_3D", () => rig.palettes(list, {}));
    expect(scene.snapshot()).toEqual(before);
  });
});

test("a rig of a thousand parts and a thousand clips plays each", () => {
  const scene = new Scene();
  const prefab = new Prefab(
    range(0, 1001).map((k) => (k ? { parent: k - 1, x: 1, width: 1, height: 1 } : {})),
  );
  const clips = range(1, 1001).map((k) => new Clip([ramp(k, "y", k, k + 2)], { name: `${k}` }));
  const rig = new Rig(scene, { name: "worm", prefab, clips });
  const list = rig.spawn(5);
  list.forEach((node, i) => rig.play([node], `${200 * (i + 1)}`, { time: 0.5 }));
  expect([...rig.matrices(list, 1000)].filter((_, i) => i % 6 === 5)).toEqual([
    201, 401, 601, 801, 1001,
  ]);
  expect(scene.pack().count).toBe(5000);
});

test("a cullRadius widens a rig's bound, and neither culls the node's ordinary children", () => {
  const { scene, rig } = simpleRig({});
  const [wide, narrow] = [50, 1].map((cullRadius) => rig.spawn(1, { cullRadius })[0]);
  const child = scene.createNode({ parent: narrow, x: 500, width: 1, height: 1 });
  const at = (x) => ({ x, y: 0, width: 1, height: 1 });
  expect([7, 40, 60].map((x) => [...scene.inView(at(x))])).toEqual([[wide, narrow], [wide], []]);
  expect([...scene.pack({ cull: at(500) }).indices]).toEqual([child.index]);
});

test.each([1, 40])(
  "under cocos2d-x a part is found, however the game resizes %i nodes",
  (count) => {
    const scene = new Scene({ convention: "cocos2d-x" });
    const prefab = new Prefab([{}, { width: 2, height: 2, inheritRotation: false }]);
    const rig = new Rig(scene, { name: "bar", prefab });
    rig.spawn(count, { width: 100, anchorX: 5, angle: 180 });
    const [x, y] = scene.pack().matrices.slice(4, 6);
    const cull = { x, y, width: 1, height: 1 };
    expect(scene.pack({ cull }).count).toBe(count);
    expect(scene.inView(cull).length).toBe(count);
    expect(scene.pick({ x: x + 1, y: y + 1 })).not.toBe(null);
  },
);

test("partAt finds nothing of a hidden node", () => {
  const { rig } = simpleRig({});
  const parts = [true, false].map((visible) =>
    rig.partAt(rig.spawn(1, { visible })[0], { x: 7, y: 0 }),
  );
  expect(parts).toEqual([2, -1]);
});

test("a blend that has just started shows its first frame, not its last", () => {
  const scene = new Scene();
  const blends = { move: { by: scene.column("pace", Float32Array), clips: { slow: 0, fast: 1 } } };
  const clips = { slow: [ramp(1, "x", 0, 10, 0.7)], fast: [ramp(1, "x", 0, 10, 1.3)] };
  const { rig, x } = simpleRig(clips, { blends }, scene);
  for (let speed = 0.1; speed < 3; speed += 0.1) {
    const nodes = rig.spawn(1);
    scene.beginTick();
    rig.play(nodes, "move", { speed });
    rig.advance(1 / 60);
    scene.setTickFraction(0);
    expect(x(nodes[0])).toBeCloseTo(0, 4);
  }
});
