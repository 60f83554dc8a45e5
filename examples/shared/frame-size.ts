import type { Viewport } from "worldmatrix";

/** Keeps a canvas's bitmap, and its Viewport, at the size in device pixels that the page gives it. */
export function followFrameSize(canvas: HTMLCanvasElement, viewport: Viewport): void {
  const width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
  // Setting a canvas's size clears it, even to the size that it has.
  if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
  const { frameSize } = viewport;
  if (width !== frameSize.width || height !== frameSize.height) viewport.resize({ width, height });
}
