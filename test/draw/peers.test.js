// Frustums and rays against three.js, and colours against PixiJS.

import * as THREE from "three";
import { describe, expect, test, vi } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose } from "../support/expect.js";
import { range, seeded } from "../support/random.js";

/** The same 600 quads in both libraries: floors, walls and any others, on stretched parents. */
function createPair(seed) {
  const random = seeded(seed);
  const around = (reach) => Math.fround((2 * random() - 1) * reach);
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const material = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
  const meshes = [new THREE.Group()];
  for (const index of range(1, 601)) {
    const isGroup = index <= 6;
    const parent = isGroup ? 0 : Math.floor(7 * random());
    const [width, height] = [5 + 40 * random(), 5 + 40 * random()];
    const mesh = new THREE.Mesh(new THREE.PlaneGeometry(width, height), material);
    const turn = () => (index % 3 ? around(3) : (Math.round(around(2)) * Math.PI) / 2);
    mesh.position.set(around(150), around(150), around(150));
    mesh.rotation.set(turn(), turn(), turn());
    mesh.scale.setScalar(isGroup ? 1.25 + around(0.5) : 1);
    if (!isGroup) mesh.scale.x = index % 2 ? -2 : 0.5;
    meshes[parent].add(mesh);
    meshes.push(mesh);
    const { x: scaleX, y: scaleY, z: scaleZ } = mesh.scale;
    scene.createNode({
      ...{ ...mesh.position, quaternion: mesh.quaternion, scaleX, scaleY, scaleZ, width, height },
      parent: scene.node(parent),
    });
    mesh.name = index;
  }
  meshes[0].updateMatrixWorld();
  return { scene, meshes: meshes.slice(1), around };
}

function camerasOf(around) {
  return range(0, 12).map((i) => {
    const camera =
      i % 3
        ? new THREE.PerspectiveCamera(50 + around(30), 1.6, 5, 250)
        : new THREE.OrthographicCamera(-90, 120, 70, -50, -20, 200);
    camera.position.set(around(200), around(200), around(200));
    camera.lookAt(around(50), around(50), around(50));
    camera.updateMatrixWorld();
    const view = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    return { view: view.elements, frustum: new THREE.Frustum().setFromProjectionMatrix(view) };
  });
}

const namesOf = (meshes) => meshes.map(({ name }) => name);

describe.each([1, 2])("three.js, seed %d", (seed) => {
  test("inView finds the spheres that a Frustum does", () => {
    const { scene, meshes, around } = createPair(seed);
    for (const { name } of meshes) scene.node(name).cullRadius = 1 + (name % 20);
    for (const { view, frustum } of camerasOf(around)) {
      const meets = ({ name, matrixWorld }) =>
        frustum.intersectsSphere(
          new THREE.Sphere(new THREE.Vector3(), 1 + (name % 20)).applyMatrix4(matrixWorld),
        );
      expect([...scene.inView(view)]).toEqual(namesOf(meshes.filter(meets)));
      expect(scene.inView(view).length).toBeGreaterThan(0);
    }
  });

  test("pack keeps the quads that are not wholly outside a plane, floors and walls too", () => {
    const { scene, meshes, around } = createPair(seed);
    for (const { view, frustum } of camerasOf(around)) {
      const isKept = ({ geometry, matrixWorld }) => {
        const corners = range(0, 4).map((i) =>
          new THREE.Vector3()
            .fromBufferAttribute(geometry.attributes.position, i)
            .applyMatrix4(matrixWorld),
        );
        return frustum.planes.every((plane) => corners.some((c) => plane.distanceToPoint(c) >= 0));
      };
      const kept = scene.pack({ cull: Float64Array.from(view) }).indices.toSorted();
      expect([...kept]).toEqual(namesOf(meshes.filter(isKept)));
    }
  });

  test("raycast hits what a Raycaster does, in the same order", () => {
    const { scene, meshes, around } = createPair(seed);
    let hitCount = 0;
    for (const i of range(0, 100)) {
      const [origin, to] = [200, 50].map((r) => new THREE.Vector3(around(r), around(r), around(r)));
      const direction = to.sub(origin);
      const maxDistance = i % 2 ? 200 : Infinity;
      const caster = new THREE.Raycaster(origin, direction.clone().normalize(), 0, maxDistance);
      const hits = caster.intersectObjects(meshes, false);
      const asked = [];
      const filter = (node) => void asked.push(node.index);
      expect(scene.raycast(origin, direction, { maxDistance, filter })).toBeNull();
      expect(asked).toEqual(namesOf(hits.map(({ object }) => object)));
      if (hits.length === 0) continue;
      const { node, distance, point } = scene.raycast(origin, direction, { maxDistance });
      expect(node.index).toBe(hits[0].object.name);
      expectClose(
        [distance, point.x, point.y, point.z],
        [hits[0].distance, ...hits[0].point],
        5e-3,
      );
      hitCount++;
    }
    expect(hitCount).toBeGreaterThan(50);
  });
});

test("colours multiply down the tree as in PixiJS", async () => {
  // PixiJS looks at the browser's name as it loads.
  vi.stubGlobal("navigator", { userAgent: "" });
  const { Container } = await import("pixi.js");
  vi.unstubAllGlobals();
  const random = seeded(3);
  const scene = new Scene();
  const containers = [new Container()];
  const depths = [0];
  for (const index of range(1, 300)) {
    const parent = Math.floor(random() * index);
    const color = { tint: Math.floor(2 ** 24 * random()) | 0x808080, alpha: 0.5 + random() / 2 };
    scene.createNode({ ...color, parent: scene.node(parent), width: 1, height: 1 });
    containers.push(containers[parent].addChild(new Container(color)));
    depths.push(depths[parent] + 1);
  }
  const { count, indices, colors } = scene.pack({ colors: true });
  expect(count).toBe(299);
  indices.forEach((index, place) => {
    const tint = containers[index].getGlobalTint();
    const alpha = 255 * containers[index].getGlobalAlpha();
    // PixiJS rounds a tint down at each level below the first, and we round once.
    const slack = [...Array(3).fill(depths[index] - 1), 0.501];
    const expected = [tint >> 16, (tint >> 8) & 255, tint & 255, alpha];
    expectClose(colors.subarray(4 * place, 4 * place + 4), expected, slack);
  });
});
