// The keyboard, a stick that appears under each finger or the mouse, and the buttons.

import type { Point } from "worldmatrix";
import { find } from "../shared/dom.js";

const STICK_RADIUS = 40;
const KEYS = /^(Key[WASDR]|Arrow)/;

const held = new Set<string>();
/** What the player has asked for, until `take` is told of it. So a tap between two frames counts. */
const asked = new Set<"rewind" | "pause" | "restart" | "enter">();
export const take = (request: Parameters<typeof asked.add>[0]) => asked.delete(request);

const rewindButton = find("#rewind", HTMLElement);
function holdRewind(code: string): void {
  held.add(code);
  asked.add("rewind");
}

addEventListener("keydown", (event) => {
  const { code, target, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const presses = code === "Space" || event.key === "Enter";
  const rewinds = code === "KeyR" || (presses && target === rewindButton);
  // The arrows steer even while the slider has the focus. Page Up and Page Down still move it.
  if (rewinds || KEYS.test(code)) event.preventDefault();
  if (repeat) return;
  if (rewinds) holdRewind(code);
  else if (KEYS.test(code)) held.add(code);
  else if (code === "KeyP" || code === "Escape") asked.add("pause");
  else if (event.key === "Enter" && !(target as Element).matches("a, button")) asked.add("enter");
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

rewindButton.addEventListener("pointerdown", () => holdRewind("Button"));
for (const type of ["pointerup", "pointerleave", "pointercancel"])
  rewindButton.addEventListener(type, () => held.delete("Button"));
// A screen reader sends only this.
rewindButton.addEventListener("click", ({ detail }) => detail === 0 && asked.add("rewind"));
for (const [selector, request] of [
  ["#pause", "pause"],
  ["#restart", "restart"],
  ["#again", "restart"],
] as const) {
  const button = find(selector, HTMLElement);
  // A second finger makes no click, and the first is often on the stick.
  button.addEventListener("pointerup", (event) => event.isPrimary || asked.add(request));
  button.addEventListener("click", ({ detail }) => {
    asked.add(request);
    // Or else a later Space or Enter would press it again.
    if (detail > 0) button.blur();
  });
}
find(".stage", HTMLElement).addEventListener("contextmenu", (event) => event.preventDefault());

const canvas = find("canvas", HTMLCanvasElement);
const sticks = new Map<number, { from: Point; to: Point; ring: HTMLElement }>();
canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y }) => {
  const ring = Object.assign(document.createElement("div"), { className: "stick" });
  Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
  canvas.after(ring);
  sticks.set(pointerId, { from: { x, y }, to: { x, y }, ring });
  canvas.setPointerCapture(pointerId);
});
canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
  const stick = sticks.get(pointerId);
  if (stick) stick.to = { x, y };
});
for (const type of ["pointerup", "pointercancel"] as const)
  addEventListener(type, ({ pointerId }) => {
    sticks.get(pointerId)?.ring.remove();
    sticks.delete(pointerId);
  });

const isHeld = (...codes: string[]) => Number(codes.some((code) => held.has(code)));

export const holdsRewind = () => isHeld("KeyR", "Space", "Enter", "NumpadEnter", "Button") > 0;

/** Where the player wants to go, no longer than 1. All inputs add up, so one at rest stops no other. */
export function movement(): Point {
  let x = isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft");
  let y = isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp");
  for (const { from, to } of sticks.values()) {
    x += (to.x - from.x) / STICK_RADIUS;
    y += (to.y - from.y) / STICK_RADIUS;
  }
  const length = Math.max(1, Math.hypot(x, y));
  return { x: x / length, y: y / length };
}
