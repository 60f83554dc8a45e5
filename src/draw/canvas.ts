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

/** Splits a CSS value at each `separator` that is outside all brackets. */
function split(value: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let i = 0, depth = 0; i < value.length; i++) {
    if (value[i] === "(") depth++;
    if (value[i] === ")") depth--;
    if (depth > 0 || !value.startsWith(separator, i)) continue;
    parts.push(value.slice(start, i));
    start = i + separator.length;
  }
  return [...parts, value.slice(start)];
}

/** From the loosest to the tightest. A computed value has a space on each side of an operator. */
const OPERATORS: [string, (a: number, b: number) => number][] = [
  [" + ", (a, b) => a + b],
  [" - ", (a, b) => a - b],
  [" * ", (a, b) => a * b],
  [" / ", (a, b) => a / b],
];

/** One computed `object-position` value in pixels, such as `50%` or `calc(100% - min(5%, 9px))`. */
function offsetIn(position: string, spare: number): number {
  for (const [operator, apply] of OPERATORS) {
    const operands = split(position, operator);
    if (operands.length > 1) return operands.map((part) => offsetIn(part, spare)).reduce(apply);
  }
  const [, name, inside] = /^(\w*)\((.*)\)$/.exec(position) ?? [];
  if (!inside) return position.endsWith("%") ? (spare * pixels(position)) / 100 : pixels(position);
  const values = split(inside, ", ").map((part) => offsetIn(part, spare));
  if (name === "min") return Math.min(...values);
  if (name === "max") return Math.max(...values);
  return name === "clamp" ? Math.max(values[0], Math.min(values[1], values[2])) : values[0];
}

/** The event's place, from (0, 0) at the bitmap's top left to (1, 1). */
export function locateOnCanvas(event: PointerLike, canvas: CanvasLike): Point {
  const call = "pointerToGL";
  checkObject(call, "the event", event);
  const { clientX, clientY } = event;
  checkNumber(call, "the event's clientX", clientX);
  checkNumber(call, "the event's clientY", clientY);
  checkObject(call, "the canvas", canvas);
  const { width: columns, height: rows, offsetWidth, offsetHeight, getBoundingClientRect } = canvas;
  checkFunction(call, "the canvas's getBoundingClientRect", getBoundingClientRect);

  const { left, top, width: boxWidth, height: boxHeight } = getBoundingClientRect.call(canvas);
  const style = styleOf(canvas);
  const across = spanOf(style, "x", offsetWidth ?? boxWidth);
  const down = spanOf(style, "y", offsetHeight ?? boxHeight);
  const scale = fitScale(style.objectFit, across.content / columns, down.content / rows);
  const width = scale === undefined ? across.content : columns * scale;
  const height = scale === undefined ? down.content : rows * scale;
  const shown = Math.min(width, height, boxWidth, boxHeight);
  if (!(shown > 0)) refuse(call, "the canvas's size on the page", "above 0", shown);

  const [positionX, positionY = "50%"] = split(style.objectPosition || "50%", " ");
  const startX = across.inset + offsetIn(positionX, across.content - width);
  const startY = down.inset + offsetIn(positionY, down.content - height);
  return {
    x: (((clientX - left) * across.outer) / boxWidth - startX) / width,
    y: (((clientY - top) * down.outer) / boxHeight - startY) / height,
  };
}
