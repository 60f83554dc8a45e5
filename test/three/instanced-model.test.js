// What needs no GPU. test/browser/instanced-model.test.js has the pixels.

import * as THREE from "three";
import { expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { fromObject3D, InstancedModel } from "worldmatrix/three";
import { expectRefusal } from "../support/expect.js";
import { addLimb } from "./rigs.js";

function crowd(count = 3) {
  const object = new THREE.Group();
  const { mesh } = addLimb(object, "arm", { material: new THREE.MeshStandardMaterial() });
  const model = fromObject3D(object);
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const tops = scene.instantiate(model.prefab, count).slice();
  return { mesh, model, scene, tops, instanced: new InstancedModel(scene, model) };
}

test("it shows nothing until it draws, or when every instance is hidden", () => {
  const { scene, tops, instanced } = crowd();
  const [batch] = instanced.children;
  const frustum = new THREE.Frustum().setFromProjectionMatrix(new THREE.Matrix4());
  const isRendered = () => !batch.frustumCulled || frustum.intersectsObject(batch);
  expect(isRendered()).toBe(false);
  // As post-processing passes do.
  batch.visible = !!batch.visible;
  batch.frustumCulled = true;
  instanced.draw(tops);
  expect([batch.visible, batch.frustumCulled, batch.geometry.instanceCount]).toEqual([
    true,
    false,
    3,
  ]);
  scene.root.visible = false;
  instanced.draw(tops);
  expect(isRendered()).toBe(false);
});

test("drawing disturbs no result that the caller holds, nor the change report", () => {
  const { scene, tops, instanced } = crowd();
  scene.update();
  scene.node(tops[0]).x = 1;
  const view = { x: -9, y: -9, width: 18, height: 18 };
  const held = [scene.members(tops, 2), scene.inView(view), scene.drawOrder()];
  const copies = held.map((each) => each.slice());
  instanced.draw(held[1]);
  instanced.draw([tops[2], -1]);
  expect(held).toEqual(copies);
  expect(scene.update()).toBe(6);
});

test("a refused draw leaves the last one on show", () => {
  const { scene, tops, instanced } = crowd();
  instanced.draw(tops);
  const loose = scene.createNode().index;
  for (const bad of [undefined, 7, [1e9], [0.5], Array(500).fill(loose)]) {
    const error = expectRefusal("INVALID_ARGUMENT", () => instanced.draw(bad));
    expect(error.message).toContain("InstancedModel.draw");
  }
  expectRefusal("CAPACITY", () => instanced.draw({ length: 1e9 }));
  expect(instanced.children[0].geometry.instanceCount).toBe(3);
});

test("it needs a live 3D scene and a model", () => {
  const { scene, model, tops, instanced } = crowd();
  expectRefusal("INVALID_ARGUMENT", () => new InstancedModel(new THREE.Scene(), model));
  expectRefusal("NEEDS_3D", () => new InstancedModel(new Scene(), model));
  for (const bad of [undefined, new THREE.Group(), { prefab: new Prefab([{}]) }])
    expectRefusal("INVALID_ARGUMENT", () => new InstancedModel(scene, bad));
  scene.dispose();
  expectRefusal("DISPOSED", () => instanced.draw(tops));
  expectRefusal("DISPOSED", () => new InstancedModel(scene, model));
});

test("a model without meshes draws nothing", () => {
  const { scene } = crowd();
  const model = fromObject3D(new THREE.Group());
  const instanced = new InstancedModel(scene, model);
  instanced.draw(scene.instantiate(model.prefab, 2));
  expect(instanced.children).toEqual([]);
});

test("dispose() frees its copies, and none of the model's own", () => {
  const { mesh, tops, instanced } = crowd();
  const [batch] = instanced.children;
  const freed = [];
  const watched = [batch.geometry, batch.material, mesh.geometry, mesh.material];
  watched.forEach((each, i) => each.addEventListener("dispose", () => freed.push(i)));
  instanced.dispose();
  instanced.dispose();
  expect(freed).toEqual([0, 1]);
  expectRefusal("DISPOSED", () => instanced.draw(tops));
});

test("a material's copy loses nothing, and is the crowd's own", () => {
  class Glowing extends THREE.ShaderMaterial {
    #heat = 0;
    glow = 1;
    get heat() {
      return this.#heat;
    }
    set heat(value) {
      this.#heat = value;
    }
  }
  const { texture } = new THREE.WebGLRenderTarget();
  const uniforms = {
    map: { value: texture },
    time: { value: 0 },
    tint: { value: new THREE.Color(1, 0, 0) },
  };
  const material = Object.assign(new Glowing({ uniforms }), { glow: 2, heat: 3 });
  material.userData = { color: new THREE.Color(), material };
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(), material);
  const calls = [];
  mesh.onBeforeRender = (...given) => calls.push(given);
  const [child] = new InstancedModel(new Scene({ space: "3d" }), fromObject3D(mesh)).children;

  const copy = child.material;
  expect([copy instanceof Glowing, copy.glow, copy.heat]).toEqual([true, 2, 3]);
  expect(copy.userData.color).toBe(material.userData.color);
  expect(copy.uniforms.map.value).toBe(texture);
  uniforms.time.value = 5;
  expect(copy.uniforms.time.value).toBe(5);
  copy.uniforms.time.value = 6;
  copy.uniforms.tint.value.g = 1;
  expect([uniforms.time.value, uniforms.tint.value.g]).toEqual([5, 0]);
  const renderer = { isWebGLRenderer: true };
  child.onBeforeRender(renderer, 7);
  expect(calls).toEqual([[renderer, 7]]);
});
