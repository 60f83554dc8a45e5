// Builds a parent, a node and a child from the controls, and reads the pointer in every space.

import { Scene, Viewport, type Convention, type Point } from "worldmatrix";
import { context2D, find, write } from "../shared/dom.js";
import { followFrameSize } from "../shared/frame-size.js";
import { drawDiagram, type Family } from "./diagram.js";

const DESIGN_SIZE = { width: 800, height: 600 };
const NOTES = {
  creator: "Children start at their parent's anchor, and the matrix takes (0, 0) to the anchor.",
  "cocos2d-x":
    "Children start at their parent's bottom-left corner, and the matrix takes (0, 0) to the corner.",
  "cocos2d-x-3.2": "As cocos2d-x, but with the two skew axes swapped, as in version 3.2.",
};

const canvas = find("canvas", HTMLCanvasElement);
const sliders = [...document.querySelectorAll<HTMLInputElement>(".sliders input")];
const viewport = new Viewport({
  frameSize: DESIGN_SIZE,
  designSize: DESIGN_SIZE,
  policy: "show-all",
});

let family: Family | undefined;
let pointer = { x: 470, y: 370 };

/** A scene's convention is fixed, so each gets a scene of its own. */
function createFamily(convention: Convention): Family {
  const scene = new Scene({ convention, capacity: 3 });
  // Anchored at its corner, the parent is the same under every convention.
  const frame = { x: 130, y: 130, angle: -6, width: 520, height: 390, anchorX: 0, anchorY: 0 };
  const parent = scene.createNode(frame);
  const node = scene.createNode({ parent, x: 260, y: 190, width: 240, height: 150 });
  const child = scene.createNode({
    parent: node,
    width: 26,
    height: 26,
    anchorX: 0.5,
    anchorY: 0.5,
  });
  return { parent, node, child };
}

/** Rounded first, so that a tiny negative number does not show as −0.0. */
const fixed = (value: number, digits: number) =>
  (Number(value.toFixed(digits)) + 0).toFixed(digits);

function formatPoint(point: Point | null): string {
  return point ? `${fixed(point.x, 1)}, ${fixed(point.y, 1)}` : "none: singular";
}

function formatMatrix(matrix: Float32Array): string {
  const row = (r: number) => [
    fixed(matrix[r], 2),
    fixed(matrix[r + 4], 2),
    fixed(matrix[r + 12], 1),
  ];
  return [0, 1, 3]
    .map((r) =>
      row(r)
        .map((cell) => cell.padStart(6))
        .join(" "),
    )
    .join("\n");
}

function show(): void {
  const convention = find("[name=convention]:checked", HTMLInputElement).value as Convention;
  if (family?.node.scene.convention !== convention) {
    family?.node.scene.dispose();
    family = createFamily(convention);
  }
  const { parent, node } = family;
  for (const slider of sliders) {
    node.set({ [slider.name]: slider.valueAsNumber });
    write(`[name=${slider.name}] + output`, slider.value);
  }
  followFrameSize(canvas, viewport);

  write("#convention-note", NOTES[convention]);
  write("#screen", formatPoint(viewport.glToScreen(pointer)));
  write("#ui", formatPoint(viewport.convertToUI(pointer)));
  write("#world", formatPoint(pointer));
  write("#parent", formatPoint(parent.convertToNodeSpace(pointer)));
  write("#node", formatPoint(node.convertToNodeSpace(pointer)));
  write("#ar", formatPoint(node.convertToNodeSpaceAR(pointer)));
  write("#local-matrix", formatMatrix(node.getLocalMatrix()));
  write("#world-matrix", formatMatrix(node.getWorldMatrix()));
  drawDiagram(context2D(canvas), viewport, family, pointer);
}

for (const type of ["pointerdown", "pointermove"] as const) {
  canvas.addEventListener(type, (event) => {
    pointer = viewport.pointerToGL(event, canvas);
    show();
  });
}
addEventListener("input", show);
new ResizeObserver(show).observe(canvas);
show();
