import { Prefab, Scene } from "worldmatrix";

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
