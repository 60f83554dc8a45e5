// World poses on random trees: against three.js where it has the call, and else by what is drawn.

import { Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectSameBytes } from "../support/expect.js";
import { range, seeded, shuffled } from "../support/random.js";

const values = Object.values;
const KINDS = ["creator", "cocos2d-x", "cocos2d-x-3.2"].flatMap((convention) => [
  { convention, space: "2d" },
  { convention, space: "3d" },
  ...(convention.endsWith("3.2") ? [] : [{ convention, space: "3d", rotationMode: "quaternion" }]),
]);

function tools(seed, is3d = true) {
  const random = seeded(seed);
  const within = (size) => size * (2 * random() - 1);
  const point = () => new Vector3(within(50), within(50), is3d ? within(50) : 0);
  const tilt = () => (is3d ? within(1) : 0);
  const rotation = () => new Quaternion(tilt(), tilt(), within(1), within(1)).normalize();
  return { random, within, point, rotation };
}

function expectSameRotation({ x, y, z, w }, wanted, tolerance = 1e-4) {
  const sign = Math.sign(wanted.dot(new Quaternion(x, y, z, w)));
  expectClose(
    [x, y, z, w].map((part) => sign * part),
    wanted.toArray(),
    tolerance,
  );
}

function drawnAxis(node, axis) {
  const sign = axis[0] === "-" ? -1 : 1;
  const start = 4 * "xyz".indexOf(axis[1]);
  return new Vector3().fromArray(node.getWorldMatrix(), start).setLength(sign);
}

describe.each(["quaternion", "euler"])("against three.js, in %s mode", (rotationMode) => {
  function twins(seed, isStretched) {
    const { random, point, rotation } = tools(seed);
    const scene = new Scene({ space: "3d", rotationMode });
    const pairs = [[scene.root, new Object3D()]];
    for (let i = 0; i < 40; i++) {
      const [parent, above] = pairs[Math.floor(random() * pairs.length)];
      const object = new Object3D();
      above.add(object);
      object.position.copy(point());
      object.quaternion.copy(rotation());
      object.scale.setScalar(0.7 + 0.6 * random());
      if (isStretched) object.scale.multiply(new Vector3(random() + 0.5, -1, random() + 0.5));
      const node = scene.createNode({ parent, quaternion: object.quaternion });
      pairs.push([node.setPosition(object.position).setScale(object.scale), object]);
    }
    return { scene, pairs: pairs.slice(1), point };
  }

  test("matrices and points agree, under stretch and mirrors", () => {
    const { scene, pairs, point } = twins(1, true);
    scene.update();
    for (const [node, object] of pairs) {
      const given = point();
      const world = object.localToWorld(given.clone());
      const view = scene.views.world.subarray(16 * node.index, 16 * node.index + 16);
      expectClose(view, object.matrixWorld.elements, 1e-3);
      expectClose(values(node.transformPoint(given)), world.toArray(), 2e-3);
      expectClose(values(node.inverseTransformPoint(world)), given.toArray(), 2e-3);
    }
  });

  test("lookAt, world rotation and world scale agree", () => {
    const { pairs, point } = twins(2, false);
    for (const [node, object] of pairs) {
      expectSameRotation(node.getWorldQuaternion(), object.getWorldQuaternion(new Quaternion()));
      expectClose(values(node.getWorldScale()), object.getWorldScale(new Vector3()).toArray());
      const target = point();
      object.up.copy(point());
      object.lookAt(target);
      expectSameRotation(node.lookAt(target, { up: object.up }).getQuaternion(), object.quaternion);
    }
  });

  test("the axis '-z' aims as a camera does", () => {
    const { pairs, point } = twins(3, false);
    for (const [node] of pairs) {
      const target = point();
      const view = new Matrix4().lookAt(node.getWorldPosition(), target, new Vector3(0, 1, 0));
      node.lookAt(target, { axis: "-z" });
      expectSameRotation(node.getWorldQuaternion(), new Quaternion().setFromRotationMatrix(view));
    }
  });
});

describe.each(KINDS)("$convention in $space $rotationMode", (options) => {
  const is3d = options.space === "3d";
  const axes = is3d ? ["+z", "-z", "+x", "-x"] : ["+x", "-x", "+y", "-y"];

  /** Mirrored, partly inheriting nodes, of which some are stretched and, with `shears`, sheared. */
  function tree(seed, shears) {
    const { random, within, point, rotation } = tools(seed, is3d);
    const scene = new Scene(options);
    const nodes = [scene.root];
    const sometimes = () => random() < 0.2;
    for (let i = 0; i < 120; i++) {
      const size = 0.8 + 0.4 * random();
      const stretch = sometimes() ? 0.4 : 0;
      const scale = () => (sometimes() ? -size : size) * (1 + within(stretch));
      const node = scene.createNode({
        parent: nodes[Math.floor(random() * nodes.length)],
        ...{ quaternion: rotation(), width: 10, height: 6, anchorX: random(), anchorY: random() },
        ...{ inheritRotation: !sometimes(), inheritScale: !sometimes() },
        ignoreAnchorPointForPosition: sometimes(),
      });
      nodes.push(node.setPosition(point()).setScale(scale(), scale(), is3d ? scale() : 1));
      if (shears && sometimes()) node.setSkew(within(20), within(20));
      if (shears && sometimes() && !options.rotationMode) node.rotationSkewY += within(20);
      if (shears && sometimes())
        node.additionalTransform = new Matrix4().makeRotationZ(within(3)).elements;
    }
    return { scene, nodes: nodes.slice(1), random, point, rotation };
  }

  /** The point that the node turns about. */
  function pivotOf(node) {
    const { x, y, anchorX, anchorY, ignoreAnchorPointForPosition: ignores } = node;
    if (ignores) node.setPosition(x + 10 * anchorX, y + 6 * anchorY);
    const pivot = node.getWorldPosition();
    node.setPosition(x, y);
    return pivot;
  }

  test.each([false, true])("lookAt points the drawn axis at the target; shear: %s", (shears) => {
    const { nodes, point } = tree(4, shears);
    nodes.forEach((node, i) => {
      const target = point();
      const way = target.clone().sub(pivotOf(node)).normalize();
      node.lookAt(target, { axis: axes[i & 3] });
      expectClose(drawnAxis(node, axes[i & 3]).toArray(), way.toArray(), 2e-4);
    });
  });

  if (is3d && !options.convention.endsWith("3.2")) {
    test("no roll brings +y nearer to up", () => {
      const { nodes, point } = tree(5, false);
      for (const node of nodes) {
        const up = point().normalize();
        const best = drawnAxis(node.lookAt(point(), { up }), "+y").dot(up);
        const aimed = new Quaternion().copy(node.getQuaternion());
        for (const radians of [-0.02, 0.02, 3]) {
          const roll = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), radians);
          node.setQuaternion(aimed.clone().multiply(roll));
          expect(drawnAxis(node, "+y").dot(up)).toBeLessThan(best + 1e-6);
        }
      }
    });
  }

  test.each([false, true])("a world rotation reads back; shear: %s", (shears) => {
    const { nodes, rotation } = tree(6, shears);
    const rest = (node) => [node.getPosition(), node.getScale(), node.skewX, node.skewY];
    for (const node of nodes) {
      const [wanted, before] = [rotation(), rest(node)];
      expectSameRotation(node.setWorldQuaternion(wanted).getWorldQuaternion(), wanted);
      expect(rest(node)).toEqual(before);
      const sign = Math.sign(node.getWorldScale().x);
      const x = new Vector3(sign, 0, 0).applyQuaternion(wanted);
      expectClose(drawnAxis(node, "+x").toArray(), x.toArray(), 2e-4);
    }
  });

  test("a world scale reads back", () => {
    const { nodes, point } = tree(7, false);
    for (const node of nodes) {
      const wanted = point().divideScalar(50);
      for (const axis of "xyz") wanted[axis] += Math.sign(wanted[axis]) || 1;
      // Version 3.2 scales between its turns, which shears a tilted node.
      if (options.convention.endsWith("3.2")) node.set({ rotationX: 0, rotationY: 0 });
      expectClose(values(node.setWorldScale(wanted).getWorldScale()), wanted.toArray());
    }
  });

  test("a list in any order gives what single calls give from the top down", () => {
    const [one, other] = [tree(8, true), tree(8, true)];
    const { random, point, rotation } = one;
    const order = shuffled(range(0, 120), random).slice(0, 80);
    const list = order.map((i) => one.nodes[i].index);
    const flatten = (points) => points.flatMap((p) => p.toArray().slice(0, is3d ? 3 : 2));
    const topDown = (action) =>
      other.nodes.forEach((node, i) => order.includes(i) && action(node, order.indexOf(i)));

    const targets = order.map(point);
    one.scene.lookAtEach(list, flatten(targets));
    topDown((node, k) => node.lookAt(targets[k]));
    expectSameBytes(one.scene.snapshot(), other.scene.snapshot());

    const turns = order.map(() => (is3d ? rotation().toArray() : [720 * random()]));
    one.scene.setWorldPoses(list, flatten(targets), turns.flat());
    topDown((node, k) => {
      node.setWorldPosition(targets[k]);
      if (is3d) node.setWorldQuaternion(new Quaternion(...turns[k]));
      else node.setWorldAngle(turns[k][0]);
    });
    expectClose(one.scene.getWorldPositions(list), flatten(targets), 1e-3);
    one.nodes.forEach((node, i) =>
      expectClose(node.getWorldMatrix(), other.nodes[i].getWorldMatrix(), 2e-3),
    );
  });
});
