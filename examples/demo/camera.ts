// Pan and zoom. The camera is an ordinary node whose content rectangle is what the canvas shows. It
// has a scene to itself, so that it answers at once while the galaxy is in a worker.

import { Scene, Viewport } from "worldmatrix";
import type { Point, PointerLike, ResolutionPolicy } from "worldmatrix";
import { followFrameSize } from "../shared/frame-size.js";

const DESIGN_SIZE = { width: 1000, height: 800 };
const MIN_SCALE = 1 / 1000;
const MAX_SCALE = 4;
/** In CSS pixels: how near to the edge of the view a sprite can be dragged. */
const MARGIN = 12;

export class Camera {
  readonly node = new Scene({ capacity: 1 }).createNode();
  readonly viewport: Viewport;
  readonly #canvas: HTMLCanvasElement;

  constructor(canvas: HTMLCanvasElement, policy: ResolutionPolicy) {
    this.#canvas = canvas;
    this.viewport = new Viewport({ frameSize: DESIGN_SIZE, designSize: DESIGN_SIZE, policy });
    this.followCanvas();
  }

  /** The world units that one CSS pixel covers. */
  get unitsPerPixel(): number {
    return (this.node.scaleX * devicePixelRatio) / this.viewport.scaleX;
  }

  followCanvas(): void {
    followFrameSize(this.#canvas, this.viewport);
    this.node.set(this.viewport.winSize);
  }

  pointerToWorld(event: PointerLike): Point {
    // GL coordinates start at the bottom-left of the view, as the camera's node space does.
    return this.node.convertToWorldSpace(this.viewport.pointerToGL(event, this.#canvas));
  }

  /** To CSS pixels from the canvas's top left. */
  worldToCss(point: Point): Point {
    // The scale is never 0, so there is always an answer.
    const inView = this.node.convertToNodeSpace(point) as Point;
    const { x, y } = this.viewport.glToScreen(inView);
    return { x: x / devicePixelRatio, y: y / devicePixelRatio };
  }

  /** The nearest world point that is well inside the view. */
  keepInView(point: Point): Point {
    const { x, y, width, height } = this.node.getWorldBounds();
    const margin = MARGIN * this.unitsPerPixel;
    const clamp = (value: number, start: number, length: number) =>
      Math.min(Math.max(value, start + margin), start + length - margin);
    return { x: clamp(point.x, x, width), y: clamp(point.y, y, height) };
  }

  /** Pans until a world point is under the pointer. */
  pin(worldPoint: Point, event: PointerLike): void {
    const { node } = this;
    const under = this.pointerToWorld(event);
    node.setPosition(node.x + worldPoint.x - under.x, node.y + worldPoint.y - under.y);
  }

  /** About the pointer if there is an event, else about the centre. */
  zoom(factor: number, event?: PointerLike): void {
    const under = event && this.pointerToWorld(event);
    this.node.setScale(Math.min(Math.max(this.node.scaleX / factor, MIN_SCALE), MAX_SCALE));
    if (under) this.pin(under, event);
  }

  reset(): void {
    this.node.setPosition(0, 0).setScale(1);
  }
}
