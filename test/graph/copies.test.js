// What an index means survives a copy: a member's offset, and a sibling's place in the draw order.

import { describe, expect, test } from "vitest";
import { Clip, Prefab, Scene } from "worldmatrix";
import { expectRefusal, expectSameBytes } from "../support/expect.js";
import { KINDS } from "../support/reference.js";

const NAMES = ["top", "body", "leg", "gun"];
const enemy = new Prefab([
  { name: "top" },
  { name: "body" },
  { name: "leg" },
  { name: "gun", parent: 1 },
]);
const ORDERS = ["arrival", "index", "y-ascending", "y-descending"];

const make = (scene, props) => scene.node(scene.instantiate(enemy, 1, props)[0]);
const memberOf = ({ scene, index }, offset) => scene.members([index], offset)[0];

function memberNames(top) {
  const found = NAMES.map((_, offset) => memberOf(top, offset));
  return found.map((index) => (index < 0 ? null : top.scene.node(index).name));
}

function drawnNames(top) {
  const nodes = [...top.scene.drawOrder()].map((index) => top.scene.node(index));
  return nodes.filter((node) => node.isDescendantOf(top)).map(({ name }) => name);
}

describe.each([
  ["clone", (node) => node.clone()],
  ["Prefab.from", (node) => node.scene.node(node.scene.instantiate(Prefab.from(node), 3)[2])],
])("%s", (_, copyOf) => {
  const at = (top, offset) => top.scene.node(top.index + offset);

  test.each([
    ["as it was made", () => {}, NAMES],
    ["with a hat", (top) => top.scene.createNode({ parent: at(top, 1) }), NAMES],
    ["without a leg", (top) => at(top, 2).destroy(), NAMES.with(2, null)],
    ["without its last member", (top) => at(top, 3).destroy(), NAMES.with(3, null)],
    ["whose gun was dropped", (top) => at(top, 3).setParent(0), NAMES.with(3, null)],
    ["whose body hangs on a later member", (top) => at(top, 1).setParent(at(top, 2)), NAMES],
    [
      "with a hat in its leg's slot",
      (top) => (at(top, 2).destroy(), top.scene.createNode({ parent: top })),
      NAMES.with(2, null),
    ],
  ])("keeps the offsets of an instance %s", (_, change, names) => {
    const scene = new Scene();
    const top = make(scene);
    change(top);
    const copy = copyOf(top);
    expect([memberNames(copy), memberNames(copyOf(copy))]).toEqual([names, names]);
    expect(drawnNames(copy)).toEqual(drawnNames(top));
    const bytes = scene.snapshot();
    expectSameBytes(Scene.fromSnapshot(bytes).snapshot(), bytes);
  });

  test("gives a copy whose limbs a clip finds", () => {
    const scene = new Scene();
    const copy = copyOf(make(scene));
    const track = { node: enemy.offsetOf("gun"), property: "x", times: [0], values: [7] };
    new Clip([track]).apply(scene, [copy.index], 0);
    expect(copy.getChildByName("body").getChildByName("gun").x).toBe(7);
  });

  test("keeps instances within a larger tree, and within each other, in no more room each time", () => {
    const scene = new Scene();
    const [first, second] = [make(scene), make(scene)];
    at(second, 2).destroy();
    make(scene, { parent: first.index + 3 });
    let copy = scene.createNode().addChild(second).addChild(first);
    const counts = [];
    for (let round = 0; round < 4; round++) {
      const before = scene.slotCount;
      copy = copyOf(copy);
      counts.push(scene.slotCount - before);
      const tops = [];
      copy.walk((node) => node.name === "top" && tops.push(node));
      expect(tops.map(memberNames)).toEqual([NAMES.with(2, null), NAMES, NAMES]);
    }
    expect(new Set(counts).size).toBe(1);
  });

  describe.each(KINDS.filter(({ space }) => space === "2d"))("$convention", (kind) => {
    test.each(ORDERS)("keeps the draw order of ties under %s", (childOrder) => {
      const scene = new Scene(kind);
      const parent = scene.createNode({ childOrder });
      const [a] = ["a", "b", "c"].map((name) => scene.createNode({ parent, name }));
      parent.addChild(a);
      const copy = copyOf(parent);
      expect(drawnNames(copy)).toEqual(drawnNames(parent));
      expect(copy.children.map(({ name }) => name)).toEqual(["b", "c", "a"]);
    });

    test.each(ORDERS)("keeps offsets and order with an older hat under %s", (childOrder) => {
      const scene = new Scene(kind);
      const hat = scene.createNode({ name: "hat" });
      const top = make(scene, { childOrder }).addChild(hat);
      top.getChildByName("leg").set({ zIndex: 1 }).set({ zIndex: 0 });
      const copy = copyOf(top);
      expect([memberNames(copy), drawnNames(copy)]).toEqual([NAMES, drawnNames(top)]);
      const offset = Prefab.from(top).offsetOf("hat");
      expect([offset === -1, at(copy, offset).name]).toEqual([false, "hat"]);
    });
  });
});

test("a plain tree is captured depth first", () => {
  const scene = new Scene();
  const [b, a, top] = ["b", "a", "top"].map((name) => scene.createNode({ name }));
  top.addChild(a).addChild(b);
  scene.createNode({ parent: a, name: "hand" });
  const prefab = Prefab.from(top);
  expect(["top", "a", "hand", "b"].map((name) => prefab.offsetOf(name))).toEqual([0, 1, 2, 3]);
});

test("a node that was added to an instance is a member of its copies", () => {
  const scene = new Scene();
  const top = make(scene);
  scene.despawn([top.index + 2]);
  scene.createNode({ parent: top, name: "hat" });
  const prefab = Prefab.from(top);
  expect([prefab.nodeCount, prefab.offsetOf("gun"), prefab.offsetOf("hat")]).toEqual([4, 3, 4]);
  const copy = scene.node(scene.instantiate(prefab, 1)[0]);
  expect(memberOf(copy, 4)).toBe(copy.getChildByName("hat").index);
});

test("the nodes of an inner instance are members of the outer one too", () => {
  const scene = new Scene();
  const arm = scene.createNode({ parent: scene.createNode() });
  scene.createNode({ parent: arm });
  arm.clone().children[0].name = "left hand";
  const body = Prefab.from(arm.parent.clone());
  const offset = body.offsetOf("left hand");
  const [, top] = scene.instantiate(body, 2);
  scene.restore(scene.snapshot());
  new Clip([{ node: offset, property: "x", times: [0], values: [7] }]).apply(scene, [top], 0);
  const hand = scene.node(scene.members([top], offset)[0]);
  expect([hand.name, hand.x, memberOf(hand.parent, 1)]).toEqual(["left hand", 7, hand.index]);

  const { index } = hand.parent;
  hand.parent.destroy();
  expect(arm.clone({ parent: top }).index).toBe(index);
  expect(scene.members([top], offset)[0]).toBe(-1);
});

test("a copy needs room for its holes, and then leaves them free", () => {
  const scene = new Scene({ capacity: 7 });
  const top = make(scene);
  scene.despawn([top.index + 2]);
  expectRefusal("CAPACITY", () => top.clone());
  scene.reserve(8);
  top.clone();
  expect([scene.nodeCount, ...scene.spawn(2)]).toEqual([6, 3, 7]);
});
