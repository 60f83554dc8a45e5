// Draws the three nodes, and the axes of each space, on a 2D canvas.

import type { Node, Point, Size, Viewport } from "worldmatrix";

export type Family = Record<"parent" | "node" | "child", Node>;
type Mapping = (point: Point) => Point;

const GRID_STEP = 50;
const ORIGIN = { x: 0, y: 0 };

/** Device pixels for a pixel of a line or a letter: fewer in a small diagram, which they would crowd. */
function inkScale(viewport: Viewport): number {
  return Math.min(devicePixelRatio, Math.max(0.7 * devicePixelRatio, 1.5 * viewport.scaleX));
}

/** Draws in any space, given its `toWorld`. Lines and letters keep their size and stay upright. */
class Pen {
  readonly #context: CanvasRenderingContext2D;
  readonly #toScreen: Mapping;
  readonly #colour: string;

  constructor(
    context: CanvasRenderingContext2D,
    viewport: Viewport,
    colourName: string,
    toWorld: Mapping = (point) => point,
  ) {
    this.#context = context;
    this.#toScreen = (point) => {
      const { x, y } = viewport.glToScreen(toWorld(point));
      return { x: x / inkScale(viewport), y: y / inkScale(viewport) };
    };
    this.#colour = getComputedStyle(context.canvas).getPropertyValue(colourName);
  }

  line(points: Point[], { width = 1, dash = [] as number[], fill = 0 } = {}): void {
    const context = this.#begin();
    for (const { x, y } of points.map(this.#toScreen)) context.lineTo(x, y);
    context.globalAlpha = fill;
    context.fill();
    context.globalAlpha = 1;
    context.lineWidth = width;
    context.setLineDash(dash);
    context.stroke();
  }

  box({ width: x, height: y }: Size, fill: number): void {
    this.line([ORIGIN, { x, y: 0 }, { x, y }, { x: 0, y }, ORIGIN], { fill });
  }

  dot(point: Point, radius: number): void {
    const { x, y } = this.#toScreen(point);
    this.#begin().arc(x, y, radius, 0, 2 * Math.PI);
    this.#context.fill();
  }

  label(text: string, point: Point, dx: number, dy: number): void {
    const { x, y } = this.#toScreen(point);
    this.#begin().fillText(text, x + dx, y + dy);
  }

  axes(length: number): void {
    for (const name of ["x", "y"]) {
      const at = (along: number, across: number) =>
        name === "x" ? { x: along, y: across } : { x: across, y: along };
      this.line([ORIGIN, at(length, 0)], { width: 2.5 });
      this.line([at(length - 9, 4), at(length, 0), at(length - 9, -4)], { width: 2.5, fill: 1 });
      this.label(name, at(length + 6, 12), -3, 4);
    }
    this.dot(ORIGIN, 4);
  }

  /** The two lines that carry a point to this space's axes. */
  guides(point: Point | null): void {
    if (point) this.line([{ x: point.x, y: 0 }, point, { x: 0, y: point.y }], { dash: [3, 4] });
  }

  #begin(): CanvasRenderingContext2D {
    const context = this.#context;
    context.strokeStyle = context.fillStyle = this.#colour;
    context.beginPath();
    return context;
  }
}

export function drawDiagram(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  { parent, node, child }: Family,
  pointer: Point,
): void {
  context.reset();
  context.scale(inkScale(viewport), inkScale(viewport));
  context.font = "14px system-ui, sans-serif";
  const pen = (colourName: string, toWorld?: Mapping) =>
    new Pen(context, viewport, colourName, toWorld);

  const { width, height } = viewport.winSize;
  const grid = pen("--line");
  for (let x = 0; x <= width; x += GRID_STEP)
    grid.line([
      { x, y: 0 },
      { x, y: height },
    ]);
  for (let y = 0; y <= height; y += GRID_STEP)
    grid.line([
      { x: 0, y },
      { x: width, y },
    ]);

  const world = pen("--text");
  world.axes(100);
  world.label("World", ORIGIN, 12, -12);
  pen("--dim").label("UI starts here, y down", { x: 0, y: height }, 12, 22);
  pen("--dim").dot({ x: 0, y: height }, 4);

  const inParent = pen("--violet", (point) => parent.convertToWorldSpace(point));
  inParent.box(parent, 0.08);
  inParent.axes(90);
  inParent.label("Parent", ORIGIN, -20, 24);

  const inNode = pen("--teal", (point) => node.convertToWorldSpace(point));
  inNode.box(node, node.containsPoint(pointer) ? 0.26 : 0.14);
  inNode.guides(node.convertToNodeSpace(pointer));

  const inChild = pen("--pink", (point) => child.convertToWorldSpace(point));
  inChild.box(child, 0.35);
  inChild.label("Child at (0, 0)", { x: 13, y: 13 }, -124, -4);

  inNode.axes(70);
  inNode.label("Node", ORIGIN, -44, 32);

  const fromAnchor = pen("--amber", (point) => node.convertToWorldSpaceAR(point));
  fromAnchor.guides(node.convertToNodeSpaceAR(pointer));
  fromAnchor.axes(50);
  fromAnchor.label("Anchor", ORIGIN, 6, 32);

  world.dot(pointer, 4);
}
