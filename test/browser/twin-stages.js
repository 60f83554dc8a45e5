// Runs in the page: one crowd drawn by InstancedModel, and by three.js itself from clones.

import * as THREE from "three";
import { CSM } from "three/addons/csm/CSM.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import * as TSL from "three/tsl";
import { MeshLambertNodeMaterial, WebGPURenderer } from "three/webgpu";
import * as worldmatrix from "worldmatrix";
import * as forWebGL from "worldmatrix/three";
import * as forWebGPU from "worldmatrix/three/webgpu";
import { addLimb, turn } from "../three/rigs.js";

const SIZE = 128;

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
  objectSpace: () =>
    new THREE.MeshPhongMaterial({ normalMap: checks(), normalMapType: THREE.ObjectSpaceNormalMap }),
  glass: () => new THREE.MeshLambertMaterial({ color: "red", transparent: true, opacity: 0.6 }),
  tinted,
  nodes: () =>
    new MeshLambertNodeMaterial({
      positionNode: TSL.positionLocal.mul(TSL.vec3(1.5, 1, 0.5)),
      colorNode: TSL.vec3(TSL.uv(), 1),
    }),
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
function creature({ material = "standard", bindMode, hasLevels }) {
  const object = new THREE.Group();
  const [left, right] = [-0.6, 0.6].map((x) => new THREE.Group().translateX(x));
  object.add(left, right);
  right.scale.set(-1, 0.7, 1);
  const { bones } = addLimb(left, "left", { material: MATERIALS[material](), bindMode });
  addLimb(right, "right", { material: MATERIALS[material](), boneCount: 2 });

  const geometry = new THREE.BoxGeometry().toNonIndexed();
  geometry.groups = [0, 1].map((i) => ({ start: 18 * i, count: 18, materialIndex: i }));
  geometry.morphAttributes.position = [geometry.clone().scale(2, 1, 1).attributes.position];
  const box = new THREE.Mesh(geometry, [MATERIALS[material](), MATERIALS.phong()]);
  box.morphTargetInfluences[0] = 0.5;
  // Two slices of one buffer, as gltfpack writes morph targets.
  const targets = geometry.morphAttributes.position;
  const both = Float32Array.of(...geometry.attributes.position.array, ...targets[0].array);
  const slice = (i) => new THREE.InterleavedBuffer(both.subarray(108 * i, 108 * (i + 1)), 3);
  geometry.setAttribute("position", new THREE.InterleavedBufferAttribute(slice(0), 3, 0));
  targets[0] = new THREE.InterleavedBufferAttribute(slice(1), 3, 0);
  box.rotation.set(0.5, 0.3, 0.7);
  bones[2].add(Object.assign(box.translateY(1), { name: "box" }));
  bones[2].scale.set(1.5, 0.7, 1);
  if (hasLevels) {
    const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 8, 4), MATERIALS[material]());
    object.add(new THREE.LOD().addLevel(box, 0).addLevel(ball, 15));
  }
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

/** How far apart two pictures are, summed over the pixels. */
const distance = (a, b) => a.reduce((sum, level, i) => sum + Math.abs(level - b[i]), 0);

class TwinStages {
  camera = new THREE.PerspectiveCamera(40);
  /** Software WebGPU cannot show a canvas. */
  target = new THREE.WebGLRenderTarget(SIZE, SIZE, { colorSpace: THREE.SRGBColorSpace });
  /** Of each instance: its top, and its twin in three.js. */
  members = [];

  /** `backEnd` is "WebGLRenderer", or else WebGPURenderer's: "WebGPU" or "WebGL". */
  static async create({ threads, backEnd = "WebGLRenderer", ...options } = {}) {
    const shared = threads && { threads, capacity: 1000 };
    const settings = { space: "3d", rotationMode: "quaternion", ...shared };
    const scene = await worldmatrix.Scene.create(settings);
    if (threads && scene.threads !== threads) throw new Error("The workers did not start.");
    if (backEnd === "WebGLRenderer")
      return new TwinStages(options, scene, new THREE.WebGLRenderer(), forWebGL);
    const renderer = await new WebGPURenderer({ forceWebGL: backEnd === "WebGL" }).init();
    if (!renderer.backend[`is${backEnd}Backend`]) throw new Error(`There is no ${backEnd}.`);
    return new TwinStages(options, scene, renderer, forWebGPU);
  }

  constructor({ lamp, shadows = true, rigged, ...looks }, scene, renderer, { InstancedModel }) {
    Object.assign(this, { scene, renderer, InstancedModel }, creature(looks));
    renderer.setSize(SIZE, SIZE);
    renderer.shadowMap.enabled = shadows;
    this.camera.position.set(0, 8, 13);
    this.camera.lookAt(0, 1, 0);
    // Either entry's model serves both.
    this.model = forWebGL.fromObject3D(this.object, [this.animation]);
    const { prefab, clips } = this.model;
    this.rig = rigged && new worldmatrix.Rig(scene, { name: "creature", prefab, clips });
    this.team = scene.column("team", Uint8Array);
    this.instanced = new InstancedModel(scene, this.model, { rig: this.rig, columns: [this.team] });
    this.stock = new THREE.Group();
    this.stage = litStage(lamp).add(this.instanced, this.stock);
    this.stage.background = new THREE.Color();
  }

  /** Adds a square of instances, each at its own time. Every `mirrorEvery`th is mirrored. */
  add(side, { mirrorEvery = Infinity, y = 0 } = {}) {
    const { scene, rig, model } = this;
    (rig?.spawn(side ** 2) ?? scene.instantiate(model.prefab, side ** 2)).forEach((top, i) => {
      const twin = new THREE.Group().add(clone(this.object));
      const [size, time] = [2 / side, (0.37 * i) % 2];
      const place = (n) => 4.5 * size * (n - (side - 1) / 2);
      twin.position.set(place(i % side), y, place(Math.floor(i / side)));
      twin.rotation.y = i;
      twin.scale.set((i + 1) % mirrorEvery === 0 ? -size : size, size, 0.8 * size);
      const mixer = new THREE.AnimationMixer(twin);
      mixer.clipAction(this.animation).play();
      mixer.update(time);
      this.stock.add(twin);
      twin.traverse((each) => {
        each.frustumCulled = false;
        // A detached mesh is placed by moving it, and not its bones.
        if (each.bindMode !== "detached") return;
        const still = clone(twin.children[0]);
        still.updateMatrixWorld();
        each.skeleton = still.getObjectByName(each.name).skeleton;
      });

      const node = scene.node(top);
      node.setPosition(twin.position);
      node.setQuaternion(twin.quaternion);
      node.setScale(twin.scale);
      if (rig) rig.play([top], "sway", { time });
      else model.clips[0].apply(scene, [top], time);
      this.members.push({ top, node, twin });
    });
    return this;
  }

  draw() {
    this.instanced.draw(this.members.map(({ top }) => top));
    return this;
  }

  /** Calls `edit` with each mesh of both crowds. */
  edit(edit) {
    for (const crowd of [this.instanced, this.stock])
      crowd.traverse((each) => each.isMesh && edit(each));
    return this;
  }

  async picture(shown) {
    for (const each of this.stage.children)
      if (each.isGroup || each instanceof this.InstancedModel) each.visible = each === shown;
    const { renderer, target } = this;
    // WebGPURenderer draws shadows once a frame.
    if (renderer.isWebGPURenderer) await new Promise(requestAnimationFrame);
    renderer.setRenderTarget(target);
    renderer.render(this.stage, this.camera);
    let pixels = new Uint8Array(4 * SIZE ** 2);
    if (renderer.isWebGPURenderer)
      pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE);
    else renderer.readRenderTargetPixels(target, 0, 0, SIZE, SIZE, pixels);
    return { pixels, calls: this.renderer.info.render.calls };
  }

  /**
   * The shares of the picture that the crowd changes, and that the two ways of drawing it differ in; and
   * how strongly ours shows, beside three.js's.
   */
  async compare(crowd = this.instanced) {
    const empty = await this.picture(null);
    const stock = await this.picture(this.stock);
    const ours = await this.picture(crowd);
    return {
      covered: difference(stock.pixels, empty.pixels),
      differing: difference(stock.pixels, ours.pixels),
      strength: distance(ours.pixels, empty.pixels) / distance(stock.pixels, empty.pixels),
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

Object.assign(window, { TwinStages, THREE, TSL, CSM, MATERIALS, forWebGL, forWebGPU });
