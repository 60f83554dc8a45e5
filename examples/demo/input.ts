// Turns pointer events into clicks, drags, pans and zooms.

import type { Point, PointerLike } from "worldmatrix";
import type { Camera } from "./camera.js";
import type { Engine } from "./engines.js";

/** In CSS pixels: how far a click may wander, and how far from a small sprite it may land. */
const MOUSE = { slop: 3, reach: 6 };
const FINGER = { slop: 8, reach: 16 };
/** In CSS pixels. A drag passes over smaller sprites, or there would be no sky left to pan by. */
const MIN_SPRITE = 6;
/** Pixels for each `WheelEvent.deltaMode`: pixels, lines and pages. */
const WHEEL_UNITS = [1, 30, 600];

/** One pointer on its own. Once a second joins it, all that is left of the gesture moves the view. */
interface Press {
  first: PointerEvent;
  point: Point;
  /** The latest event, once the pointer has gone too far for a click. */
  last?: PointerEvent;
  /** Unknown until the engine says what is under the pointer. */
  pans?: boolean;
}

const precisionOf = (event: PointerEvent) => (event.pointerType === "touch" ? FINGER : MOUSE);
const distance = (a: PointerLike, b: PointerLike) =>
  Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** The middle of the first two pointers, and the gap between them: 0 if there is only one. */
function spanOf(pointers: Map<number, PointerEvent>): PointerLike & { gap: number } {
  const [a, b = a] = pointers.values();
  const [clientX, clientY] = [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2];
  return { clientX, clientY, gap: distance(a, b) };
}

export function listenForInput(
  canvas: HTMLCanvasElement,
  camera: Camera,
  engine: () => Engine | undefined,
): void {
  const pointers = new Map<number, PointerEvent>();
  let press: Press | null = null;

  canvas.addEventListener("pointerdown", async (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    if (pointers.size > 1) {
      press = null;
      engine()?.call("release", "cancel");
      return;
    }
    const point = camera.pointerToWorld(event);
    const started: Press = (press = { first: event, point });
    const reach = precisionOf(event).reach * camera.unitsPerPixel;
    const holds = await engine()?.call("press", point, reach, MIN_SPRITE * camera.unitsPerPixel);
    // A worker's answer may come after the pointer has moved on, or has even been released.
    started.pans = !holds;
    if (started.pans && started.last) camera.pin(point, started.last);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = spanOf(pointers);
    pointers.set(event.pointerId, event);
    if (press === null) {
      const after = spanOf(pointers);
      const point = camera.pointerToWorld(before);
      if (before.gap > 0 && after.gap > 0) camera.zoom(after.gap / before.gap);
      camera.pin(point, after);
    } else if (press.last || distance(event, press.first) > precisionOf(event).slop) {
      press.last = event;
      if (press.pans) camera.pin(press.point, event);
      else engine()?.call("drag", camera.keepInView(camera.pointerToWorld(event)));
    }
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId) || press === null) return;
      const ending = press.last ? "drop" : "click";
      engine()?.call("release", type === "pointerup" ? ending : "cancel");
      press = null;
    });
  }

  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const pixels = event.deltaY * WHEEL_UNITS[event.deltaMode];
    // A pinch on a trackpad comes as small steps with Ctrl held, each −100 times the log of its zoom.
    const isPinch = event.ctrlKey && Math.abs(pixels) < 50;
    camera.zoom(isPinch ? Math.exp(-pixels / 100) : 2 ** (-pixels / 400), event);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
