// A PixiJS 8 instanced Mesh over pack(). A ParticleContainer would not do: it cannot take a matrix.

import { Application, Buffer, BufferUsage, Geometry, Mesh, Shader } from "pixi.js";
import { Scene, Viewport, type Node, type NodeProps } from "worldmatrix";
import { find, write } from "../shared/dom.js";

const size = { width: 800, height: 600 };

export const scene = new Scene();
function branch(parent: Node, props: NodeProps, depth: number): void {
  const node = scene.createNode({ parent, width: 90, height: 90, ...props });
  const child = { y: 115, scaleX: 0.68, scaleY: 0.68 };
  if (depth === 0) return;
  branch(node, { ...child, x: -95, angle: 32 }, depth - 1);
  branch(node, { ...child, x: 95, angle: -32 }, depth - 1);
}
branch(scene.root, { x: 400, y: 150 }, 8);

const canvas = find("canvas", HTMLCanvasElement);
const app = new Application();
const resolution = devicePixelRatio;
await app.init({
  ...size,
  canvas,
  resolution,
  background: "#070914",
  preference: "webgl",
  antialias: true,
});

// Without shrinkToFit, a frame with fewer quads reuses the GPU's buffer.
const usage = BufferUsage.VERTEX | BufferUsage.COPY_DST;
const quads = new Buffer({ data: new Float32Array(6), usage, shrinkToFit: false });
const nodes = new Buffer({ data: new Uint32Array(1), usage, shrinkToFit: false });
const column = (offset: number) => ({
  buffer: quads,
  format: "float32x2" as const,
  stride: 24,
  offset,
  instance: true,
});
const geometry = new Geometry({
  attributes: {
    aPosition: [0, 0, 1, 0, 1, 1, 0, 1],
    aAxisX: column(0),
    aAxisY: column(8),
    aOrigin: column(16),
    aNode: { buffer: nodes, format: "uint32", instance: true },
  },
  indexBuffer: [0, 1, 2, 0, 2, 3],
});

const vertex = `#version 300 es
in vec2 aPosition, aAxisX, aAxisY, aOrigin;
in uint aNode;
uniform mat3 uProjectionMatrix, uWorldTransformMatrix, uTransformMatrix;
uniform int uPicked;
out vec3 vColour;
void main() {
  vec2 world = aAxisX * aPosition.x + aAxisY * aPosition.y + aOrigin;
  vec3 clip = uProjectionMatrix * uWorldTransformMatrix * uTransformMatrix * vec3(world, 1.0);
  gl_Position = vec4(clip.xy, 0.0, 1.0);
  vec3 hue = 0.6 + 0.4 * cos(float(aNode) / 81.0 + vec3(0.0, 2.1, 4.2));
  vColour = int(aNode) == uPicked ? vec3(1.0) : hue;
}`;
const fragment = `#version 300 es
in vec3 vColour;
out vec4 colour;
void main() { colour = vec4(vColour, 1.0); }`;
const resources = { selection: { uPicked: { value: -1, type: "i32" } } };
const shader = Shader.from({ gl: { vertex, fragment }, resources });

// The world is y-up and PixiJS is y-down, so the mesh is mirrored about the middle of the screen.
app.stage.addChild(new Mesh({ geometry, shader, y: size.height, scale: { x: 1, y: -1 } }));

const viewport = new Viewport({ frameSize: canvas, designSize: size, policy: "exact-fit" });
canvas.addEventListener("pointerdown", (event) => {
  const node = scene.pick(viewport.pointerToGL(event, canvas));
  shader.resources.selection.uniforms.uPicked = node?.index ?? -1;
  write("output", node ? `Node ${node.index}` : "No node");
});

const still = matchMedia("(prefers-reduced-motion: reduce)");
app.ticker.add(({ lastTime }) => {
  const spread = 32 + (still.matches ? 0 : 14 * Math.sin(lastTime / 1200));
  const { x, angle } = scene.views;
  // The root is node 0 and the trunk node 1.
  for (let i = 2; i < scene.slotCount; i++) angle[i] = x[i] < 0 ? spread : -spread;
  scene.markAllDirty();

  const { count, indices, matrices } = scene.pack({ cull: viewport.visibleRect });
  quads.data = matrices;
  nodes.data = indices;
  geometry.instanceCount = count;
});
