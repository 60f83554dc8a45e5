// Two atlases, painted on canvases. The actors are mostly white, and take their colour from a tint.

import { context2D } from "../shared/dom.js";

/** Each frame is a few SVG paths in a square of 64, with a fill and perhaps an outline. */
type Drawings = Record<string, [path: string, fill: string, outline?: number][]>;

export const ACTORS = {
  shadow: [["M2 32a30 30 0 1 0 60 0a30 30 0 1 0-60 0", "#0006"]],
  monster: [
    ["M8 40Q7 26 13 19L10 4L24 13Q32 10 40 13L54 4L51 19Q57 26 56 40Q55 60 32 60T8 40", "#fff", 4],
    ["M20 26l14 6q-2 7-8 6t-6-12M53 26l-12 6q1 7 7 6t5-12M26 46h22l-4 7-4-4-3 4-4-4-3 4z", "#200"],
  ],
  leg: [["M14 4h28v34q18 4 16 22H14z", "#bbb", 8]],
  claw: [["M6 22h26l24-12-10 16 14 6-14 6 10 16-24-12H6z", "#ddd", 6]],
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
} satisfies Drawings;

const SHADE: Drawings[string][0] = ["M12 58a20 5 0 1 0 40 0a20 5 0 1 0-40 0", "#0005"];
export const LANDSCAPE = {
  pine: [
    SHADE,
    ["M29 46h6v12h-6z", "#5a4038", 1.5],
    ["M32 2l10 16h-5l11 15h-6l12 16H10l12-16h-6l11-15h-5z", "#2c6660", 1.5],
    ["M32 3l9 14h-6l11 15h-6l12 16H32z", "#0003"],
  ],
  snag: [
    SHADE,
    ["M26 58l3-22-12-8-5-13 8 10 9 4 2-24 4 17 11-11-9 17-1 9 14-7-13 13 2 15z", "#6b5560", 1.5],
  ],
  grave: [
    SHADE,
    ["M17 58V28a15 15 0 0 1 30 0v30z", "#69729a", 3],
    ["M30 23h4v7h6v4h-6v13h-4V34h-6v-4h6z", "#394064"],
  ],
  rock: [SHADE, ["M10 57l5-17 15-9 16 5 9 21z", "#4c557c", 3], ["M31 33l14 4 8 19H37z", "#0003"]],
} satisfies Drawings;

export const FLOOR: Drawings = { floor: [["M4 4h26v26H4zM36 36h26v26H36z", "#1d2440"]] };

/** Each drawing's number, counted through both atlases. */
export const FRAME = Object.fromEntries(
  Object.keys({ ...ACTORS, ...LANDSCAPE }).map((name, i) => [name, i]),
) as Record<keyof typeof ACTORS | keyof typeof LANDSCAPE, number>;

/** A row of squares, each `cell` pixels wide. */
export function paintAtlas(named: Drawings, cell: number): HTMLCanvasElement {
  const drawings = Object.values(named);
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: cell * drawings.length, height: cell });
  const context = context2D(canvas);
  Object.assign(context, { strokeStyle: "#0b0d18", lineJoin: "round" });
  context.scale(cell / 64, cell / 64);
  for (const drawing of drawings) {
    for (const [path, fillStyle, lineWidth] of drawing) {
      Object.assign(context, { fillStyle, lineWidth });
      context.fill(new Path2D(path));
      if (lineWidth) context.stroke(new Path2D(path));
    }
    context.translate(64, 0);
  }
  return canvas;
}
