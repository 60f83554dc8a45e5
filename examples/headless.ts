// What `npm start` runs: the coordinate spaces by example, then 100,000 moving nodes.

import { Dirty, Scene, type Point } from "worldmatrix";

function showSpaces(): void {
  const scene = new Scene({ convention: "cocos2d-x" });
  const size = { width: 27, height: 40 };
  const s1 = scene.createNode({ ...size, x: 20, y: 40, anchorX: 0, anchorY: 0 });
  const s2 = scene.createNode({ ...size, x: -15, y: -30, anchorX: 1, anchorY: 1 });
  const text = (point: Point | null) => (point ? `(${point.x}, ${point.y})` : "none");
  const line = (cells: string[]) =>
    console.log(
      cells
        .map((cell) => cell.padEnd(13))
        .join("")
        .trimEnd(),
    );

  console.log("Two 27×40 nodes under the cocos2d-x convention:");
  console.log("s1 at (20, 40) with anchor (0, 0), and s2 at (-15, -30) with anchor (1, 1).\n");
  line(["On", "Point", "To node", "To world", "To node AR", "To world AR"]);
  for (const [name, node, point] of [
    ["s1", s1, { x: -15, y: -30 }],
    ["s2", s2, { x: 20, y: 40 }],
  ] as const) {
    const converted = [
      node.convertToNodeSpace(point),
      node.convertToWorldSpace(point),
      node.convertToNodeSpaceAR(point),
      node.convertToWorldSpaceAR(point),
    ];
    line([name, ...[point, ...converted].map(text)]);
  }
}

function animate(count: number, seconds: number): void {
  const scene = new Scene({ capacity: count });
  const first = scene.createNodes(count, { x: 10 });
  // Arms of ten joints.
  for (let i = 0; i < count; i++) if (i % 10 > 0) scene.reparent(first + i, first + i - 1);
  const { angle } = scene.views;

  function frame(): number {
    for (let index = first; index < first + count; index++) angle[index] += (index & 7) - 3.5;
    scene.markDirty(first, count, Dirty.Rotation);
    return scene.update();
  }

  console.log(`\nTurning ${count.toLocaleString("en")} nodes for ${seconds} seconds…`);
  const times: number[] = [];
  let changed = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end;) {
    const start = performance.now();
    changed = frame();
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  console.log(
    `${times.length} frames of ${changed.toLocaleString("en")} changed nodes: ` +
      `${median.toFixed(2)} ms a frame (median, with the writes).`,
  );
}

showSpaces();
animate(100_000, 3);
