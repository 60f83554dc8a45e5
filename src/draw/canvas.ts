// Where on a canvas's bitmap a pointer event is, through whatever CSS has done to the element.

import { checkFunction, checkNumber, checkObject, refuse } from "../checks.js";
import type { Point } from "../types.js";

/** The part of a DOM pointer event, mouse event or touch that is needed. */
export interface PointerLike {
  readonly clientX: number;
  readonly clientY: number;
}

/** The part of an `HTMLCanvasElement` that is needed. */
export interface CanvasLike {
  readonly width: number;
  readonly height: number;
  readonly offsetWidth?: number;
  readonly offsetHeight?: number;
  getBoundingClientRect(): { left: number; top: number; width: number; height: number };
}

type Style = Partial<CSSStyleDeclaration>;

function styleOf(canvas: CanvasLike): Style {
  const element = canvas as HTMLCanvasElement;
  const view = element.ownerDocument?.defaultView ?? globalThis;
  return view.getComputedStyle?.(element) ?? {};
}

function pixels(length: string | undefined): number {
  return parseFloat(length ?? "") || 0;
}

/** One axis of the element, in CSS pixels before any transform. */
interface Span {
  /** From the outer edge of the border to the content. */
  inset: number;
  content: number;
  outer: number;
}

function spanOf(style: Style, axis: "x" | "y", rounded: number): Span {
  const [before, after] =
    axis === "x" ? (["Left", "Right"] as const) : (["Top", "Bottom"] as const);
  const inset = pixels(style[`border${before}Width`]) + pixels(style[`padding${before}`]);
  const edges = inset + pixels(style[`border${after}Width`]) + pixels(style[`padding${after}`]);
  // The computed size keeps the fraction of a pixel that `offsetWidth` rounds away.
  const size = pixels(axis === "x" ? style.width : style.height);
  const exact = style.boxSizing === "border-box" ? size : size + edges;
  const outer = Math.abs(exact - rounded) <= 1 ? exact : rounded;
  return { inset, content: outer - edges, outer };
}

/** The scale of the bitmap under `object-fit`, or `undefined` if it fills the content box. */
function fitScale(fit: string | undefined, x: number, y: number): number | undefined {
  if (fit === "contain") return Math.min(x, y);
  if (fit === "cover") return Math.max(x, y);
  if (fit === "scale-down") return Math.min(x, y, 1);
  return fit === "none" ? 1 : undefined;
}

/** One computed `object-position` value, such as `50%`, `10px` or `calc(100% - 10px)`. */
function offsetIn(position: string, spare: number): number {
  let offset = 0;
  const terms = position.replaceAll(" ", "").matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%|px)/g);
  for (const [, amount, unit] of terms) offset += unit === "%" ? (spare * +amount) / 100 : +amount;
  return offset;
}

/** Writes the event's place to `out`, from (0, 0) at the bitmap's top left to (1, 1). */
export function locateOnCanvas(event: PointerLike, canvas: CanvasLike, out: Point): Point {
  const call = "pointerToGL";
  checkObject(call, "the event", event);
  checkNumber(call, "the event's clientX", event.clientX);
  checkNumber(call, "the event's clientY", event.clientY);
  checkObject(call, "the canvas", canvas);
  checkFunction(call, "the canvas's getBoundingClientRect", canvas.getBoundingClientRect);

  const rect = canvas.getBoundingClientRect();
  const style = styleOf(canvas);
  const across = spanOf(style, "x", canvas.offsetWidth ?? rect.width);
  const down = spanOf(style, "y", canvas.offsetHeight ?? rect.height);
  const scale = fitScale(
    style.objectFit,
    across.content / canvas.width,
    down.content / canvas.height,
  );
  const width = scale === undefined ? across.content : canvas.width * scale;
  const height = scale === undefined ? down.content : canvas.height * scale;
  const shown = Math.min(width, height, rect.width, rect.height);
  if (!(shown > 0)) refuse(call, "the canvas's size on the page", "above 0", shown);

  const [positionX = "50%", positionY = "50%"] =
    style.objectPosition?.match(/calc\([^)]*\)|\S+/g) ?? [];
  const left = across.inset + offsetIn(positionX, across.content - width);
  const top = down.inset + offsetIn(positionY, down.content - height);
  out.x = (((event.clientX - rect.left) * across.outer) / rect.width - left) / width;
  out.y = (((event.clientY - rect.top) * down.outer) / rect.height - top) / height;
  return out;
}
