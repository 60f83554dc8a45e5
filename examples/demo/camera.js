// Pan and zoom. The camera is an ordinary node whose content rectangle is what the canvas shows. It
// has a scene to itself, so that it answers at once while the galaxy is in a worker.

import { Scene, Viewport } from "worldmatrix";
import { followFrameSize } from "../shared/frame-size.js";

const DESIGN_SIZE = { width: 1000, height: 800 };
const MIN_SCALE = 1 / 1000;
const MAX_SCALE = 4;

export class Camera {
  node = new Scene({ capacity: 1 }).createNode();
  #canvas;

  constructor(canvas, policy) {
    this.#canvas = canvas;
    this.viewport = new Viewport({ frameSize: DESIGN_SIZE, designSize: DESIGN_SIZE, policy });
    this.followCanvas();
  }

  /** The world units that one CSS pixel covers. */
  get unitsPerPixel() {
    return (this.node.scaleX * devicePixelRatio) / this.viewport.scaleX;
  }

  followCanvas() {
    followFrameSize(this.#canvas, this.viewport);
    this.node.set(this.viewport.winSize);
  }

  pointerToWorld(event) {
    // GL coordinates start at the bottom-left of the view, as the camera's node space does.
    return this.node.convertToWorldSpace(this.viewport.pointerToGL(event, this.#canvas));
  }

  /** To CSS pixels from the canvas's top left. */
  worldToCss(point) {
    const { x, y } = this.viewport.glToScreen(this.node.convertToNodeSpace(point));
    return { x: x / devicePixelRatio, y: y / devicePixelRatio };
  }

  /** Pans until a world point is under the pointer. */
  pin(worldPoint, event) {
    const { node } = this;
    const under = this.pointerToWorld(event);
    node.setPosition(node.x + worldPoint.x - under.x, node.y + worldPoint.y - under.y);
  }

  /** About the pointer if there is an event, else about the centre. */
  zoom(factor, event) {
    const under = event && this.pointerToWorld(event);
    this.node.setScale(Math.min(Math.max(this.node.scaleX / factor, MIN_SCALE), MAX_SCALE));
    if (event) this.pin(under, event);
  }

  reset() {
    this.node.setPosition(0, 0).setScale(1);
  }
}
