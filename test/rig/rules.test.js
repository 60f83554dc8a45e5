// The rules of docs/rigs.md where features meet.

import { describe, expect, test } from "vitest";
import { Clip, Prefab, Rig, Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { key, ramp, simpleRig } from "./support.js";

const VIEW = { x: -500, y: -500, width: 1000, height: 1000 };

function blended(options = {}) {
  const scene = new Scene();
  const by = scene.column("pace", Float64Array);
  const clips = {
    walk: [ramp(1, "x", 0, 10)],
    run: [ramp(1, "x", 0, 30, 0.5)],
    sit: [key(1, "x", 100)],
  };
  const blends = { move: { by, clips: { walk: 0, run: 1 } } };
  const made = simpleRig(clips, { blends, ...options }, scene);
  const [node] = made.rig.spawn(1, { columns: { pace: 0.5 } });
  return { ...made, by, node };
}

describe("a blend", () => {
  test("fades on a weighted layer, and is displayed within its tick", () => {
    const { scene, rig, x, node } = blended({ layers: { over: {} } });
    rig.play([node], "sit");
    scene.beginTick();
    rig.play([node], "move", { layer: "over", fade: 0.6, weight: 0.5 });
    rig.advance(0.3);
    const at = (seconds) => 100 + 0.5 * (seconds / 0.6) * ((20 * seconds) / 0.75 - 100);
    for (const fraction of [0, 0.5, 1]) {
      scene.setTickFraction(fraction);
      expect(x(node)).toBeCloseTo(at(0.3 * fraction), 3);
    }
  });

  test("adds each clip's change on an additive layer", () => {
    const { rig, x, node } = blended({ layers: { more: { additive: true } } });
    rig.play([node], "sit");
    rig.play([node], "move", { layer: "more", time: 0.5, weight: 0.5 });
    expect(x(node)).toBeCloseTo(105, 4);
  });

  test.each([NaN, -Infinity, Infinity, 1e300])("plays an outer clip at a value of %d", (value) => {
    const { rig, x, node, by } = blended();
    by.values[node] = value;
    rig.play([node], "move");
    rig.advance(0.25);
    expect(x(node)).toBeCloseTo(value > 0 ? 15 : 2.5, 4);
  });

  test("that does not loop ends once, under its own name", () => {
    const { rig, x, node } = blended({ events: [{ clip: "walk", name: "last", time: 1 }] });
    rig.play([node], "move", { loop: false });
    const seen = [0.5, 0.5, 0.5].map((seconds) => {
      rig.advance(seconds);
      return [rig.ended("move"), rig.ended("walk"), rig.fired("last")].map((list) => list.length);
    });
    expect(seen.join(" ")).toBe("0,0,0 1,0,1 0,0,0");
    expect([x(node), rig.stateOf(node).time]).toEqual([20, 1]);
  });

  test.each([1, -1])("travels by its clips' mean, at a speed of %i", (speed) => {
    const { scene, rig, x, node } = blended({ rootMotion: "arm" });
    rig.play([node], "move", { speed });
    for (const seconds of [0.1, 1.9, 0.25]) rig.advance(seconds);
    expectClose([scene.node(node).x, x(node)], [60 * speed, 0], 1e-3);
  });
});

describe("events", () => {
  const marked = (tracks, times) => {
    const events = times.map((time, i) => ({ clip: "clip", name: `${i}`, time }));
    const { rig, scene } = simpleRig({ clip: tracks }, { events, layers: { over: {} } });
    const nodes = rig.spawn(1);
    const passed = (seconds) => {
      rig.advance(seconds);
      const lists = [...events.map(({ name }) => rig.fired(name)), rig.ended("clip")];
      return lists.map(({ length }) => length).join("");
    };
    return { scene, rig, nodes, passed };
  };

  test.each([
    [{}, "110 000 110 000"],
    [{ speed: -1 }, "110 000 110 000"],
    [{ loop: false }, "100 011 000 000"],
    [{ loop: false, speed: -1 }, "010 101 000 000"],
    [{ loop: false, time: 1 }, "011 000 000 000"],
    [{ time: 1 }, "110 000 110 000"],
    [{ speed: 0 }, "000 000 000 000"],
    [{ layer: "over", weight: 0, fade: 9 }, "110 000 110 000"],
  ])("at the first and the last moment, with %o", (options, expected) => {
    const { rig, nodes, passed } = marked([ramp(1, "x", 0, 1)], [0, 1]);
    rig.play(nodes, "clip", options);
    expect([0.5, 0.5, 0.5, 0.5].map(passed).join(" ")).toBe(expected);
  });

  test("a step of no time passes nothing, and clears the last one's", () => {
    const { rig, nodes, passed } = marked([ramp(1, "x", 0, 1)], [0]);
    rig.play(nodes, "clip");
    expect([0, 0.5, 0].map(passed).join(" ")).toBe("00 10 00");
  });

  test.each([1, -1])("a clip of no length ends in its first step, at a speed of %i", (speed) => {
    const { rig, nodes, passed } = marked([key(1, "x", 3)], [0]);
    rig.play(nodes, "clip", { loop: false, speed });
    expect([0.1, 0.1].map(passed).join(" ")).toBe("11 00");
  });

  test("a loop that is told to stop looping passes its end once", () => {
    const { rig, nodes, passed } = marked([ramp(1, "x", 0, 1)], [0.25]);
    rig.play(nodes, "clip");
    passed(1.5);
    rig.play(nodes, "clip", { loop: false });
    expect([0.25, 0.5, 1].map(passed).join(" ")).toBe("00 01 00");
  });

  test("a node that takes a dead one's slot has passed nothing", () => {
    const { scene, rig, nodes, passed } = marked([ramp(1, "x", 0, 1)], [0]);
    rig.play(nodes, "clip");
    expect(passed(0.1)).toBe("10");
    scene.despawn(nodes);
    expect(rig.spawn(1)).toEqual(nodes);
    expect(rig.fired("0")).toHaveLength(0);
  });

  test("a clone has passed nothing yet", () => {
    const { scene, rig, nodes, passed } = marked([ramp(1, "x", 0, 1)], [0]);
    rig.play(nodes, "clip");
    passed(0.1);
    scene.node(nodes[0]).clone();
    expect(rig.fired("0")).toEqual(nodes);
  });
});

describe("root motion", () => {
  const walking = () => {
    const options = { rootMotion: "arm", layers: { over: {}, more: { additive: true } } };
    const made = simpleRig({ walk: [ramp(1, "x", 4, 14)] }, options);
    return { ...made, node: made.scene.node(made.rig.spawn(1)[0]) };
  };

  test.each([
    [{ speed: -1 }, -25],
    [{ speed: -1, loop: false }, -10],
    [{ loop: false, time: 0.5 }, 5],
    [{ weight: 0.5 }, 12.5],
  ])("with %o moves the node by %d", (options, way) => {
    const { rig, node } = walking();
    rig.play([node.index], "walk", options);
    for (const seconds of [0.25, 2, 0.25]) rig.advance(seconds);
    expect(node.x).toBeCloseTo(way, 4);
  });

  test.each([
    ["over", 9],
    ["more", 5],
  ])("leaves the travel of the layer %s in the pose", (layer, expected) => {
    const { rig, node, x } = walking();
    rig.play([node.index], "walk", { layer });
    rig.advance(0.5);
    expect([node.x, x(node.index)]).toEqual([0, expected]);
  });

  test("moves hidden and detached nodes, and their children with them", () => {
    const { scene, rig, node } = walking();
    const child = scene.createNode({ parent: node });
    node.visible = false;
    node.parent = null;
    rig.play([node.index], "walk");
    scene.update();
    rig.advance(0.5);
    expect([node.x, child.getWorldPosition().x]).toEqual([5, 5]);
  });

  test("never leaves a position that is not finite", () => {
    const { scene, rig, node } = walking();
    rig.play([node.index], "walk", { speed: 3e38 });
    for (let i = 0; i < 3; i++) rig.advance(1e30);
    expect(Number.isFinite(node.x)).toBe(true);
    expect(Scene.fromSnapshot(scene.snapshot()).validate()).toEqual([]);
  });
});

describe("controls", () => {
  function controlled(control, type = Float32Array, scene = new Scene()) {
    const from = scene.column("value", type);
    const made = simpleRig(
      { pose: [key(1, "x", 3), key(1, "tint", 0x102030)] },
      { controls: [{ part: "arm", from, ...control }] },
      scene,
    );
    const [node] = made.rig.spawn(1);
    made.rig.play([node], "pose");
    return { ...made, node, set: (value) => (from.values[node] = value) };
  }

  test("a choice gives a Float64Array Column its exact value, and a quaternion", () => {
    const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
    const item = scene.column("item", Float64Array);
    const quaternion = { x: 0, y: 0, z: 3, w: 0 };
    const choices = [{ columns: { item: 2 ** 52 + 1 } }, { quaternion }, { scaleX: 2 }];
    const { rig, node, set } = controlled({ choices }, Float64Array, scene);
    item.values[node] = 0.1;
    const look = (value) => {
      set(value);
      const axis = rig.matrices([node], "arm").subarray(0, 2);
      return [scene.pack({ columns: [item] }).columns[0][0], ...axis.map((x) => Math.round(x) + 0)];
    };
    expect([0, 1, 2].map(look)).toEqual([
      [2 ** 52 + 1, 1, 0],
      [0.1, -1, 0],
      [0.1, 2, 0],
    ]);
    for (const none of [-1, 3, 0.5, NaN, 2 ** 32])
      expect([none, ...look(none)]).toEqual([none, 0.1, 1, 0]);
  });

  test.each([Uint32Array, Float64Array])("a tint comes from a %o", (type) => {
    const { scene, set } = controlled({ property: "tint" }, type);
    for (const [tint, levels] of [
      [0xfffffe, [255, 255, 254]],
      [0x800001, [128, 0, 1]],
      [0x7fffffff, [255, 255, 255]],
    ]) {
      set(tint);
      expect([...scene.pack({ colors: true }).colors.subarray(0, 3)]).toEqual(levels);
    }
  });

  test("NaN sets nothing, and the infinities are clamped", () => {
    const { node, x, set } = controlled({ property: "x", range: [-5, 8] });
    expect([NaN, Infinity, -Infinity].map((value) => (set(value), x(node)))).toEqual([3, 8, -5]);
  });

  test("an alpha stays from 0 to 1", () => {
    const { scene, set } = controlled({ property: "alpha" });
    const alphas = [7, 0.5, -3].map(
      (value) => (set(value), scene.pack({ colors: true }).colors[3]),
    );
    expect(alphas).toEqual([255, 128, 0]);
  });

  test.each([1e30, Infinity])("an angle of %d gives a rotation", (value) => {
    const { rig, node, set } = controlled({ property: "angle" });
    set(value);
    expect(Math.hypot(...rig.matrices([node], "arm").subarray(0, 2))).toBeCloseTo(1, 4);
  });

  test("visible and z order follow a Column", () => {
    for (const [property, value, parts] of [
      ["visible", 0, [2]],
      ["visible", 2, [1, 2]],
      ["zIndex", 1, [2, 1]],
      ["zIndex", 2 ** 31 - 1, [2, 1]],
      ["globalZIndex", 1, [2, 1]],
    ]) {
      const { scene, set } = controlled({ property }, Int32Array);
      set(value);
      expect([property, ...scene.pack({ parts: true }).parts]).toEqual([property, ...parts]);
    }
  });
});

describe("among other nodes", () => {
  const drawn = (scene, options) => {
    const { indices, parts } = scene.pack({ parts: true, ...options });
    return Array.from(indices, (node, i) => `${node}.${parts[i]}`).join(" ");
  };

  test.each([{}, { cull: VIEW }])(
    "parts are drawn where the node's quad would be: %o",
    (options) => {
      const { scene, rig } = simpleRig({}, {}, new Scene({ convention: "cocos2d-x" }));
      const other = simpleRig({}, { name: "other" }, scene).rig;
      const parent = scene.createNode({ childOrder: "y-ascending" });
      const [a] = rig.spawn(1, { parent, y: 30, width: 1, height: 1 });
      const sprite = scene.createNode({ parent, y: 20, width: 1, height: 1 }).index;
      const [b] = other.spawn(1, { parent, y: 10 });
      const [over, under] = [0, -1].map(
        (zIndex) => scene.createNode({ parent: scene.node(b), zIndex, width: 1, height: 1 }).index,
      );
      const [rider] = rig.spawn(1, { parent: scene.node(a) });
      const ofB = `${under}.0 ${b}.1 ${b}.2 ${over}.0`;
      const ofA = `${a}.0 ${a}.1 ${a}.2 ${rider}.1 ${rider}.2`;
      expect(drawn(scene, options)).toBe(`${ofB} ${sprite}.0 ${ofA}`);
      scene.node(b).globalZIndex = 1;
      expect(drawn(scene, options)).toBe(`${under}.0 ${over}.0 ${sprite}.0 ${ofA} ${b}.1 ${b}.2`);
      scene.node(b).visible = false;
      expect(drawn(scene, options)).toBe(`${sprite}.0 ${ofA}`);
      scene.node(a).parent = null;
      expect(drawn(scene, options)).toBe(`${sprite}.0`);
    },
  );

  test("a hidden or detached node is not found, but still has matrices", () => {
    for (const props of [{ visible: false }, { parent: null }]) {
      const { scene, rig } = simpleRig({});
      const nodes = rig.spawn(1, { x: 10, ...props });
      const point = { x: 17, y: 0 };
      expect([scene.pick(point), ...scene.queryRect(VIEW), ...scene.inView(VIEW)]).toEqual([null]);
      expect(rig.matrices(nodes, "leg")[4]).toBe(17);
    }
  });

  test("partAt finds nothing of a hidden node", () => {
    const { rig } = simpleRig({});
    expect(rig.partAt(rig.spawn(1, { visible: false })[0], { x: 7, y: 0 })).toBe(-1);
  });

  test.each([{}, { space: "3d" }])("a scale of 0 draws what an instance does, in %o", (kind) => {
    const entries = [
      { scaleX: 0, scaleY: 0, x: 40 },
      { width: 2, height: 2, x: 5 },
      { width: 30, height: 30, inheritScale: false },
      { width: 4, height: 4, inheritRotation: false },
    ];
    const [scene, twin] = [new Scene(kind), new Scene(kind)];
    new Rig(scene, { name: "flat", prefab: new Prefab(entries) }).spawn(1);
    twin.instantiate(new Prefab(entries), 1);
    for (const options of [{}, { cull: { x: 50, y: 0, width: 1, height: 1 } }])
      expectClose(scene.pack(options).matrices, twin.pack(options).matrices, 1e-4);
    for (const x of [40, 50]) expect(!scene.pick({ x, y: 0 })).toBe(!twin.pick({ x, y: 0 }));
  });

  test("a node's own size, anchor, tint and alpha reach its parts as an instance's do", () => {
    for (const convention of ["cocos2d-x", "creator"]) {
      const prefab = new Prefab([{}, { width: 2, height: 2, x: 5, tint: 0x80ff80, alpha: 0.5 }]);
      const props = { width: 400, height: 60, anchorX: 0.9, tint: 0xff8080, alpha: 0.5 };
      const [scene, twin] = [new Scene({ convention }), new Scene({ convention })];
      const rigged = new Rig(scene, { name: "sized", prefab }).spawn(1, props);
      const tops = twin.instantiate(prefab, 1, props);
      scene.node(rigged[0]).width = twin.node(tops[0]).width = 900;
      const [x, y] = twin.pack().matrices.subarray(10);
      const options = { colors: true, cull: { x, y, width: 1, height: 1 } };
      expectClose(scene.pack(options).matrices, twin.pack(options).matrices, 1e-3);
      expectClose(scene.pack(options).colors, twin.pack(options).colors, 1);
    }
  });

  test("a prefab from a subtree keeps its order and Columns, and refuses a rigged node", () => {
    const scene = new Scene();
    const frame = scene.column("frame", Uint8Array);
    const top = scene.createNode({ parent: null, columns: { frame: 9 } });
    const [a] = [0, 4].map((value) =>
      scene.createNode({ parent: top, width: 1, height: 1, columns: { frame: value } }),
    );
    a.parent = null;
    a.parent = top;
    const rig = new Rig(scene, { name: "captured", prefab: Prefab.from(top) });
    const [node] = rig.spawn(1);
    expect([...scene.pack({ columns: [frame] }).columns[0]]).toEqual([4, 0]);
    scene.node(node).parent = a;
    expectRefusal("INVALID_ARGUMENT", () => Prefab.from(top));
  });
});

describe("a getter", () => {
  const acting = (name, value, act) => ({
    get [name]() {
      act();
      return value;
    },
  });

  test("that destroys a listed node leaves it out", () => {
    const { scene, rig } = simpleRig({ walk: [ramp(1, "x", 0, 10)] });
    const nodes = rig.spawn(2);
    const swap = () => (
      scene.despawn([nodes[0]]),
      scene.createNodes(5000),
      scene.despawn([nodes[0]])
    );
    rig.play(nodes, "walk", acting("time", [0.25, 0.5], swap));
    expect(rig.stateOf(nodes[1]).time).toBe(0.5);
    expect(scene.validate()).toEqual([]);
  });

  test.each([
    ["spawn", (rig, act) => rig.spawn(1, acting("x", 1, act))],
    ["play", (rig, act) => rig.play([1], "walk", acting("fade", 1, act))],
    ["stop", (rig, act) => rig.stop([1], acting("fade", 1, act))],
    ["partAt", (rig, act) => rig.partAt(1, Object.assign(acting("x", 1, act), { y: 0 }))],
  ])("that disposes of the rig makes %s throw DISPOSED", (_, call) => {
    const { scene, rig } = simpleRig({ walk: [ramp(1, "x", 0, 10)] });
    rig.spawn(1);
    expectRefusal("DISPOSED", () => call(rig, () => rig.dispose()));
    expect(scene.nodeCount).toBe(Scene.fromSnapshot(scene.snapshot()).nodeCount);
    expect(scene.validate()).toEqual([]);
  });

  test("that restores the scene leaves spawn's nodes with their rig", () => {
    const { scene, rig } = simpleRig({ walk: [ramp(1, "x", 0, 10)] });
    const empty = scene.snapshot();
    rig.spawn(3);
    const nodes = rig.spawn(
      2,
      acting("x", 1, () => scene.restore(empty)),
    );
    expect(rig.nodes()).toEqual(nodes);
  });
});

describe("lifetimes", () => {
  test("a new Rig of a disposed one's name goes on from where that was", () => {
    const clips = { walk: [ramp(1, "x", 0, 10)], sit: [key(1, "x", 50)] };
    const { scene, rig, x } = simpleRig(clips);
    const nodes = rig.spawn(1);
    rig.play(nodes, "walk");
    rig.play(nodes, "sit", { fade: 1 });
    rig.advance(0.5);
    const before = x(nodes[0]);
    rig.dispose();
    rig.dispose();
    expectRefusal("DISPOSED", () => rig.advance(1));
    expectRefusal("MISSING_RIG", () => scene.pack());
    expect([...scene.drawOrder()]).toContain(nodes[0]);
    expect(simpleRig(clips, {}, scene).x(nodes[0])).toBe(before);
  });

  test("a rig of a disposed scene throws DISPOSED, and can still be disposed of", () => {
    const { scene, rig } = simpleRig({});
    rig.spawn(1);
    scene.dispose();
    expectRefusal("DISPOSED", () => rig.nodes());
    expect(rig.dispose()).toBeUndefined();
  });

  test("a fade into a clip that the new Rig lacks leaves the layer at rest", () => {
    const { scene, rig } = simpleRig({ sit: [key(1, "x", 50)], gone: [key(1, "x", 9)] });
    const nodes = rig.spawn(1);
    rig.play(nodes, "sit");
    rig.play(nodes, "gone", { fade: 1 });
    const opened = simpleRig({ sit: [key(1, "x", 50)] }, {}, Scene.fromSnapshot(scene.snapshot()));
    expect([opened.x(nodes[0]), opened.rig.stateOf(nodes[0])]).toEqual([0, null]);
  });

  test("one Clip and one Prefab serve two scenes", () => {
    const options = {
      name: "shared",
      prefab: new Prefab([{}, {}]),
      clips: [new Clip([ramp(1, "x", 0, 10)], { name: "walk" })],
    };
    const xs = [0.25, 0.5].map((time) => {
      const rig = new Rig(new Scene(), options);
      rig.play(rig.spawn(1), "walk", { time });
      return rig.matrices(rig.nodes(), 1)[4];
    });
    expect(xs).toEqual([2.5, 5]);
  });

  test.each([1e-50, 3e38])("a fade of %d seconds can be shown and saved", (fade) => {
    const { scene, rig, x } = simpleRig({ sit: [key(1, "x", 50)] });
    const [node] = rig.spawn(1);
    scene.beginTick();
    rig.play([node], "sit", { fade });
    rig.advance(3e38);
    rig.advance(3e38);
    scene.setTickFraction(1);
    expect(x(node)).toBe(50);
    expect(Scene.fromSnapshot(scene.snapshot()).validate()).toEqual([]);
  });
});

test("a node's local bounds hold a part that looks at something in the world", () => {
  const scene = new Scene();
  const lookAt = scene.createNode({ x: 100, y: 500 });
  const prefab = new Prefab([{}, { width: 10, height: 2, anchorX: 0 }]);
  const rig = new Rig(scene, { name: "turret", prefab, controls: [{ part: 1, lookAt }] });
  const [node] = rig.spawn(1, { x: 100 });
  expectClose(Object.values(scene.node(node).getLocalSubtreeBounds()), [-1, 0, 2, 10], 1e-4);
});

describe.each([{}, { space: "3d" }, { convention: "cocos2d-x" }])("validate, in %o,", (kind) => {
  function bounded(cullRadius) {
    const scene = new Scene(kind);
    const top = scene.createNode({ x: 50, cullRadius });
    const { rig } = simpleRig({ reach: [ramp(1, "x", 0, 100)] }, {}, scene);
    const nodes = rig.spawn(1, { parent: scene.createNode({ parent: top }) });
    return { scene, top, rig, nodes, found: () => scene.validate().map(({ index }) => index) };
  }

  test("reports a cullRadius that a part leaves, and not one that only the rig's bound does", () => {
    const { scene, top, rig, nodes, found } = bounded(20);
    expect(found()).toEqual([]);
    rig.play(nodes, "reach", { time: 0.195 });
    expect(found()).toEqual([top.index]);
    expect(scene.validate()[0].message).toContain(`too small for the quad of node ${nodes[0]}`);
    top.cullRadius = 22;
    expect(found()).toEqual([]);
  });

  test("passes over hidden nodes, missing rigs, and what an inner radius answers for", () => {
    const { scene, top, rig, nodes, found } = bounded(5);
    const node = scene.node(nodes[0]);
    expect(found()).toEqual([top.index]);
    node.parent.cullRadius = 3;
    expect(found()).toEqual([node.parent.index]);
    node.visible = false;
    expect(found()).toEqual([]);
    node.visible = true;
    rig.dispose();
    expect(found()).toEqual([]);
  });
});

test.each([
  ["2d", { angle: 17, scaleY: 0 }],
  ["3d", { angle: 17, rotationX: 25, scaleY: 0 }],
  ["3d", { angle: 17, rotationX: 25, scaleZ: 0 }],
])("in %s under %j, lookAt turns nothing", (space, props) => {
  const scene = new Scene({ space });
  const lookAt = scene.createNode({ x: 50, y: 70 });
  const prefab = new Prefab([{}, { x: 3, angle: 10, width: 5, height: 5 }]);
  const [aiming, still] = [[{ part: 1, lookAt }], []].map(
    (controls) => new Rig(scene, { name: `${controls.length}`, prefab, controls }),
  );
  for (let angle = 1; angle < 90; angle += 4) {
    const [actual, expected] = [aiming, still].map((rig) => {
      const [node] = rig.spawn(1, { parent: scene.createNode(props), angle });
      const matrices = rig.matrices([node, node], 1);
      return [...matrices, ...scene.pack({ under: scene.node(node) }).matrices];
    });
    expectClose(actual, expected, 1e-4);
  }
});

test.each([NaN, Infinity])("a node's own anchor of %d hides none of its parts", (value) => {
  const scene = new Scene();
  const prefab = new Prefab([{}, { x: 30, width: 10, height: 10 }]);
  const nodes = new Rig(scene, { name: "many", prefab }).spawn(200);
  scene.views.anchorX[nodes[0]] = value;
  scene.markDirty(nodes[0]);
  const cull = { x: 29, y: -1, width: 2, height: 2 };
  expect([scene.pack({ cull }).count, scene.queryRect(cull).length]).toEqual([200, 200]);
});

test("a node's local bounds leave out a part that is edge-on there", () => {
  const scene = new Scene({ space: "3d" });
  const edgeOn = { x: 50, rotationY: 90, width: 2, height: 2 };
  const prefab = new Prefab([{}, { width: 4, height: 4, inheritScale: false }, edgeOn]);
  const [node] = new Rig(scene, { name: "fin", prefab }).spawn(1, { rotationX: 20, rotationY: 30 });
  expectClose(Object.values(scene.node(node).getLocalSubtreeBounds()), [-2, -2, 4, 4], 1e-4);
});
