// Rigs, culling, levels, rays and boxes, against three.js's own meshes. None of it needs a GPU.

import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { describe, expect, test } from "vitest";
import { Rig, Scene } from "worldmatrix";
import { fromObject3D, InstancedModel } from "worldmatrix/three";
import { expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { addLimb, randomRig } from "./rigs.js";

const { Box3, Raycaster, Vector3 } = THREE;

function crowdOf({ object, animations = [] }, count, { rigged = true, controls } = {}) {
  const model = fromObject3D(object, animations);
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const { prefab, clips } = model;
  const rig = rigged
    ? new Rig(scene, { name: "a", prefab, clips, controls: controls?.(scene) })
    : undefined;
  const tops = rig?.spawn(count) ?? scene.instantiate(prefab, count);
  return { model, scene, rig, tops, crowd: new InstancedModel(scene, model, { rig }) };
}

const ball = (name = "") =>
  Object.assign(new THREE.Mesh(new THREE.SphereGeometry(1, 8, 6)), { name });
const counts = (crowd) => crowd.children.map(({ geometry }) => geometry.instanceCount);
const boxOf = (object, precise) => new Box3().setFromObject(object, precise);

function expectNear(box, expected) {
  expect(box.min.distanceTo(expected.min) + box.max.distanceTo(expected.max)).toBeLessThan(0.01);
}

describe.each([true, false])("rigged: %s", (rigged) => {
  test.each(range(0, 4))("rays and boxes are those of three.js's meshes, in model %i", (seed) => {
    const source = randomRig(seed);
    source.object.traverse((each) => each.isSkinnedMesh && (each.bindMode = "attached"));
    const { model, scene, rig, tops, crowd } = crowdOf(source, 3, { rigged });
    const stock = new THREE.Group();
    tops.forEach((top, i) => {
      const twin = new THREE.Group().add(clone(source.object));
      twin.position.x = scene.node(top).x = 100 + 3 * i;
      twin.scale.y = scene.node(top).scaleY = 0.8 * i - 0.5;
      const mixer = new THREE.AnimationMixer(twin);
      const time = (0.2 + 0.3 * i) * model.clips[0].duration;
      mixer.clipAction(source.animations[0]).play();
      mixer.update(time);
      twin.traverse((each) => (each.userData.node = top));
      stock.add(twin);
      if (rig) rig.play([top], "clip0", { time });
      else model.clips[0].apply(scene, [top], time);
    });
    for (const each of [crowd, stock]) each.translateZ(4).rotateY(1).updateMatrixWorld();
    crowd.draw(tops);

    const exact = boxOf(stock, true);
    expectNear(boxOf(crowd, true), exact);
    expect(boxOf(crowd).expandByScalar(0.01).containsBox(exact)).toBe(true);
    expect(boxOf(crowd).getSize(new Vector3()).length()).toBeLessThan(
      2 * exact.getSize(new Vector3()).length(),
    );

    const random = seeded(seed);
    const meshes = stock.getObjectsByProperty("isMesh", true);
    let met = 0;
    for (const mesh of meshes) {
      const direction = new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).normalize();
      const origin = boxOf(mesh, true).getCenter(new Vector3()).addScaledVector(direction, -30);
      const raycaster = new Raycaster(origin, direction, 1, 31);
      const [ours, theirs] = [crowd, stock].map((each) => raycaster.intersectObject(each));
      expect(ours.map((hit) => [hit.index, hit.object.name, hit.faceIndex])).toEqual(
        theirs.map((hit) => [hit.object.userData.node, hit.object.name, hit.faceIndex]),
      );
      ours.forEach((hit, i) => {
        expect(
          hit.point.distanceTo(theirs[i].point) + hit.uv.distanceTo(theirs[i].uv),
        ).toBeLessThan(0.02);
      });
      met += ours.length;
    }
    expect(met).toBeGreaterThan(10);
  });

  test("a detached mesh moves once with its top, and so stays in its bound", () => {
    const object = new THREE.Group();
    addLimb(object, "arm", { bindMode: "detached" });
    const { scene, tops, crowd } = crowdOf({ object }, 1, { rigged });
    scene.node(tops[0]).x = 100;
    crowd.draw(tops);
    expectNear(boxOf(crowd, true), boxOf(object, true).translate(new Vector3(100, 0, 0)));
  });

  test("each instance chooses its level as an LOD would, hysteresis included", () => {
    const lod = new THREE.LOD();
    [0, 10, 20].forEach((distance, i) => lod.addLevel(ball(`level${i}`), distance, 0.2));
    lod.update(new THREE.PerspectiveCamera());
    const { scene, tops, crowd, model } = crowdOf({ object: lod.translateY(3) }, 30, { rigged });
    scene.setEach(tops, { z: Array.from(tops, (_, i) => -1.01 * i) });
    const twins = Array.from(tops, (_, i) => lod.clone().translateZ(-1.01 * i));
    const camera = new THREE.PerspectiveCamera(170);
    expect(model.skipped).toEqual([]);
    for (const [z, zoom] of [
      [2, 1],
      [9, 1],
      [3, 1],
      [3, 1.5],
    ]) {
      Object.assign(camera, { zoom }).position.z = z;
      camera.updateMatrixWorld();
      crowd.draw(rigged ? camera : tops);
      // As a renderer does.
      crowd.update(camera);
      for (const twin of twins) (twin.updateMatrixWorld(), twin.update(camera));
      const at = (level) => twins.filter((twin) => twin.getCurrentLevel() === level).length;
      expect(counts(crowd)).toEqual([0, 1, 2].map(at));
    }
  });
});

describe("draw(camera)", () => {
  const kinds = [{}, { coordinateSystem: THREE.WebGPUCoordinateSystem }, { _reversedDepth: true }];
  test.each(kinds)("keeps what three.js's frustums keep, with %j", (kind) => {
    const { scene, model, tops, crowd } = crowdOf({ object: ball() }, 2000);
    new Rig(scene, { name: "other", prefab: model.prefab }).spawn(5, { z: -5 });
    const random = seeded(1);
    const [x, y, z] = [0, 1, 2].map(() => Float32Array.from(tops, () => 80 * random() - 40));
    scene.setEach(tops, { x, y, z });
    crowd.position.x = 7;
    const cameras = [
      new THREE.PerspectiveCamera(80, 1, 2, 25),
      new THREE.OrthographicCamera(-20, 20, 20, -20, 1, 20),
    ];
    cameras[1].rotation.y = 0.5;
    for (const camera of cameras) Object.assign(camera, kind).updateProjectionMatrix();
    const { cullRadius } = scene.node(tops[0]);
    const sees = (camera, i) => {
      const view = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
      return new THREE.Frustum()
        .setFromProjectionMatrix(view, camera.coordinateSystem, camera.reversedDepth)
        .intersectsSphere(new THREE.Sphere(new Vector3(x[i] + 7, y[i], z[i]), cullRadius));
    };
    for (const given of [[cameras[0]], [cameras[1]], cameras]) {
      crowd.draw(...given);
      expect(counts(crowd)).toEqual([
        tops.filter((_, i) => given.some((camera) => sees(camera, i))).length,
      ]);
    }
  });

  test("needs a rig, and cameras", () => {
    const camera = new THREE.PerspectiveCamera();
    const [plain, rigged] = [false, true].map(
      (each) => crowdOf({ object: ball() }, 1, { rigged: each }).crowd,
    );
    expect(expectRefusal("INVALID_ARGUMENT", () => plain.draw(camera)).message).toContain("rig");
    expectRefusal("INVALID_ARGUMENT", () => rigged.draw(camera, new THREE.DirectionalLight()));
  });
});

test("a rig's controls move, hide and tint its meshes, over the node's own colour", () => {
  const object = new THREE.Group().add(
    ball("head"),
    ball("hat"),
    Object.assign(ball("spare"), { visible: false }),
  );
  const choices = [{ visible: false }, { tint: 0x00ff80, alpha: 0.5, y: 5 }];
  const controls = (scene) => [{ part: "hat", from: scene.column("hat", Uint8Array), choices }];
  const { scene, tops, crowd } = crowdOf({ object }, 3, { controls });
  scene.setEach(tops, {
    tint: 0xff80ff,
    alpha: 0.5,
    visible: [true, true, false],
    columns: { hat: [0, 1, 1] },
  });
  crowd.draw(tops);
  expect(counts(crowd)).toEqual([2, 1]);
  const hat = crowd.getObjectByName("hat");
  const color = new THREE.Vector4().fromBufferAttribute(hat.geometry.attributes.wmColor, 0);
  expect([...color]).toEqual([...new THREE.Color(0x008080), 0.25].map(Math.fround));
  expect(boxOf(hat).max.y).toBeCloseTo(6);
  crowd.draw(new THREE.OrthographicCamera(-1, 1, 7, 5.5, -1, 1));
  expect(counts(crowd), "the bound holds the hat where the control puts it").toEqual([2, 1]);
  hat.visible = false;
  crowd.draw(tops);
  expect(boxOf(crowd).max.y).toBeCloseTo(1);
});

test("a socket draws a model at a part, even when only that is in view, and disturbs no other", () => {
  const object = new THREE.Group();
  const { bones } = addLimb(object, "arm");
  bones[2].rotation.z = -Math.PI / 2;
  const { scene, rig, tops, crowd } = crowdOf({ object }, 1);
  const lance = new THREE.Mesh(new THREE.BoxGeometry(1, 40, 1)).translateY(20);
  const lances = new InstancedModel(scene, fromObject3D(lance), { socket: { rig, part: "arm2" } });
  crowd.draw(tops);
  const camera = new THREE.OrthographicCamera(-5, 5, 5, -5, -5, 5).translateX(38);
  lances.draw(camera);
  expectNear(boxOf(crowd, true), (object.updateMatrixWorld(), boxOf(object, true)));
  bones[2].add(lance).updateMatrixWorld();
  expectNear(boxOf(lances), boxOf(lance));
});

test("a clone of the stage shows the same, and then goes its own way", () => {
  const { scene, tops, crowd } = crowdOf({ object: ball() }, 2);
  scene.setEach(tops, { x: [10, 20] });
  crowd.draw(tops);
  crowd.add(crowd.children[0].clone());
  const [copy] = new THREE.Scene().add(crowd).clone().children;
  crowd.draw([tops[0]]);
  expect(counts(crowd)).toEqual([1, 1]);
  expect(counts(copy)).toEqual([2, 2]);
  crowd.dispose();
  expect(boxOf(copy).max.x).toBeCloseTo(21);
  expect(copy.children).toHaveLength(2);
});

test("options that do not fit are refused, and a refused draw changes nothing", () => {
  const { scene, model, rig, tops, crowd } = crowdOf({ object: ball() }, 2);
  const other = crowdOf({ object: ball() }, 1);
  for (const options of [
    { rigs: rig },
    { rig: {} },
    { rig: other.rig },
    { rig: new Rig(scene, { name: "b", prefab: other.model.prefab }) },
    { socket: { rig, part: "nose" } },
    { socket: { part: 1 } },
    { columns: ["team"] },
    { columns: [other.scene.column("team", Uint8Array)] },
    { columns: [scene.column("position", Uint8Array)] },
  ])
    expectRefusal("INVALID_ARGUMENT", () => new InstancedModel(scene, model, options));
  crowd.draw(tops);
  const before = boxOf(crowd);
  expectRefusal("INVALID_ARGUMENT", () => crowd.draw(scene.spawn(900, { x: 5 })));
  expectRefusal("INVALID_ARGUMENT", () => (crowd.children[0].geometry = new THREE.BoxGeometry()));
  expect(boxOf(crowd, true)).toEqual(before);
  rig.dispose();
  expectRefusal("DISPOSED", () => crowd.draw(tops));
});
