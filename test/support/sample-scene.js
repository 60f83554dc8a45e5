import { Clip, Prefab, Rig, Scene } from "worldmatrix";

/**
 * A scene that uses everything a snapshot holds. test/fixtures/snapshot-1-*.bin are snapshots of
 * it, so it must never change.
 */
export function sampleScene(space) {
  const scene = new Scene({ space, convention: space === "3d" ? "cocos2d-x" : "creator" });
  const depth = (props) => (space === "3d" ? props : {});
  scene.createNodes(9, { width: 20, height: 10 });
  scene.despawn([2, 7, 9]);
  scene.root.set({ x: 5, y: -6 });
  scene
    .node(1)
    .set({ parent: 8, x: 1.5, angle: 30, scaleX: -2, ...depth({ z: 7, rotationX: 20 }) });
  scene.node(3).set({ parent: 8, skewX: 10, skewY: -5, anchorX: 1, ...depth({ scaleZ: 3 }) });
  scene.node(4).set({ parent: 3, rotationSkewX: 10.1, rotationSkewY: 0.3, visible: false });
  scene.node(5).set({ parent: null, ignoreAnchorPointForPosition: true, anchorY: 0.25, y: 9 });
  scene.node(8).set({ scaleY: 0.5, zIndex: -1.5, ...depth({ rotationY: -40 }) });
  scene.node(6).additionalTransform = [1, 0.5, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 3, 4, 0, 1];
  scene.createNode({ parent: 8, width: 4, height: 4 });
  scene.node(1).zIndex = 1;
  scene.node(1).zIndex = 0;
  return scene;
}

/** The same, with what format 2 adds. test/fixtures/snapshot-2-*.bin are snapshots of it. */
export function richScene(options) {
  const scene = new Scene(options);
  scene.column("hp", Int16Array);
  scene.column("unused", Float64Array);
  const prefab = new Prefab([
    { name: "top", interpolated: true, cullRadius: 9, alpha: 0.5, columns: { hp: -7 } },
    { name: "bär 🐻", width: 4, height: 2, angle: 30, tint: 0x123456, inheritScale: false },
    { parent: 1, width: 1, height: 1, globalZIndex: -1, inheritRotation: false, visible: false },
  ]);
  const layer = scene.createNode({ childOrder: "y-descending", scaleX: 2 });
  const tops = scene.instantiate(prefab, 3, { parent: layer });
  scene.despawn([tops[1], tops[2] + 2]);
  scene.beginTick();
  scene.setEach(tops, { x: 8, y: [1, 2, 3], angle: 90 });
  scene.createNode({ zIndex: 1, childOrder: "index", ignoreAnchorPointForPosition: true });
  scene.node(3).additionalTransform = [1, 0.5, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 3, 4, 0, 1];
  return scene;
}

/** The Rigs of `riggedScene`, which a snapshot does not hold. */
export function sampleRigs(scene) {
  const clip = (name, node, property, values, end = 1) =>
    new Clip([{ node, property, times: [0, end], values }], { name });
  const prefab = new Prefab([
    { interpolated: true },
    { width: 2, height: 2 },
    { width: 1, height: 3 },
  ]);
  const walk = clip("walk", 1, "x", [0, 10]);
  const walkers = new Rig(scene, {
    name: "walker",
    prefab,
    clips: [
      walk,
      clip("run", 1, "x", [100, 120], 0.5),
      clip("wave", 2, "y", [5, 5]),
      clip("lift", 2, "y", [1, 5]),
    ],
    blends: { move: { by: scene.column("speed", Float32Array), clips: { walk: 0, run: 1 } } },
    layers: { arms: { mask: [2] }, flinch: { additive: true } },
    events: [{ clip: "walk", name: "step", time: 0.25 }],
  });
  return {
    walkers,
    bears: new Rig(scene, { name: "bär 🐻", prefab, clips: [walk], rootMotion: 1 }),
  };
}

/** What version 0.2.0 adds. test/fixtures/snapshot-2-rigs-*.bin are snapshots of it. */
export function riggedScene(options) {
  const scene = new Scene(options);
  const { walkers, bears } = sampleRigs(scene);
  const [plain, fading, interrupted, stopped, ended, layered] = walkers.spawn(7, { y: 3 });
  walkers.play([plain, fading, interrupted, stopped], "walk");
  walkers.play([fading, interrupted], "run", { fade: 1 });
  walkers.play([ended], "run", { loop: false });
  scene.node(layered).set({ columns: { speed: 0.5 } });
  walkers.play([layered], "move");
  walkers.play([layered], "wave", { layer: "arms", weight: 0.5 });
  walkers.play([layered], "lift", { layer: "flinch" });
  bears.play(bears.spawn(1), "walk", { time: 0.75, speed: -2 });

  // A copy with an instance inside it, at 12 to 14.
  const cart = scene.createNode({ interpolated: true });
  scene.instantiate(new Prefab([{}, { name: "wheel" }]), 1, { parent: cart });
  cart.clone();
  const coin = scene.createNode({ x: 100 });

  scene.beginTick();
  walkers.advance(0.125);
  walkers.play([interrupted], "wave", { fade: 0.75 });
  walkers.stop([stopped], { fade: 1 });
  scene.beginTick();
  walkers.advance(0.375);
  bears.advance(0.25);
  // The coin is not interpolated, and yet gets a previous pose.
  cart.x = 30;
  coin.setParent(cart, { keepWorld: true });
  return { scene, walkers, bears };
}
