// PixiJS 8: Containers under a render group, updated as its renderer updates them.

import type { Container as PixiNode } from "pixi.js";
import type { Point } from "worldmatrix";
import { type Churn, depthAt, RADIANS, type Workload } from "../workload.js";
import { PIXI } from "./load-pixi.js";

const { Container, EventBoundary, updateRenderGroupTransforms } = PIXI;
// @ts-expect-error It adds hit testing to Container, and has no types of its own.
await import("pixi.js/events");

export function create(workload: Workload) {
  const { count, parents, x, y, angle, scale, size, pickable } = workload;
  const root = new Container({ isRenderGroup: true });
  const boundary = new EventBoundary(root);

  /** Hit as a Sprite is, without needing a texture. */
  class Square extends Container {
    half = 0;
    containsPoint(point: Point) {
      return Math.abs(point.x) <= this.half && Math.abs(point.y) <= this.half;
    }
  }
  const nodes: PixiNode[] = Array.from(scale, (value, i) => {
    const node = pickable
      ? Object.assign(new Square(), { half: size[i] / 2, eventMode: "static" as const })
      : new Container();
    node.scale.set(value);
    return node;
  });
  parents.forEach((parent, i) => (nodes[parent] ?? root).addChild(nodes[i]));

  function move(i: number, t: number) {
    const node = nodes[i];
    node.position.set(x[i] + t, y[i] - t);
    node.rotation = (angle[i] + t) * RADIANS;
  }
  return {
    move,
    moveAll(t: number) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    update: () => updateRenderGroupTransforms(root.renderGroup, true),
    replace({ doomed, born, bodies }: Churn) {
      for (const i of doomed) nodes[i].destroy();
      born.forEach((i, k) => nodes[bodies[k]].addChild((nodes[i] = new Container())));
    },
    world(i: number) {
      // The root is the identity. Reading `worldTransform` would slow the updates that follow.
      const { a, b, c, d, tx, ty } = nodes[i].relativeGroupTransform;
      return [a, b, c, d, tx, ty];
    },
    pick(point: Point) {
      const hit = boundary.hitTest(point.x, point.y);
      return hit ? nodes.indexOf(hit) : -1;
    },
    sortByDepth(t: number) {
      for (let i = 1; i < count; i++) nodes[i].zIndex = depthAt(workload, i, t);
      nodes[0].sortChildren();
    },
    drawnDepths: () => nodes[0].children.map((node) => node.zIndex),
  };
}
