// The renderer, the camera, the light and the ground.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { find } from "../shared/dom.js";

const SKY = "#070914";

export const canvas = find("canvas", HTMLCanvasElement);
export const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;

export const camera = new THREE.PerspectiveCamera(45, 1, 0.5, 400);
camera.position.set(0, 7, 17);
const controls = new OrbitControls(camera, canvas);
Object.assign(controls, { maxPolarAngle: 1.5, minDistance: 3, maxDistance: 200 });

new ResizeObserver(() => {
  const { clientWidth, clientHeight } = canvas;
  if (clientWidth === 0 || clientHeight === 0) return;
  renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
  camera.aspect = clientWidth / clientHeight;
  camera.updateProjectionMatrix();
}).observe(canvas);

export const sun = new THREE.DirectionalLight("white", 2.2);
sun.position.set(25, 50, 30);
sun.shadow.mapSize.set(2048, 2048);
Object.assign(sun.shadow.camera, { left: -45, right: 45, top: 45, bottom: -45 });

const ground = new THREE.Mesh(
  new THREE.CircleGeometry(150, 64).rotateX(-Math.PI / 2),
  new THREE.MeshLambertMaterial({ color: "#2a3150" }),
);
ground.receiveShadow = true;

/** Lies under the selected character. */
export const ring = new THREE.Mesh(
  new THREE.RingGeometry(0.8, 1, 32).rotateX(-Math.PI / 2),
  new THREE.MeshBasicMaterial({ color: "#ff7eb0" }),
);

export const stage = new THREE.Scene();
stage.add(sun, ground, ring, new THREE.HemisphereLight("white", "#445", 1.2));
stage.background = new THREE.Color(SKY);
stage.fog = new THREE.Fog(SKY, 40, 380);
