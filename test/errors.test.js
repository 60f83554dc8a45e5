import { afterEach, expect, test, vi } from "vitest";
import { Node, Scene } from "worldmatrix";
import { stampedKernel } from "../scripts/kernel.js";
import { expectRefusal } from "./support/expect.js";
import { defaults, IDENTITY, T } from "./support/reference.js";

afterEach(() => vi.unstubAllGlobals());

/** Runs each action on a small scene, and checks that it is refused and leaves no trace. */
function expectAllRefused(code, actions, options) {
  const scene = new Scene({ capacity: 5, ...options });
  const node = scene.createNode({ x: 1, width: 2, height: 2 });
  const child = scene.createNode({ parent: node });
  const dead = scene.createNode();
  dead.destroy();
  scene.update();
  const [before, { views }] = [scene.snapshot(), scene];
  for (const action of actions) {
    const error = expectRefusal(code, () => action({ scene, node, child, dead }));
    expect(error.message).toMatch(/^[\w ]+: /);
    expect(scene.update(), String(action)).toBe(0);
    expect(Buffer.compare(scene.snapshot(), before), String(action)).toBe(0);
    expect(scene.views).toBe(views);
  }
}

const NUMBERS = ["angle", "rotation", ...Object.keys(defaults("creator"))].filter(
  (name) => !["visible", "ignoreAnchorPointForPosition", "additionalTransform"].includes(name),
);
const ORIGIN = { x: 0, y: 0 };

test.each(
  [NaN, Infinity, 1e39, -1e39, "1", undefined, null, 1n, Symbol("s"), Object.create(null)].map(
    (v) => [v],
  ),
)("bad number %# is INVALID_ARGUMENT wherever a number goes", (bad) => {
  const actions = NUMBERS.map(
    (name) =>
      ({ node }) =>
        (node[name] = bad),
  );
  // In props, `undefined` means that the property is absent.
  for (const name of bad === undefined ? [] : NUMBERS)
    actions.push(
      ({ node }) => node.set({ parent: null, y: 5, [name]: bad }),
      ({ scene }) => scene.createNode({ [name]: bad }),
      ({ scene }) => scene.createNodes(2, { [name]: bad }),
      ({ scene }) => scene.spawn(2, { [name]: bad }),
      ({ scene }) => scene.setNodes(1, 2, { [name]: bad }),
      ({ scene }) => scene.setEach([1, 2], { [name]: bad }),
      ({ scene }) => scene.setEach([1, 2], { x: 7, y: [7, 7], [name]: [0, bad] }),
    );
  for (const name of [
    "setPosition",
    "setScale",
    "setSkew",
    "setAnchorPoint",
    "setContentSize",
    "setWorldPosition",
  ]) {
    actions.push(({ node }) => node[name](bad, 5));
    if (bad !== undefined) actions.push(({ node }) => node[name](5, bad));
  }
  for (const name of bad === undefined ? [] : ["setPosition", "setScale", "setWorldPosition"]) {
    actions.push(({ node }) => node[name](5, 5, bad));
  }
  for (const name of ["node", "handleOf", "isAlive", "indexOf", "fromHandle", "markDirty"]) {
    actions.push(({ scene }) => scene[name](bad));
  }
  actions.push(
    ({ node }) => (node.additionalTransform = [bad, ...IDENTITY.slice(1)]),
    ({ node }) => node.convertToNodeSpace({ x: bad, y: 0 }),
    ({ node }) => node.convertToWorldSpaceAR({ x: 0, y: bad }),
    ({ node }) => node.containsPoint({ x: bad, y: 0 }),
    ({ scene }) => scene.pick({ x: bad, y: 0 }),
    ({ scene }) => scene.queryRect({ ...ORIGIN, width: bad, height: 1 }),
    ({ scene }) => scene.pack({ cull: { x: bad, y: 0, width: 1, height: 1 } }),
    ({ scene }) => scene.despawn([2, bad]),
    ({ scene }) => scene.reparent(2, bad),
    ({ scene }) => scene.destroyNodes(1, bad),
    ({ scene }) => scene.createNodes(bad),
    ({ scene }) => scene.spawn(bad),
    ({ scene }) => scene.reserve(bad),
  );
  expectAllRefused("INVALID_ARGUMENT", actions, { space: "3d" });
});

test("unknown names, wrong types and bad ranges are INVALID_ARGUMENT", () => {
  expectAllRefused("INVALID_ARGUMENT", [
    ({ node }) => node.set({ x: 2, colour: 1 }),
    ({ node }) => node.set({ toString: 1 }),
    ({ node }) => node.set({ index: 1 }),
    ({ node }) => node.set({ angle: 1, rotation: 1 }),
    ({ node }) => node.set(),
    ({ node }) => (node.visible = 0),
    ({ node }) => (node.ignoreAnchorPointForPosition = "yes"),
    ({ node }) => (node.additionalTransform = [1, 0, 0, 1, 0, 0]),
    ({ node }) => (node.additionalTransform = undefined),
    ({ node }) => (node.additionalTransform = IDENTITY.with(3, 0.5)),
    ({ node }) => node.setParent(undefined),
    ({ node }) => node.setParent(null, { keepworld: true }),
    ({ node }) => node.setParent(null, { keepWorld: 1 }),
    ({ node }) => node.addChild({}),
    ({ node }) => node.walk(),
    ({ node }) => node.getWorldMatrix(new Float32Array(6)),
    ({ node }) => node.getWorldMatrix(new Int32Array(16)),
    ({ node }) => node.getWorldPosition(null),
    ({ node }) => node.getWorldPosition(Object.freeze({ x: 0, y: 0, z: 0 })),
    ({ node }) => node.getWorldMatrix(Object.freeze([])),
    ({ node }) => node.getWorldBounds(Object.freeze({})),
    ({ node }) => node.convertToWorldSpace(ORIGIN, Object.freeze({ x: 0, y: 0 })),
    ({ node }) => node.convertToNodeSpace(),
    ({ node }) => node.convertTouchToNodeSpace(ORIGIN, {}),
    ({ node, child }) => child.removeChild(node),
    ({ scene }) => scene.createNode(null),
    ({ scene }) => scene.createNode({ parent: 99 }),
    ({ scene }) => scene.createNode({ parent: -1 }),
    ({ scene }) => scene.createNodes(-1),
    ({ scene }) => scene.createNodes(1.5),
    ({ scene }) => scene.spawn(2, {}, new Uint32Array(1)),
    ({ scene }) => scene.spawn(1, {}, []),
    ({ scene }) => scene.despawn(1),
    ({ scene }) => scene.despawn([1, 99]),
    ({ scene }) => scene.destroyNodes(1, 99),
    ({ scene }) => scene.setNodes(1, 99, { x: 2 }),
    ({ scene }) => scene.markDirty(-1),
    ({ scene }) => scene.markDirty(1, 99),
    ({ scene }) => scene.markDirty(1, 1, -1),
    ({ scene }) => scene.node(5),
    ({ scene }) => scene.pack({ layout: "mat3" }),
    ({ scene }) => scene.pack({ culling: true }),
    ({ scene }) => scene.pick(ORIGIN, { filter: true }),
    ({ scene }) => scene.restore("bytes"),
    () => new Scene({ capacty: 1 }),
    () => new Scene({ capacity: -1 }),
    () => new Scene({ convention: "unity" }),
    () => new Scene({ space: "2D" }),
    () => new Scene({ onGrow: 1 }),
    () => new Scene(null),
    () => new Node(),
  ]);
});

test("the root cannot be destroyed or given a parent", () => {
  expectAllRefused("INVALID_ARGUMENT", [
    ({ scene }) => scene.root.destroy(),
    ({ scene }) => scene.root.removeFromParent(),
    ({ scene, node }) => node.addChild(scene.root),
    ({ scene }) => scene.reparent(0, 1),
    ({ scene }) => scene.destroyNodes(0, 3),
    ({ scene }) => scene.despawn([2, 0]),
    ({ scene }) => scene.setNodes(0, 2, { x: 3, parent: null }),
  ]);
});

test("a 3D value in a 2D scene is NEEDS_3D, unless it is the default", () => {
  const flat = { z: 0, scaleZ: 1, rotationX: 0, rotationY: 0 };
  expect(Object.assign(new Scene().createNode(flat), flat).setPosition(1, 2, 0)).toMatchObject(
    flat,
  );
  expectAllRefused("NEEDS_3D", [
    ...Object.keys(flat).flatMap((name) => [
      ({ node }) => (node[name] = 2),
      ({ scene }) => scene.createNode({ [name]: 2 }),
    ]),
    ({ node }) => node.setPosition(5, 5, 2),
    ({ node }) => node.setScale(2, 2, 2),
    ({ node }) => node.setWorldPosition(5, 5, 2),
    ({ node }) => (node.additionalTransform = T(0, 0, 1)),
  ]);
});

/** An action for each getter, setter and method of a class, called on `pick(context)`. */
function everyMember(type, pick, except) {
  const members = [];
  for (let p = type.prototype; p !== Object.prototype; p = Object.getPrototypeOf(p)) {
    members.push(...Object.entries(Object.getOwnPropertyDescriptors(p)));
  }
  return members
    .filter(([name]) => !["constructor", ...except].includes(name))
    .flatMap(([, { get, set, value }]) => [get, set, value].filter(Boolean))
    .map((member) => (context) => member.call(pick(context), 1));
}
const IDENTITY_MEMBERS = ["scene", "index", "handle", "destroyed", "destroy"];

test("any use of a dead node is DESTROYED", () => {
  expectAllRefused("DESTROYED", [
    ...everyMember(Node, ({ dead }) => dead, IDENTITY_MEMBERS),
    ({ node, dead }) => node.addChild(dead),
    ({ node, dead }) => node.setParent(dead),
    ({ node, dead }) => node.isDescendantOf(dead),
    ({ scene, dead }) => scene.createNode({ parent: dead }),
    ({ scene }) => scene.createNode({ parent: 3 }),
    ({ scene }) => scene.node(3),
    ({ scene }) => scene.handleOf(3),
    ({ scene }) => scene.reparent(3, 0),
    ({ scene }) => scene.reparent(1, 3),
  ]);
});

test("any use of a disposed scene or its nodes is DISPOSED", () => {
  const scene = new Scene();
  const node = scene.createNode();
  scene.dispose();
  scene.dispose();
  node.destroy();
  expect([scene.disposed, node.destroyed]).toEqual([true, true]);
  for (const action of [
    ...everyMember(Node, () => node, IDENTITY_MEMBERS),
    ...everyMember(Scene, () => scene, ["dispose", "disposed"]),
  ]) {
    expectRefusal("DISPOSED", action);
  }
});

test("a node of another scene is FOREIGN_NODE", () => {
  const foreign = new Scene().createNode();
  expectAllRefused("FOREIGN_NODE", [
    ({ node }) => node.addChild(foreign),
    ({ node }) => foreign.addChild(node),
    ({ node }) => node.removeChild(foreign),
    ({ node }) => node.setParent(foreign),
    ({ node }) => node.isDescendantOf(foreign),
    ({ scene }) => scene.spawn(1, { parent: foreign }),
  ]);
});

test("too many nodes are CAPACITY, before anything is allocated", () => {
  const tooMany = [
    ({ scene }) => scene.createNodes(1e9),
    ({ scene }) => scene.spawn(1e9),
    ({ scene }) => scene.createNodes(4_000_000),
    ({ scene }) => scene.reserve(4_000_001),
    () => new Scene({ capacity: 4_000_001 }),
  ];
  expectAllRefused("CAPACITY", tooMany, { capacity: undefined });
  expectAllRefused("CAPACITY", [
    ...tooMany,
    ({ scene }) => scene.spawn(4),
    ({ scene }) => scene.createNodes(4),
  ]);
});

const withWebAssembly = (parts) =>
  vi.stubGlobal("WebAssembly", Object.assign(Object.create(WebAssembly), parts));

test("running out of memory is CAPACITY, and the scene goes on", () => {
  const scene = new Scene();
  const node = scene.createNode({ x: 1 });
  // Firefox throws a bare string.
  withWebAssembly({
    Memory: function () {
      throw "out of memory";
    },
  });
  expectRefusal("CAPACITY", () => scene.createNodes(5000));
  expectRefusal("CAPACITY", () => new Scene());
  expect([scene.nodeCount, scene.update(), node.getWorldPosition().x]).toEqual([1, 1, 1]);
});

test("a host that cannot compile gives WASM_UNAVAILABLE, and can be given a module", async () => {
  const wasm = new WebAssembly.Module(stampedKernel());
  const other = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  const Module = new Proxy(WebAssembly.Module, {
    construct() {
      throw new WebAssembly.CompileError("refused");
    },
  });
  withWebAssembly({ Module });
  vi.resetModules();
  const fresh = await import("worldmatrix");
  const unavailable = {
    code: "WASM_UNAVAILABLE",
    message: expect.stringContaining("wasm-unsafe-eval"),
  };
  expect(() => new fresh.Scene()).toThrow(expect.objectContaining(unavailable));
  expect(new fresh.Scene({ wasm }).createNode({ x: 4 }).getWorldMatrix()[12]).toBe(4);
  for (const bad of [other, stampedKernel(), null]) {
    expectRefusal("INVALID_ARGUMENT", () => new Scene({ wasm: bad }));
  }
  vi.stubGlobal("WebAssembly", undefined);
  expect(() => new fresh.Scene()).toThrow(expect.objectContaining(unavailable));
});

test("a getter in props that edits the scene does not mix the two edits", () => {
  const scene = new Scene();
  const node = scene.createNode({
    x: 1,
    get y() {
      return scene.createNodes(2000, { x: 7, angle: 7 });
    },
  });
  expect([node.x, node.y, node.angle, scene.node(1).x]).toEqual([1, 1, 0, 7]);
});
