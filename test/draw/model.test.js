import { Euler, PerspectiveCamera } from "three";
import { describe, expect, test } from "vitest";
import { range } from "../support/random.js";
import { KINDS } from "../support/reference.js";
import { judgeFor } from "./geometry.js";
import { Session } from "./session.js";

const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

function anyRect({ around, oneOf }) {
  const size = oneOf([10, 100, 200, 900]);
  return { x: around(400) - size / 2, y: around(400) - size / 2, width: size, height: size };
}

function anyView(session) {
  const { around, oneOf, whole } = session;
  if (whole(3)) return anyRect(session);
  const camera = new PerspectiveCamera(oneOf([15, 70]), 1.5, 50, oneOf([450, 1500]));
  camera.position.set(around(400), around(400), 400);
  camera.setRotationFromEuler(new Euler(around(6) / 10, around(6) / 10, around(3)));
  camera.updateMatrixWorld();
  return camera.projectionMatrix.multiply(camera.matrixWorldInverse).elements;
}

/** `actual` is `order`, but for what is out, and perhaps for what is in doubt. */
function expectKept(actual, order, verdictOf) {
  const kept = new Set(actual);
  const expected = order.filter((index) => verdictOf(index) + +kept.has(index) > 0);
  expect(actual.join()).toBe(expected.join());
}

function checkPack(session, cull) {
  const { scene, model, kind, whole } = session;
  const under = whole(4) ? 0 : session.anyParent();
  const layout = session.oneOf(["affine", "mat4"]);
  const colors = whole(2) > 0;
  const packed = scene.pack({ cull, layout, colors, under: scene.node(under) });

  const worldOf = session.worlds();
  const { quad, sphere, quadOf } = judgeFor(kind, cull ?? EVERYWHERE);
  const judge = (how, index) => how(model.nodes.get(index), worldOf(index));
  const spheres = new Map([[-1, 1]]);
  const judgeSpheres = (index) => {
    if (spheres.has(index)) return spheres.get(index);
    const { parent, cullRadius } = model.nodes.get(index);
    const own =
      cull && cullRadius > 0
        ? sphere(model.nodes.get(index), worldOf(index), model.holdsUnscaled(index))
        : 1;
    return spheres.set(index, Math.min(own, judgeSpheres(parent))).get(index);
  };
  const order = model.drawOrder().filter((index) => model.chain(index).includes(under));
  expectKept(packed.indices, order, (index) =>
    judgeSpheres(index) < 0 ? -1 : Math.min(judgeSpheres(index), judge(quad, index)),
  );

  const entries = layout === "mat4" ? range(0, 16) : [0, 1, 4, 5, 12, 13];
  const isWrong = (index, place) => {
    const matrix = judge(quadOf, index);
    const slack = 1e-5 * Math.max(...matrix.map(Math.abs));
    const isOff = (entry, k) =>
      !(Math.abs(packed.matrices[place * entries.length + k] - matrix[entry]) <= slack);
    const isMiscolored = (value, k) => !(Math.abs(packed.colors[4 * place + k] - value) <= 0.501);
    return entries.some(isOff) || (colors && model.color(index).some(isMiscolored));
  };
  expect([...packed.indices].filter(isWrong)).toEqual([]);
  return packed.count;
}

function checkInView(session, view = anyView(session)) {
  const { scene, model, kind } = session;
  const under = session.whole(2) ? undefined : session.anyParent();
  const found = scene.inView(view, { under: under === undefined ? under : scene.node(under) });
  const worldOf = session.worlds();
  const { sphere } = judgeFor(kind, view);
  const ascending = model.drawOrder().sort((a, b) => a - b);
  expectKept(found, ascending, (index) => {
    const node = model.nodes.get(index);
    const counts = node.cullRadius > 0 && node.parent === (under ?? node.parent);
    return counts ? sphere(node, worldOf(index), model.holdsUnscaled(index)) : -1;
  });
}

function checkRect(session, rect = anyRect(session)) {
  const { scene, model, kind } = session;
  const under = session.whole(3) ? 0 : session.anyParent();
  const found = scene.queryRect(rect, { under: scene.node(under) });
  const order = model.drawOrder().filter((index) => model.chain(index).includes(under));
  const worldOf = session.worlds();
  const { quad } = judgeFor(kind, rect);
  expectKept(found, order, (index) => quad(model.nodes.get(index), worldOf(index)));
}

function checkPick(session) {
  const { scene, twin, model } = session;
  const point = twin.node(session.anyNode()).getWorldPosition();
  const under = session.whole(3) ? 0 : session.anyParent();
  const covers = (index) =>
    twin.node(index).containsPoint(point) && model.chain(index).includes(under);
  const picked = scene.pick(point, { under: scene.node(under) });
  expect(picked?.index).toBe(model.drawOrder().findLast(covers));
}

function checkRead({ scene, twin, anyNode }) {
  const index = anyNode();
  expect(scene.node(index).getWorldMatrix()).toEqual(twin.node(index).getWorldMatrix());
}

function checkUpdate({ scene, twin }) {
  expect(scene.update()).toBe(twin.update());
  expect(scene.changedRange).toEqual(twin.changedRange);
  expect(scene.changedIndices().join()).toBe(twin.changedIndices().join());
  const size = scene.space === "3d" ? 16 : 6;
  for (const name of ["local", "world"]) {
    const [ours, theirs] = [scene.views[name], twin.views[name]];
    // A free slot's local matrix is whatever was left there.
    const counts = (i) => name === "world" || scene.isAlive(Math.floor(i / size));
    const at = ours.findIndex((value, i) => value !== theirs[i] && counts(i));
    expect(ours[at], `${name}[${at}]`).toBe(theirs[at]);
  }
}

function checkOrder({ scene, model }) {
  expect(scene.drawOrder().join()).toBe(model.drawOrder().join());
}

/** Returns how many quads the culled packs held. */
function play(session, steps) {
  let packedCount = 0;
  const cull = () => (packedCount += checkPack(session, anyView(session)));
  // Most of these leave stale what is out of view, so that it stays so through several edits.
  const lazy = [cull, cull, cull, checkInView, checkOrder, checkRead];
  const checks = [...lazy, ...lazy, checkPack, checkRect, checkPick, checkUpdate];
  for (let step = 0; step < steps; step++) {
    for (let edits = session.whole(4); edits > 0; edits--) session.edit();
    session.oneOf(checks)(session);
  }
  checkUpdate(session);
  return packedCount;
}

/** `DRAW_SEEDS=20 npm test` searches that many times as far. */
const SEEDS = Number(process.env.DRAW_SEEDS ?? 1);

const CASES = [
  ...KINDS.map((kind) => ({ ...kind, rotationMode: "euler" })),
  { convention: "creator", space: "3d", rotationMode: "quaternion" },
];

describe.each(CASES)("$convention in $space, $rotationMode", (kind) => {
  /** Gives `action` a scene of `instances` for each share of the optional properties. */
  function forSessions(instances, shares, action) {
    for (const run of range(0, SEEDS * shares.length)) {
      const seed = 100_000 * CASES.indexOf(kind) + 100 * instances + run;
      const session = new Session(kind, seed, shares[run % shares.length]);
      session.populate(instances);
      try {
        action(session);
      } catch (cause) {
        throw new Error(`Seed ${seed} differs from the model`, { cause });
      }
      session.both((scene) => scene.dispose());
    }
  }

  test.each([
    { size: "small", instances: 3, steps: 50, shares: [0, 0.15, 0.3, 0.5, 1] },
    { size: "large", instances: 150, steps: 20, shares: [0.3, 1] },
  ])(
    "a $size scene is ordered, coloured and culled as the model is",
    ({ instances, steps, shares }) => {
      let packedCount = 0;
      forSessions(instances, shares, (session) => (packedCount += play(session, steps)));
      expect(packedCount).toBeGreaterThan(100);
    },
  );

  test("what is remembered for a view that barely moves follows every edit", () => {
    forSessions(90, [0.3, 1], (session) => {
      const { around, oneOf } = session;
      const view = { x: around(300), y: around(300), width: 320, height: 320 };
      for (let step = 0; step < 30; step++) {
        session.edit();
        view.x += around(3);
        oneOf([checkPack, checkPack, checkInView, checkInView, checkRect])(session, view);
      }
      checkUpdate(session);
    });
  });

  test("the order that is kept from call to call follows every edit", () => {
    forSessions(10, [0, 0.3, 0.6, 1], (session) => {
      for (let step = 0; step < 80; step++) {
        session.edit();
        if (session.whole(4) === 0) session.scene.pack({ cull: anyRect(session) });
        if (session.whole(4) > 0) checkOrder(session);
      }
    });
  });
});
