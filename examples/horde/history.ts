// Rollback: the last few seconds, as snapshots.

import { scene, state } from "./world.js";

export const TICKS_APART = 4;
export const KEPT = 30;

export const save = (reuse?: ArrayBuffer) => ({
  bytes: scene.snapshot(reuse),
  state: { ...state },
});
type Saved = ReturnType<typeof save>;

export function load(saved: Saved): void {
  scene.restore(saved.bytes);
  Object.assign(state, saved.state);
}

export const past: Saved[] = [];

export function record(): void {
  if (state.ticks % TICKS_APART !== 0) return;
  // The oldest gives up its buffer, which is much faster than a new one.
  past.push(save(past.length === KEPT ? past.shift()?.bytes.buffer : undefined));
}

export function rewind(): void {
  const saved = past.pop();
  if (saved) load(saved);
}
