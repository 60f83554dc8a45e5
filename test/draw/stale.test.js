// Sprites and instances that are packed or aimed while they are stale, against a twin scene that is updated first.

import { describe, expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { latestKernel } from "../support/passes.js";
import { range, seeded } from "../support/random.js";
import { CONVENTIONS } from "../support/reference.js";
import { affineToMat4 } from "../support/shapes.js";

const VIEW = { x: -200, y: -150, width: 400, height: 300 };
const ORDERS = ["arrival", "index", "y-ascending", "y-descending"];
const SEEDS = 12 * Number(process.env.DRAW_SEEDS ?? 1);

const bitsOf = (floats) => [...new Uint32Array(floats.buffer, floats.byteOffset, floats.length)];

class Game {
  constructor(convention, seed) {
    this.random = seeded(seed);
    // The twin is made first and never grows, so the latest kernel is the other's.
    const twin = new Scene({ convention, capacity: 2 ** 15 });
    this.scenes = [new Scene({ convention }), twin];
    this.both((scene) => scene.column("frame", Uint16Array));
    const share = [0, 0.2, 0.5, 1][seed % 4];
    this.features = this.#features().filter(() => this.random() < share);
    this.layers = range(0, 3).map(() => this.both((scene) => scene.createNode().index));
    this.#move(this.layers[2], this.oneOf([0, this.layers[0]]));
    this.prefabs = [1, 3, 6, this.oneOf([2, 4, 5, 6, 7]), this.oneOf([9, 9, 30, 63, 64, 65])].map(
      (size) => this.#prefab(size),
    );
    this.tops = [];
    for (let i = 0; i < 16; i++) this.add(this.oneOf([1, 7, 25]));
    // Crowds of sprites: in a row, and then with their layers mixed.
    for (const count of [150, 150, ...range(0, 60).map(() => 3)]) this.add(count, this.prefabs[0]);
    this.end = this.scenes[0].slotCount;
  }

  whole = (end) => Math.floor(this.random() * end);
  around = (reach) => (2 * this.random() - 1) * reach;
  oneOf = (items) => items[this.whole(items.length)];
  both = (action) => this.scenes.map(action)[0];

  #features() {
    const { around, oneOf, whole } = this;
    return [
      () => ({ alpha: oneOf([-1, 0, 3, this.random()]), tint: whole(2 ** 24) }),
      () => ({ scaleX: oneOf([-1, 0.5, 1e-5, 2]), scaleY: oneOf([0.5, -1, 3]) }),
      () => ({ [oneOf(["scaleX", "scaleY"])]: oneOf([0, 1, 1]) }),
      () => ({ anchorX: this.random(), anchorY: around(2) }),
      () => ({ inheritRotation: whole(2) > 0, inheritScale: whole(2) > 0 }),
      () => ({ inheritRotation: false, inheritScale: false }),
      () => (whole(4) ? { skewX: around(35) } : { skewX: 45, skewY: 45 }),
      () => ({ ignoreAnchorPointForPosition: true }),
      () => ({ additionalTransform: affineToMat4([1, 0, 1, whole(3), around(9), 0]) }),
      () => ({ globalZIndex: whole(3) - 1 }),
      () => ({ zIndex: whole(3) - 1 }),
      () => ({ visible: whole(3) > 0 }),
      () => ({ interpolated: true }),
    ];
  }

  #props() {
    const { around, whole } = this;
    const props = { x: around(9), y: around(9), angle: whole(3) && around(400) };
    if (whole(5)) Object.assign(props, { width: around(20), height: whole(20) });
    for (const make of this.features) if (whole(6) === 0) Object.assign(props, make());
    return { ...props, columns: { frame: whole(1000) } };
  }

  /** Depth first, as a run is. */
  #prefab(size) {
    const path = [0];
    const limbs = range(1, size).map((entry) => {
      path.length = 1 + this.whole(Math.min(path.length, 5));
      return { ...this.#props(), parent: path[path.push(entry) - 2] };
    });
    const cullRadius = size === 1 ? this.oneOf([0, 30]) : 60;
    const top = {
      width: size === 1 ? 9 : this.whole(2) * 9,
      height: 9,
      cullRadius,
      interpolated: true,
    };
    return new Prefab([top, ...limbs]);
  }

  add(count, prefab = this.oneOf(this.prefabs)) {
    const layer = this.oneOf(this.layers);
    const few = Math.min(count, Math.ceil(200 / prefab.nodeCount));
    const tops = this.both((scene) =>
      scene.instantiate(prefab, few, { parent: scene.node(layer) }),
    );
    const [x, y] = [0, 1].map(() => Array.from(tops, () => this.around(300)));
    this.both((scene) => scene.setEach(tops, { x, y }));
    this.tops.push(...tops);
  }

  edit() {
    const { around, oneOf, whole, tops } = this;
    const set = (index, props) => this.both((scene) => scene.setNodes(index, 1, props));
    const anyNode = () => 4 + whole(this.end - 4);
    const edits = [
      () => this.add(1 + whole(3)),
      () => ((gone) => this.both((scene) => scene.despawn(gone)))(tops.splice(whole(40), 3)),
      () => this.#move(oneOf(tops), oneOf([-1, 0, ...this.layers])),
      () => range(0, 20).forEach(() => set(anyNode(), this.#props())),
      () => set(oneOf(this.layers), { ...this.#props(), childOrder: oneOf(ORDERS) }),
      () => set(oneOf(this.layers), { scaleX: 1, scaleY: 1, visible: true }),
      () => this.#write("angle", anyNode(), oneOf([1e9, NaN, 0])),
      () => this.#write(oneOf(["x", "height"]), anyNode(), oneOf([Infinity, NaN, -0])),
    ];
    oneOf(edits)();
    this.both((scene) => scene.beginTick());
    const [y, angle] = [300, 180].map((reach) => tops.map(() => around(reach)));
    const scales = tops.map(() => around(1));
    const pose = oneOf([{ y, angle }, { y, angle }, { y }, { scaleX: scales }, { scaleY: scales }]);
    const fraction = oneOf([0, 0.3, 1]);
    this.both((scene) => [scene.setEach(tops, pose), scene.setTickFraction(fraction)]);
  }

  #move(index, parent) {
    this.both((scene) => scene.reparent(index, parent));
  }

  #write(view, index, value) {
    this.both((scene) => [(scene.views[view][index] = value), scene.markDirty(index)]);
  }
}

function packed(scene, under, cull) {
  const options = { cull, under: scene.node(under), colors: true };
  const result = scene.pack({ ...options, columns: [scene.column("frame", Uint16Array)] });
  return [result.indices, bitsOf(result.matrices), result.colors, result.columns[0]].map(String);
}

describe.each(CONVENTIONS)("%s", (convention) => {
  function forGames(action) {
    const kernel = latestKernel();
    for (const seed of range(0, SEEDS)) {
      const game = new Game(convention, 1000 * CONVENTIONS.indexOf(convention) + seed);
      const [scene, twin] = game.scenes;
      for (let step = 0; step < 10; step++) {
        game.edit();
        twin.update();
        action(game, scene, twin, `seed ${seed}, step ${step}`);
        kernel.exports.checkInvariants();
      }
      game.both((each) => each.update());
      // An overflow may end as an infinity or as NaN.
      const same = (a, b) => a === b || !(Number.isFinite(a) || Number.isFinite(b));
      const { world } = twin.views;
      const differs = scene.views.world.findIndex((value, i) => !same(value, world[i]));
      expect(differs, `seed ${seed}`).toBe(-1);
      game.both((each) => each.dispose());
    }
  }

  test("a pack gives the bits of a fresh scene's", () => {
    let [drawn, leftStale] = [0, 0];
    forGames((game, scene, twin, place) => {
      const under = game.oneOf([0, 0, 0, game.oneOf(game.layers), game.oneOf(game.tops)]);
      const cull = game.oneOf([VIEW, VIEW, { ...VIEW, width: 60 }, undefined]);
      expect(packed(scene, under, cull), place).toEqual(packed(twin, under, cull));
      const { indices } = twin.pack({ cull, under: twin.node(under) });
      const isStale = (index) =>
        scene.views.world[6 * index + 5] !== twin.views.world[6 * index + 5];
      drawn += indices.length;
      leftStale += indices.filter(isStale).length;
    });
    // Otherwise this would compare the passes with themselves.
    expect(leftStale).toBeGreaterThan(drawn / 8);
  });

  test("lookAtEach gives the bits of a fresh scene's", () => {
    forGames((game, scene, twin, place) => {
      const start = game.whole(game.tops.length);
      const tops = game.tops.slice(start, start + game.oneOf([4, 9, 33, 200]));
      const offset = game.whole(6);
      const isMember = (top) => scene.isAlive(top + offset) && !game.tops.includes(top + offset);
      const list = tops.map((top) => (offset === 0 || isMember(top) ? top + offset : -1));
      const targets = list.flatMap(() => [game.around(300), game.around(300)]);
      const axis = game.oneOf(["+x", "-x", "+y", "-y"]);
      game.both((each) => each.lookAtEach(list, targets, { axis }));
      const anglesOf = ({ views }) => list.map((index) => views.angle[index]);
      expect(anglesOf(scene), place).toEqual(anglesOf(twin));
      scene.pack({ cull: VIEW });
    });
  });
});

const LIMB = { width: 4, height: 4 };

/** A hundred instances, of which only the first twenty are in view. */
function createInstances(...limbs) {
  const scene = new Scene();
  const tops = scene.instantiate(new Prefab([{ cullRadius: 20 }, ...limbs]), 100);
  scene.setEach(tops.subarray(20), { x: 1000 });
  return { scene, tops };
}

function expectPacks(scene, options, expected) {
  for (let frame = 0; frame < 2; frame++) {
    scene.markAllDirty();
    expect([...scene.pack({ cull: VIEW, ...options }).indices]).toEqual(expected);
  }
}

test.each([{}, { tint: 0x102030 }, { globalZIndex: 1 }])(
  "a renderer's pack of many stale instances is the scene's own, with %o",
  (props) => {
    const [scene, twin] = [0, 1].map(() => {
      const scene = new Scene();
      const parent = scene.createNode({ childOrder: "y-descending" });
      const prefab = new Prefab([{ cullRadius: 20 }, LIMB, { x: 1 }, { ...LIMB, ...props }, LIMB]);
      const tops = scene.instantiate(prefab, 1000, { parent });
      scene.setEach(tops, { y: Array.from(tops, seeded(1)) });
      return scene;
    });
    const options = { cull: VIEW, colors: true };
    const pack = scene._packer("draw");
    for (let frame = 0; frame < 4; frame++) {
      for (const each of [scene, twin]) each.setNodes(2, 5000, { angle: frame });
      twin.update();
      expect(pack(options)).toEqual(twin.pack(options));
    }
  },
);

test.each([1000])("stale sprites in %i layers keep their order", (count) => {
  const scene = new Scene();
  scene.createNode({ cullRadius: 1 });
  const layers = range(0, count).map(() => scene.createNode());
  const sprites = layers.flatMap((parent) => [...scene.spawn(20, { ...LIMB, parent })]);
  scene.createNodes(8000, { ...LIMB, x: 1000 });
  expectPacks(scene, {}, sprites);
});

test("one of many stale siblings can be packed alone", () => {
  const { scene, tops } = createInstances(LIMB);
  expectPacks(scene, { under: scene.node(tops[10]) }, [tops[10] + 1]);
});

describe("after packs that ran no pass", () => {
  function createScene() {
    const scene = new Scene();
    const far = scene.spawn(2400, { ...LIMB, x: 5000 }).slice();
    const layer = scene.createNode();
    scene.createNodes(64, { x: 5000 });
    const prefab = new Prefab([{ cullRadius: 30 }, ...Array(9).fill(LIMB)]);
    const tops = scene.instantiate(prefab, 12, { parent: layer }).slice();
    scene.update();
    const scroll = (x) => [(layer.x = x), scene.pack({ cull: VIEW })];
    range(1, 4).forEach(scroll);
    return { scene, far, tops, scroll };
  }

  test("a setter's edit is not lost", () => {
    const { scene, tops } = createScene();
    scene.node(tops[3] + 1).x = 20;
    scene.update();
    expect(scene.views.world[6 * (tops[3] + 1) + 4]).toBe(23);
  });

  test("a freed slot's world matrix is zeros", () => {
    const { scene, far, tops, scroll } = createScene();
    scene.despawn([...far.subarray(0, 20), ...tops.subarray(4)]);
    scroll(4);
    scene.update();
    expect([...scene.views.world.subarray(6 * far[0], 6 * far[20])]).toEqual(Array(120).fill(0));
  });
});

test("a limb can be packed alone", () => {
  const { scene, tops } = createInstances(LIMB, LIMB);
  expectPacks(scene, { under: scene.node(tops[10] + 2) }, [tops[10] + 2]);
});

test("a limb whose own radius misses the view is left out", () => {
  const { scene, tops } = createInstances(LIMB, { x: 300, width: 900, height: 4, cullRadius: 1 });
  expectPacks(scene, {}, [...scene.members(tops.subarray(0, 20), 1)]);
});

test("a level limb has no area under an axis that is only rounding noise", () => {
  const { scene, tops } = createInstances(
    LIMB,
    { angle: 30, scaleX: 0 },
    { parent: 2, angle: 17 },
    { parent: 3, angle: 26 },
    { parent: 4, angle: -43 },
    { ...LIMB, parent: 5, inheritRotation: false },
  );
  expect(scene.node(tops[0] + 6).getWorldMatrix()[0]).toBeGreaterThan(0);
  expectPacks(scene, {}, [...scene.members(tops.subarray(0, 20), 1)]);
});

test.each([6, 7, 8, 20])("the ends of stale arms of %i joints are aimed", (joints) => {
  const { scene, tops } = createInstances(
    ...range(0, joints).map((parent) => ({ parent, angle: 7 })),
  );
  scene.createNodes(5000, { x: 1000 });
  scene.pack({ cull: VIEW });
  const hands = scene.members(tops.subarray(20, 60), joints);
  scene.lookAtEach(hands, { x: 1000, y: 50 });
  for (const hand of hands) expect(scene.node(hand).getWorldAngle()).toBeCloseTo(90, 3);
});

test.each([511, 512, 600])("a run of %i limbs keeps its place among many siblings", (limbs) => {
  const scene = new Scene();
  const layer = scene.createNode({ childOrder: "y-descending" });
  const sprites = scene.spawn(40, { ...LIMB, parent: layer }).slice();
  scene.setEach(sprites, { y: range(0, 40) });
  const instance = scene.createNode({ ...LIMB, parent: layer, y: 19.5 });
  scene.createNodes(limbs, { ...LIMB, parent: instance });
  scene.createNodes(2000, { ...LIMB, x: 1000 });
  const order = [...sprites].reverse();
  order.splice(20, 0, ...range(instance.index, instance.index + limbs + 1));
  expectPacks(scene, {}, order);
});
