// Outlines the selected sprite, its parent and the drop target, and says which they are.

import { SPRITE_SIZE } from "./galaxy.js";

const REACH = 0.6 * SPRITE_SIZE;
const CORNERS = [
  [-REACH, -REACH],
  [REACH, -REACH],
  [REACH, REACH],
  [-REACH, REACH],
];

function describe({ selected, parent, target }) {
  if (selected === null) return "Click a sprite";
  if (target !== null) return `Drop node ${selected.index} on node ${target.index}`;
  return `Node ${selected.index}, child of ${parent ? `node ${parent.index}` : "the root"}`;
}

export function showMarks(marks, camera) {
  const place = ({ matrix: [a, b, c, d, tx, ty] }, [u, v] = [0, 0]) => {
    const { x, y } = camera.worldToCss({ x: a * u + c * v + tx, y: b * u + d * v + ty });
    return `${x},${y}`;
  };
  const draw = (id, points) => document.getElementById(id).setAttribute("points", points.join(" "));

  for (const [id, mark] of Object.entries(marks)) {
    draw(id, mark ? CORNERS.map((corner) => place(mark, corner)) : []);
  }
  draw("link", marks.parent ? [place(marks.selected), place(marks.parent)] : []);

  const output = document.querySelector("#selection");
  const text = describe(marks);
  // Screen readers announce every write to an <output>.
  if (output.value !== text) output.value = text;
}
