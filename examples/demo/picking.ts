// Which sprite a pointer means, when most are only a pixel or two across.

import type { Node, Point, Scene } from "worldmatrix";

/** The topmost sprite at a point, or else the one whose centre is nearest and within `reach`. */
export function pickNear(scene: Scene, point: Point, reach: number): Node | null {
  const hit = scene.pick(point);
  if (hit) return hit;
  // There may be thousands to compare, so they are read from the view and get no Node objects.
  scene.update();
  const { world } = scene.views;
  const square = { x: point.x - reach, y: point.y - reach, width: 2 * reach, height: 2 * reach };
  let nearest = -1;
  let least = reach;
  for (const index of scene.queryRect(square)) {
    const distance = Math.hypot(world[6 * index + 4] - point.x, world[6 * index + 5] - point.y);
    if (distance <= least) [nearest, least] = [index, distance];
  }
  return nearest < 0 ? null : scene.node(nearest);
}

export function pickAtLeast(
  scene: Scene,
  point: Point,
  minSize: number,
  accepts: (node: Node) => boolean = () => true,
): Node | null {
  const filter = (node: Node) => node.getWorldBounds().width >= minSize && accepts(node);
  return scene.pick(point, { filter });
}

export function isNear(node: Node, point: Point, reach: number): boolean {
  const { x, y } = node.getWorldPosition();
  return Math.hypot(x - point.x, y - point.y) <= reach;
}

/** Draws a node over all but its descendants. Only siblings are sorted, so its ancestors rise too. */
export function bringToFront(node: Node): void {
  for (let each = node; each.parent; each = each.parent) {
    each.zIndex = 1 + Math.max(...each.parent.children.map((sibling) => sibling.zIndex));
  }
}
