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

function pixels(length: string | undefined): number {
  return parseFloat(length ?? "") || 0;
}

/** One axis of the element, in CSS pixels before any transform. */
interface Span {
  /** These two are on the left, or at the top. */
  border: number;
  padding: number;
  content: number;
  outer: number;
}

function spanOf(style: Style, axis: "x" | "y", rounded: number): Span {
  const [before, after] =
    axis === "x" ? (["Left", "Right"] as const) : (["Top", "Bottom"] as const);
  const border = pixels(style[`border${before}Width`]);
  const padding = pixels(style[`padding${before}`]);
  const edges =
    border + padding + pixels(style[`border${after}Width`]) + pixels(style[`padding${after}`]);
  // The computed size keeps the fraction of a pixel that `offsetWidth` rounds away.
  const size = pixels(axis === "x" ? style.width : style.height);
  const exact = style.boxSizing === "border-box" ? size : size + edges;
  const outer = Math.abs(exact - rounded) <= 1 ? exact : rounded;
  return { border, padding, content: outer - edges, outer };
}

/** The scale of the bitmap under `object-fit`, or `undefined` if it fills the content box. */
function fitScale(fit: string | undefined, x: number, y: number): number | undefined {
  if (fit === "contain") return Math.min(x, y);
  if (fit === "cover") return Math.max(x, y);
  if (fit === "scale-down") return Math.min(x, y, 1);
  return fit === "none" ? 1 : undefined;
}

/** A length in pixels. Keywords compute to one term or two, and other CSS math is left to the browser. */
function evaluate(length: string): number {
  const [, first, sign, second] = /^(?:calc\()?([^ (]+)(?: ([-+]) ([^ (]+))?$/.exec(length) ?? [];
  if (!first) return new DOMMatrix(`translateX(${length})`).e;
  return pixels(first) + (sign === "-" ? -1 : 1) * pixels(second);
}

/** A computed `object-position` in pixels. Its percentages are of the `spare` room on each axis. */
function positionIn(position: string, spare: number[]): number[] {
  let [depth, axis] = [0, 0];
  const lengths = position.replace(/[() ]|-?[\d.]+(e[-+]?\d+)?%/g, (token) => {
    if (token.endsWith("%")) return `${(spare[axis] * pixels(token)) / 100}px`;
    if (token !== " ") depth += token === "(" ? 1 : -1;
    if (token !== " " || depth > 0) return token;
    axis++;
    return ";";
  });
  return lengths.split(";").map(evaluate);
}

const PROBE = "worldmatrix-probe";

/**
 * A client point from the corner of the element's padding box, with every CSS transform undone. The
 * browser does that for `offsetX`, but a touch has none, and an event's is from its own target. So the
 * element gets an event of its own.
 */
function offsetOf(element: Element, view: typeof window, clientX: number, clientY: number): Point {
  const offset = { x: NaN, y: NaN };
  // In a shadow tree, an event has no target once it has been dispatched.
  const read = (event: Event): void => {
    const zoom = element.currentCSSZoom ?? 1;
    offset.x = (event as PointerEvent).offsetX / zoom;
    offset.y = (event as PointerEvent).offsetY / zoom;
  };
  element.addEventListener(PROBE, read, { once: true });
  element.dispatchEvent(new view.PointerEvent(PROBE, { clientX, clientY, view }));
  return offset;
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
  const element = canvas as HTMLCanvasElement;
  const view = element.ownerDocument?.defaultView;
  const style: Style = (view ?? globalThis).getComputedStyle?.(element) ?? {};
  const across = spanOf(style, "x", offsetWidth ?? boxWidth);
  const down = spanOf(style, "y", offsetHeight ?? boxHeight);
  const scale = fitScale(style.objectFit, across.content / columns, down.content / rows);
  const width = scale === undefined ? across.content : columns * scale;
  const height = scale === undefined ? down.content : rows * scale;
  const shown = Math.min(width, height, boxWidth, boxHeight);
  if (!(shown > 0)) refuse(call, "the canvas's size on the page", "above 0", shown);

  // A canvas that is in no document, such as a mini-game's, has only its rectangle.
  const { x, y } = view?.PointerEvent
    ? offsetOf(element, view, clientX, clientY)
    : {
        x: ((clientX - left) * across.outer) / boxWidth - across.border,
        y: ((clientY - top) * down.outer) / boxHeight - down.border,
      };
  const spare = [across.content - width, down.content - height];
  const [startX, startY = spare[1] / 2] = positionIn(style.objectPosition || "50%", spare);
  return { x: (x - across.padding - startX) / width, y: (y - down.padding - startY) / height };
}
