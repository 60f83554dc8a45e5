// A tree of tiles, drawn by PixiJS 8 in one call.

import { Application, Texture } from "pixi.js";
import { Scene, Viewport, type Node, type NodeProps } from "worldmatrix";
import { SceneSprites } from "worldmatrix/pixi";
import { find, write } from "../shared/dom.js";

const size = { width: 800, height: 600 };
const TINTS = [0xffe08a, 0xc8f07a, 0x4fe0c4, 0x5eb8ff, 0x9b8cff, 0xe07eff, 0xff7070, 0xff9a5e];

export const scene = new Scene();
function branch(parent: Node, props: NodeProps, depth: number): void {
  const joint = scene.createNode({ parent, ...props });
  // Tints multiply down the tree, so each is on a leaf.
  scene.createNode({ parent: joint, width: 90, height: 90, tint: TINTS[depth] });
  if (depth === 0) return;
  for (const x of [-95, 95]) branch(joint, { x, y: -115, scaleX: 0.68, scaleY: 0.68 }, depth - 1);
}
branch(scene.root, { x: 400, y: 450 }, TINTS.length - 1);

const canvas = find("canvas", HTMLCanvasElement);
const app = new Application();
const resolution = devicePixelRatio;
await app.init({ ...size, canvas, resolution, background: "#070914", antialias: true });
const sprites = app.stage.addChild(new SceneSprites({ scene, textures: [Texture.WHITE] }));

// CSS letterboxes this canvas, which a Viewport allows for and PixiJS's own events do not.
const viewport = new Viewport({ frameSize: canvas, designSize: size, policy: "exact-fit" });
canvas.addEventListener("pointerdown", (event) => {
  const node = scene.pick(viewport.convertToUI(viewport.pointerToGL(event, canvas)));
  if (node) node.tint = 0xffffff;
  write("output", node ? `Node ${node.index}` : "No node");
});

const still = matchMedia("(prefers-reduced-motion: reduce)");
app.ticker.add(({ lastTime }) => {
  const spread = 32 + (still.matches ? 0 : 14 * Math.sin(lastTime / 1200));
  const { x, angle } = scene.views;
  // The root is node 0 and the trunk node 1.
  for (let i = 2; i < scene.slotCount; i++) angle[i] = Math.sign(x[i]) * spread;
  scene.markAllDirty();
  sprites.draw();
});
