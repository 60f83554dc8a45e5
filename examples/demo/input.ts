// Turns pointer events into pans, zooms and drags.

import type { Point } from "worldmatrix";
import type { Camera } from "./camera.js";
import type { Engine } from "./engines.js";

interface Gesture {
  first: PointerEvent;
  last: PointerEvent;
  point: Point;
  moved: boolean;
  pans: boolean;
}

/** In CSS pixels: how far a click may wander, and the smallest sprite that can be grabbed. */
const CLICK_SLOP = 3;
const MIN_SPRITE = 6;
/** Pixels for each `WheelEvent.deltaMode`: pixels, lines and pages. */
const WHEEL_UNITS = [1, 30, 600];

export function listenForInput(
  canvas: HTMLCanvasElement,
  camera: Camera,
  engine: () => Engine | undefined,
): void {
  let gesture: Gesture | null = null;

  canvas.addEventListener("pointerdown", async (event) => {
    if (gesture !== null || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    const point = camera.pointerToWorld(event);
    const started = { first: event, last: event, point, moved: false, pans: false };
    gesture = started;
    // A worker's answer may come after the pointer has moved on, or has even been released.
    started.pans = !(await engine()?.call("grab", point, MIN_SPRITE * camera.unitsPerPixel));
    if (started.pans && started.moved) camera.pin(point, started.last);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerId !== gesture?.first.pointerId) return;
    const { clientX, clientY } = gesture.first;
    gesture.last = event;
    gesture.moved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > CLICK_SLOP;
    if (!gesture.moved) return;
    if (gesture.pans) camera.pin(gesture.point, event);
    else engine()?.call("drag", camera.pointerToWorld(event));
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      if (event.pointerId !== gesture?.first.pointerId) return;
      gesture = null;
      engine()?.call("drop", type === "pointerup");
    });
  }

  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    camera.zoom(2 ** ((-event.deltaY * WHEEL_UNITS[event.deltaMode]) / 400), event);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
