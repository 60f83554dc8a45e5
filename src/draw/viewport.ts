import {
  checkChoice,
  checkLength,
  checkNumber,
  checkObject,
  checkOptions,
  pointOut,
  readFlatPoint,
  readFlatVector,
  refuse,
} from "../checks.js";
import type { Point, Rect, Size } from "../types.js";
import { type CanvasLike, locateOnCanvas, type PointerLike } from "./canvas.js";
import { VIEWPORTS } from "./view.js";

/**
 * How the design size is fitted to the frame: stretched (`'exact-fit'`), cropped (`'no-border'`),
 * letterboxed (`'show-all'`), or with one side kept and the other following the frame.
 */
export type ResolutionPolicy =
  "exact-fit" | "no-border" | "show-all" | "fixed-height" | "fixed-width";

export interface ViewportOptions {
  /** The drawing buffer, in pixels: usually the canvas's `width` and `height`. */
  frameSize: Size;
  /** The size that the game is laid out for, in design units. */
  designSize: Size;
  policy: ResolutionPolicy;
}

const OPTIONS = ["frameSize", "designSize", "policy"];
const POLICIES = ["exact-fit", "no-border", "show-all", "fixed-height", "fixed-width"];
/** The projection keeps z within this distance of 0, as cocos2d-x's does. */
const DEPTH = 1024;

interface Fit {
  frameSize: Size;
  scaleX: number;
  scaleY: number;
  winSize: Size;
  viewport: Rect;
  visibleRect: Rect;
}

function readSize(call: string, name: string, size: Size, mayBeEmpty: boolean): Size {
  checkObject(call, name, size);
  const copy = { width: size.width, height: size.height };
  for (const side of ["width", "height"] as const) {
    checkLength(call, `${name}.${side}`, copy[side]);
    if (!mayBeEmpty && copy[side] === 0) refuse(call, `${name}.${side}`, "above 0", 0);
  }
  return Object.freeze(copy);
}

const given = { x: 0, y: 0 };

/** Takes the rounding error off a whole length, where GL's truncation or `ceil` would make it 1. */
function snap(length: number): number {
  const whole = Math.round(length);
  return Math.abs(length - whole) <= 1e-12 * length ? whole : length;
}

function centred(width: number, height: number, within: Size): Rect {
  const x = (within.width - width) / 2;
  return Object.freeze({ x, y: (within.height - height) / 2, width, height });
}

function fit(call: string, frame: Size, design: Size, policy: ResolutionPolicy): Fit {
  let scaleX = frame.width / design.width;
  let scaleY = frame.height / design.height;
  let { width, height } = design;
  if (policy === "no-border") scaleX = scaleY = Math.max(scaleX, scaleY);
  if (policy === "show-all") scaleX = scaleY = Math.min(scaleX, scaleY);
  if (policy === "fixed-height") width = Math.ceil(snap(frame.width / (scaleX = scaleY)));
  if (policy === "fixed-width") height = Math.ceil(snap(frame.height / (scaleY = scaleX)));
  for (const value of [scaleX, scaleY, width, height]) {
    checkNumber(call, "the scale and size that these sizes give", Math.max(value, 2 / value));
  }

  const winSize = Object.freeze({ width, height });
  const viewport = centred(snap(width * scaleX), snap(height * scaleY), frame);
  const visibleRect =
    policy === "no-border"
      ? centred(snap(frame.width / scaleX), snap(frame.height / scaleY), winSize)
      : centred(width, height, winSize);
  return { frameSize: frame, scaleX, scaleY, winSize, viewport, visibleRect };
}

/**
 * Maps between screen coordinates (frame pixels, y down), UI coordinates (design units, y down) and
 * GL coordinates (design units, y up), which are the world's. In every method `out` may be the input.
 */
export class Viewport {
  readonly designSize: Readonly<Size>;
  readonly policy: ResolutionPolicy;
  /** Design units to the clip space of `viewport`, column-major. `resize` rewrites it in place. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- WebGPU's types refuse the default.
  readonly projection: Float32Array<any> = new Float32Array(16);
  #fit!: Fit;

  constructor(options: ViewportOptions) {
    const call = "new Viewport";
    checkObject(call, "options", options);
    checkOptions(call, options, OPTIONS);
    const { policy, designSize, frameSize } = options;
    checkChoice(call, "policy", policy, POLICIES);
    this.policy = policy;
    this.designSize = readSize(call, "designSize", designSize, false);
    this.#fitTo(call, readSize(call, "frameSize", frameSize, false));
    VIEWPORTS.add(this);
  }

  get frameSize(): Readonly<Size> {
    return this.#fit.frameSize;
  }

  /** Frame pixels to a design unit. */
  get scaleX(): number {
    return this.#fit.scaleX;
  }

  get scaleY(): number {
    return this.#fit.scaleY;
  }

  /** The design size after the policy. */
  get winSize(): Readonly<Size> {
    return this.#fit.winSize;
  }

  /** Where `winSize` lies in the frame, in pixels: the rectangle for `gl.viewport`. */
  get viewport(): Readonly<Rect> {
    return this.#fit.viewport;
  }

  /** The part of `winSize` that the frame shows, in design units. */
  get visibleRect(): Readonly<Rect> {
    return this.#fit.visibleRect;
  }

  /** Fits a new frame. One with no area, as a hidden canvas has, is ignored. */
  resize(frameSize: Size): void {
    const size = readSize("resize", "frameSize", frameSize, true);
    if (size.width > 0 && size.height > 0) this.#fitTo("resize", size);
  }

  /** From UI to GL coordinates. */
  convertToGL(uiPoint: Point, out?: Point): Point {
    return this.#flip("convertToGL", readFlatVector("convertToGL", uiPoint, given), out);
  }

  /** From GL to UI coordinates. */
  convertToUI(glPoint: Point, out?: Point): Point {
    return this.#flip("convertToUI", readFlatPoint("convertToUI", glPoint, given), out);
  }

  screenToGL(screenPoint: Point, out?: Point): Point {
    const { x, y } = readFlatVector("screenToGL", screenPoint, given);
    const result = pointOut("screenToGL", out);
    const { viewport, scaleX, scaleY, winSize } = this.#fit;
    result.x = (x - viewport.x) / scaleX;
    result.y = winSize.height - (y - viewport.y) / scaleY;
    return result;
  }

  glToScreen(glPoint: Point, out?: Point): Point {
    const { x, y } = readFlatPoint("glToScreen", glPoint, given);
    const result = pointOut("glToScreen", out);
    const { viewport, scaleX, scaleY, winSize } = this.#fit;
    result.x = x * scaleX + viewport.x;
    result.y = (winSize.height - y) * scaleY + viewport.y;
    return result;
  }

  /** Allows for the pixel ratio, CSS size, border, padding, `object-fit` and any CSS transform. */
  pointerToGL(event: PointerLike, canvas: CanvasLike, out?: Point): Point {
    const point = locateOnCanvas(event, canvas);
    point.x *= this.frameSize.width;
    point.y *= this.frameSize.height;
    return this.screenToGL(point, pointOut("pointerToGL", out));
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "Viewport";
  }

  #flip(call: string, { x, y }: Point, out: Point | undefined): Point {
    const result = pointOut(call, out);
    const { height } = this.winSize;
    result.x = x;
    result.y = height - y;
    return result;
  }

  #fitTo(call: string, frameSize: Size): void {
    this.#fit = fit(call, frameSize, this.designSize, this.policy);
    const { width, height } = this.winSize;
    const { projection } = this;
    projection[0] = 2 / width;
    projection[5] = 2 / height;
    projection[10] = -1 / DEPTH;
    projection[12] = projection[13] = -1;
    projection[15] = 1;
  }
}
