// The atlas, painted on a canvas. Most of it is white, and takes its colour from a node's tint.

import { context2D } from "../shared/dom.js";

export const CELL = 64;

/** Each frame is a few SVG paths in a square of 64, with a fill and perhaps an outline. */
const DRAWINGS = {
  shadow: [["M2 32a30 30 0 1 0 60 0a30 30 0 1 0-60 0", "#0006"]],
  monster: [
    ["M8 40Q7 26 13 19L10 4L24 13Q32 10 40 13L54 4L51 19Q57 26 56 40Q55 60 32 60T8 40", "#fff", 4],
    ["M20 26l14 6q-2 7-8 6t-6-12M53 26l-12 6q1 7 7 6t5-12M26 46h22l-4 7-4-4-3 4-4-4-3 4z", "#200"],
  ],
  leg: [["M14 4h28v34q18 4 16 22H14z", "#bbb", 8]],
  hero: [
    ["M12 60V30a20 24 0 0 1 40 0v30z", "#fff", 4],
    ["M14 44h36v14H14z", "#4fe0c4"],
    ["M32 20h20v16H32a8 8 0 0 1 0-16", "#14406a"],
    ["M36 23h9v4h-9z", "#bff"],
  ],
  gun: [["M4 14h56v26H30v18H12V40H4z", "#ffbf5e", 7]],
  gem: [
    ["M32 4l24 28-24 28L8 32z", "#fff", 5],
    ["M32 8l21 24-21 24z", "#0003"],
  ],
  heart: [["M32 58C-14 26 16-8 32 18C48-8 78 26 32 58", "#fff", 5]],
  blade: [["M32 2l8 22 22 8-22 8-8 22-8-22-22-8 22-8z", "#fff"]],
  glow: [
    ["M2 32a30 30 0 1 0 60 0a30 30 0 1 0-60 0", "#fff4"],
    ["M14 32a18 18 0 1 0 36 0a18 18 0 1 0-36 0", "#fff"],
  ],
  floor: [["M4 4h26v26H4zM36 36h26v26H36z", "#1d2440"]],
} satisfies Record<string, [path: string, fill: string, outline?: number][]>;

/** Each drawing's place in the atlas. */
export const FRAME = Object.fromEntries(
  Object.keys(DRAWINGS).map((name, i) => [name, i]),
) as Record<keyof typeof DRAWINGS, number>;

export function paintAtlas(): HTMLCanvasElement {
  const drawings = Object.values(DRAWINGS);
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: CELL * drawings.length, height: CELL });
  const context = context2D(canvas);
  Object.assign(context, { strokeStyle: "#0b0d18", lineJoin: "round" });
  for (const drawing of drawings) {
    for (const [path, fillStyle, lineWidth] of drawing) {
      Object.assign(context, { fillStyle, lineWidth });
      context.fill(new Path2D(path));
      if (lineWidth) context.stroke(new Path2D(path));
    }
    context.translate(CELL, 0);
  }
  return canvas;
}
