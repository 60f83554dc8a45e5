// A three.js InstancedMesh that reads its matrices straight from the 3D world view.

import * as THREE from "three";
import { Scene, Viewport } from "worldmatrix";
import { find, write } from "../shared/dom.js";

const ARMS = 8;
const LINKS = 14;
const count = ARMS * LINKS;
const size = { width: 800, height: 600 };

// With a fixed capacity the views are never replaced, so three.js can keep one.
export const scene = new Scene({ space: "3d", capacity: count });
const first = scene.createNodes(count, { x: 1.25, scaleX: 0.9, scaleY: 0.9, scaleZ: 0.9 });
for (let i = 0; i < count; i++) {
  const turn = (2 * Math.PI * i) / count;
  const shoulder = { x: 2 * Math.cos(turn), y: 2 * Math.sin(turn), angle: (360 * i) / count };
  if (i % LINKS === 0) scene.setNodes(first + i, 1, shoulder);
  else scene.reparent(first + i, first + i - 1);
}

const mesh = new THREE.InstancedMesh(
  new THREE.BoxGeometry(),
  new THREE.MeshLambertMaterial(),
  count,
);
const matrices = scene.views.world.subarray(16 * first, 16 * (first + count));
mesh.instanceMatrix = new THREE.InstancedBufferAttribute(matrices, 16);
mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
// Culling and raycasts use this sphere, which three.js would work out once and never again.
mesh.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 15);

function paint(picked?: number): void {
  const colour = new THREE.Color();
  for (let i = 0; i < count; i++) {
    mesh.setColorAt(i, colour.setHSL(Math.floor(i / LINKS) / ARMS, 0.9, i === picked ? 1 : 0.5));
  }
  if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
}
paint();

const stage = new THREE.Scene();
const light = new THREE.DirectionalLight("white", 2);
light.position.set(1, 2, 4);
stage.add(mesh, light, new THREE.AmbientLight("white", 1));
stage.background = new THREE.Color("#070914");
const camera = new THREE.PerspectiveCamera(45, size.width / size.height);
camera.position.z = 23;

const canvas = find("canvas", HTMLCanvasElement);
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.setPixelRatio(devicePixelRatio);
renderer.setSize(size.width, size.height, false);
const viewport = new Viewport({ frameSize: canvas, designSize: size, policy: "exact-fit" });

// scene.pick looks straight down the z axis, so a perspective camera needs a ray.
canvas.addEventListener("pointerdown", (event) => {
  const { x, y } = viewport.pointerToGL(event, canvas);
  const clip = new THREE.Vector2((2 * x) / size.width - 1, (2 * y) / size.height - 1);
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(clip, camera);
  const picked = raycaster.intersectObject(mesh).at(0)?.instanceId;
  paint(picked);
  write("output", picked === undefined ? "No node" : `Node ${first + picked}`);
});

const still = matchMedia("(prefers-reduced-motion: reduce)");
renderer.setAnimationLoop((time) => {
  const phase = still.matches ? 0 : time / 1000;
  const { angle, rotationY } = scene.views;
  for (let i = 0; i < count; i++) {
    if (i % LINKS === 0) continue;
    angle[first + i] = 14 * Math.cos(phase - 0.2 * (i % LINKS));
    rotationY[first + i] = -8 * Math.cos(0.7 * phase);
  }
  scene.markDirty(first, count);
  scene.update();
  mesh.instanceMatrix.needsUpdate = true;
  renderer.render(stage, camera);
});
