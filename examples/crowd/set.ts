// The renderer, the camera, the light and the ground.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { InstancedModel } from "worldmatrix/three";
import { find } from "../shared/dom.js";

const SKY = "#070914";

export const frame = find(".stage", HTMLElement);
export const camera = new THREE.PerspectiveCamera(45, 1, 0.5, 400);
camera.position.set(0, 7, 17);
const controls = new OrbitControls(camera, frame);
Object.assign(controls, { maxPolarAngle: 1.5, minDistance: 3, maxDistance: 200 });

const ground = new THREE.Mesh(
  new THREE.CircleGeometry(160, 64).rotateX(-Math.PI / 2),
  new THREE.MeshLambertMaterial({ color: "#2a3150" }),
);
ground.receiveShadow = true;

/** Lies under the selected fighter. */
export const ring = new THREE.Mesh(
  new THREE.RingGeometry(0.8, 1, 32).rotateX(-Math.PI / 2),
  new THREE.MeshBasicMaterial({ color: "#4fe0c4" }),
);

const stage = new THREE.Scene().add(ground, ring, new THREE.HemisphereLight("white", "#445", 1.2));
stage.background = new THREE.Color(SKY);
stage.fog = new THREE.Fog(SKY, 40, 380);

export interface Painter {
  readonly name: string;
  /** The class that suits its renderer. */
  readonly Model: typeof InstancedModel;
  /** Takes the place of the last painter's canvas. */
  start(): void;
  /** Returns the number of draw calls. */
  paint(crowd: THREE.Object3D, hasShadows: boolean): number;
  dispose(): void;
}

async function rendererOf(isWebGPU: boolean) {
  const options = { antialias: true };
  if (!isWebGPU)
    return { renderer: new THREE.WebGLRenderer(options), Model: InstancedModel, name: "WebGL 2" };
  const [three, adapter] = await Promise.all([
    import("three/webgpu"),
    import("worldmatrix/three/webgpu"),
  ]);
  const renderer = await new three.WebGPURenderer(options).init();
  const name = "isWebGPUBackend" in renderer.backend ? "WebGPU" : "WebGL fallback";
  return { renderer, Model: adapter.InstancedModel, name };
}

export async function createPainter(isWebGPU: boolean): Promise<Painter> {
  const { renderer, Model, name } = await rendererOf(isWebGPU);
  renderer.shadowMap.enabled = true;
  renderer.info.autoReset = false;
  // A light's shadow map belongs to one renderer.
  const sun = new THREE.DirectionalLight("white", 2.2);
  sun.position.set(25, 50, 30);
  sun.shadow.mapSize.set(2048, 2048);
  Object.assign(sun.shadow.camera, { left: -45, right: 45, top: 45, bottom: -45 });
  let size = "";

  return {
    ...{ name, Model },
    start() {
      renderer.domElement.setAttribute("aria-label", "A battle of animated characters");
      frame.prepend(renderer.domElement);
      stage.add(sun);
      camera.coordinateSystem = renderer.coordinateSystem;
      camera.aspect = frame.clientWidth / frame.clientHeight || 1;
      camera.updateProjectionMatrix();
    },
    paint(crowd, hasShadows) {
      const { clientWidth: width, clientHeight: height } = frame;
      if (size !== (size = [width, height, devicePixelRatio].join()) && width * height > 0) {
        renderer.setDrawingBufferSize(width, height, devicePixelRatio);
        camera.aspect = width / height;
        camera.updateProjectionMatrix();
      }
      sun.castShadow = hasShadows;
      renderer.info.reset();
      renderer.render(stage.add(crowd), camera);
      stage.remove(crowd);
      const { render } = renderer.info;
      return "drawCalls" in render ? render.drawCalls : render.calls;
    },
    dispose() {
      sun.removeFromParent().dispose();
      renderer.domElement.remove();
      renderer.dispose();
    },
  };
}
