// The keyboard, and a stick that appears under a finger or the mouse.

import type { Point } from "worldmatrix";
import { find } from "../shared/dom.js";

const STICK_RADIUS = 40;
const KEYS = /^(Key[WASDR]|Arrow)/;

const held = new Set<string>();
addEventListener("keydown", (event) => {
  const isForSlider = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
  if (!KEYS.test(event.code) || isForSlider || event.ctrlKey || event.metaKey) return;
  held.add(event.code);
  event.preventDefault();
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

const button = find("#rewind", HTMLElement);
button.addEventListener("pointerdown", () => held.add("Rewind"));
button.addEventListener("contextmenu", (event) => event.preventDefault());
for (const type of ["pointerup", "pointerleave", "pointercancel"])
  button.addEventListener(type, () => held.delete("Rewind"));

const canvas = find("canvas", HTMLCanvasElement);
const ring = find("#stick", HTMLElement);
let stick: { id: number; from: Point; x: number; y: number } | undefined;
canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY }) => {
  stick = { id: pointerId, from: { x: offsetX, y: offsetY }, x: 0, y: 0 };
  canvas.setPointerCapture(pointerId);
  Object.assign(ring.style, { display: "block", left: `${offsetX}px`, top: `${offsetY}px` });
});
canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
  if (stick?.id !== pointerId) return;
  stick.x = (offsetX - stick.from.x) / STICK_RADIUS;
  stick.y = (offsetY - stick.from.y) / STICK_RADIUS;
});
canvas.addEventListener("lostpointercapture", ({ pointerId }) => {
  if (stick?.id !== pointerId) return;
  stick = undefined;
  ring.style.display = "none";
});

const isHeld = (...codes: string[]) => Number(codes.some((code) => held.has(code)));

export const isRewinding = () => isHeld("KeyR", "Rewind") > 0;

/** Where the player wants to go, no longer than 1. */
export function movement(): Point {
  const x = stick?.x ?? isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft");
  const y = stick?.y ?? isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp");
  const length = Math.max(1, Math.hypot(x, y));
  return { x: x / length, y: y / length };
}
