// Outlines the selected sprite, its parent and the drop target, and says which they are.

import { find, write } from "../shared/dom.js";
import type { Camera } from "./camera.js";
import { SPRITE_SIZE } from "./galaxy.js";
import type { Mark, Marks } from "./simulation.js";

const REACH = 0.6 * SPRITE_SIZE;
/** In CSS pixels: the least reach of an outline, so that one round a speck can be seen. */
const MIN_REACH = 5;
const CORNERS: [number, number][] = [
  [-REACH, -REACH],
  [REACH, -REACH],
  [REACH, REACH],
  [-REACH, REACH],
];

function describe({ selected, parent, target }: Marks): string {
  if (selected === null) return "Click a sprite";
  if (target !== null) return `Drop node ${selected.index} on node ${target.index}`;
  return `Node ${selected.index}, child of ${parent ? `node ${parent.index}` : "the root"}`;
}

export function showMarks(marks: Marks, camera: Camera): void {
  const place = ({ matrix: [a, b, c, d, tx, ty] }: Mark, [u, v] = [0, 0]) => {
    const { x, y } = camera.worldToCss({ x: a * u + c * v + tx, y: b * u + d * v + ty });
    return `${x},${y}`;
  };
  const outline = (mark: Mark) => {
    const pixels = (REACH * Math.hypot(mark.matrix[0], mark.matrix[1])) / camera.unitsPerPixel;
    const growth = Math.max(1, MIN_REACH / pixels);
    return CORNERS.map(([u, v]) => place(mark, [growth * u, growth * v]));
  };
  const draw = (id: string, points: string[]) =>
    find(`#${id}`, SVGElement).setAttribute("points", points.join(" "));

  for (const [id, mark] of Object.entries(marks)) {
    draw(id, mark ? outline(mark) : []);
  }
  draw("link", marks.selected && marks.parent ? [place(marks.selected), place(marks.parent)] : []);
  write("#selection", describe(marks));
}
