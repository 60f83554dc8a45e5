// Runs in the page: one crowd drawn by InstancedModel, and by three.js itself from clones.

import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Scene } from "worldmatrix";
import { fromObject3D, InstancedModel } from "worldmatrix/three";
import { addLimb, turn } from "../three/rigs.js";

const SIZE = 192;

function checks() {
  const texels = Uint8Array.from({ length: 64 }, (_, i) => (((i >> 2) + (i >> 4)) % 2 ? 255 : 60));
  return Object.assign(new THREE.DataTexture(texels, 4, 4), { needsUpdate: true });
}

function tinted() {
  const material = new THREE.MeshLambertMaterial();
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = shader.vertexShader.replace(
      "#include <begin_vertex>",
      "$&\ntransformed.x *= 1.5;",
    );
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <color_fragment>",
      "diffuseColor.g = 0.1;",
    );
  };
  return material;
}

const MATERIALS = {
  standard: () => new THREE.MeshStandardMaterial({ color: "orange", roughness: 0.4 }),
  phong: () => new THREE.MeshPhongMaterial({ color: "skyblue", flatShading: true }),
  basic: () => new THREE.MeshBasicMaterial({ map: checks() }),
  normal: () => new THREE.MeshNormalMaterial(),
  backSide: () => new THREE.MeshToonMaterial({ side: THREE.BackSide }),
  cutOut: () =>
    new THREE.MeshLambertMaterial({ map: checks(), alphaTest: 0.5, side: THREE.DoubleSide }),
  bumpy: () =>
    new THREE.MeshPhysicalMaterial({
      normalMap: checks(),
      displacementMap: checks(),
      displacementScale: 0.2,
    }),
  tinted,
  shader: () =>
    new THREE.ShaderMaterial({
      vertexShader: `#include <skinning_pars_vertex>
        varying vec3 colour;
        void main() {
          vec3 transformed = position;
          #include <skinbase_vertex>
          #include <skinning_vertex>
          colour = abs(normalize(normalMatrix * normal));
          gl_Position = projectionMatrix * modelViewMatrix * vec4(transformed, 1.0);
        }`,
      fragmentShader: "varying vec3 colour; void main() { gl_FragColor = vec4(colour, 1.0); }",
    }),
};

/** Two skins, and on the end of one a sheared, morphed box in two materials: four draw calls. */
function creature({ material, bindMode }) {
  const object = new THREE.Group();
  const [left, right] = [-0.6, 0.6].map((x) => new THREE.Group().translateX(x));
  object.add(left, right);
  right.scale.set(-1, 0.7, 1);
  const { bones } = addLimb(left, "left", { material: MATERIALS[material](), bindMode });
  addLimb(right, "right", { material: MATERIALS.standard(), boneCount: 2 });

  const geometry = new THREE.BoxGeometry().toNonIndexed();
  geometry.groups = [0, 1].map((i) => ({ start: 18 * i, count: 18, materialIndex: i }));
  geometry.morphAttributes.position = [geometry.clone().scale(2, 1, 1).attributes.position];
  const box = new THREE.Mesh(geometry, [MATERIALS[material](), MATERIALS.phong()]);
  box.morphTargetInfluences[0] = 0.5;
  box.rotation.set(0.5, 0.3, 0.7);
  bones[2].add(Object.assign(box.translateY(1), { name: "box" }));
  bones[2].scale.set(1.5, 0.7, 1);
  object.traverse((each) => (each.castShadow = each.receiveShadow = true));

  const sway = [turn(0, 0, -0.7), turn(0.8, 0.5, 0.9), turn(0, 0, -0.7)].flatMap((q) => [...q]);
  const tracks = ["left1", "left2", "right1"].map(
    (name) => new THREE.QuaternionKeyframeTrack(`${name}.quaternion`, [0, 1, 2], sway),
  );
  return { object, animation: new THREE.AnimationClip("sway", -1, tracks) };
}

function litStage(lamp) {
  const light =
    lamp === "point" ? new THREE.PointLight("white", 300) : new THREE.DirectionalLight("white", 2);
  light.position.set(5, 9, 6);
  light.castShadow = true;
  light.shadow.normalBias = 0.05;
  if (lamp !== "point")
    Object.assign(light.shadow.camera, { left: -9, right: 9, top: 9, bottom: -9 });
  light.shadow.mapSize.set(256, 256);
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(30, 30), new THREE.MeshLambertMaterial());
  floor.rotateX(-Math.PI / 2).receiveShadow = true;
  return new THREE.Scene().add(light, floor, new THREE.AmbientLight("white", 0.4));
}

/** The share of the pixels that plainly differ. */
function difference(a, b) {
  let count = 0;
  for (let i = 0; i < a.length; i += 4)
    if ([0, 1, 2].some((channel) => Math.abs(a[i + channel] - b[i + channel]) > 8)) count++;
  return count / SIZE ** 2;
}

class TwinStages {
  renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
  camera = new THREE.PerspectiveCamera(40);
  /** Of each instance: its top, and its twin in three.js. */
  members = [];

  static async create({ threads, ...options } = {}) {
    const shared = threads && { threads, capacity: 1000 };
    const scene = await Scene.create({ space: "3d", rotationMode: "quaternion", ...shared });
    if (threads && scene.threads !== threads) throw new Error("The workers did not start.");
    return new TwinStages(options, scene);
  }

  constructor({ material = "standard", bindMode, lamp, shadows = true } = {}, scene) {
    this.scene = scene;
    this.renderer.setSize(SIZE, SIZE);
    this.renderer.shadowMap.enabled = shadows;
    document.body.append(this.renderer.domElement);
    this.camera.position.set(0, 8, 13);
    this.camera.lookAt(0, 1, 0);
    Object.assign(this, creature({ material, bindMode }));
    this.model = fromObject3D(this.object, [this.animation]);
    this.instanced = new InstancedModel(this.scene, this.model);
    this.stock = new THREE.Group();
    this.stage = litStage(lamp).add(this.instanced, this.stock);
  }

  /** Adds a square of instances, each at its own time. Every `mirrorEvery`th is mirrored. */
  add(side, { mirrorEvery = Infinity, y = 0 } = {}) {
    this.scene.instantiate(this.model.prefab, side * side).forEach((top, i) => {
      const twin = new THREE.Group().add(clone(this.object));
      const [size, time] = [2 / side, (0.37 * i) % 2];
      const place = (n) => 4.5 * size * (n - (side - 1) / 2);
      twin.position.set(place(i % side), y, place(Math.floor(i / side)));
      twin.rotation.y = i;
      twin.scale.set((i + 1) % mirrorEvery === 0 ? -size : size, size, 0.8 * size);
      twin.traverse((each) => (each.frustumCulled = false));
      const mixer = new THREE.AnimationMixer(twin);
      mixer.clipAction(this.animation).play();
      mixer.update(time);
      this.stock.add(twin);

      const node = this.scene.node(top);
      node.setPosition(twin.position);
      node.setQuaternion(twin.quaternion);
      node.setScale(twin.scale);
      this.model.clips[0].apply(this.scene, [top], time);
      this.members.push({ top, node, twin });
    });
    return this;
  }

  draw() {
    this.instanced.draw(this.members.map(({ top }) => top));
    return this;
  }

  #picture(shown) {
    for (const each of [this.instanced, this.stock]) each.visible = each === shown;
    this.renderer.render(this.stage, this.camera);
    const [gl, pixels] = [this.renderer.getContext(), new Uint8Array(4 * SIZE ** 2)];
    gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return { pixels, calls: this.renderer.info.render.calls };
  }

  /** The shares of the picture that the crowd changes, and that the two ways of drawing it differ in. */
  compare() {
    const [empty, stock, ours] = [null, this.stock, this.instanced].map((each) =>
      this.#picture(each),
    );
    return {
      covered: difference(stock.pixels, empty.pixels),
      differing: difference(stock.pixels, ours.pixels),
      calls: ours.calls - empty.calls,
    };
  }

  async loseContext() {
    const event = (name) =>
      new Promise((resolve) =>
        this.renderer.domElement.addEventListener(name, () => setTimeout(resolve)),
      );
    const extension = this.renderer.getContext().getExtension("WEBGL_lose_context");
    extension.loseContext();
    await event("webglcontextlost");
    extension.restoreContext();
    await event("webglcontextrestored");
  }
}

window.TwinStages = TwinStages;
