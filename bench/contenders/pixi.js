// PixiJS 8: Containers under a render group, updated as its renderer updates them.

import { depthAt } from "../workload.js";

globalThis.navigator ??= { userAgent: "" };
const { Container, EventBoundary, updateRenderGroupTransforms } = await import("pixi.js");
await import("pixi.js/events");

const RADIANS = Math.PI / 180;

export function create(workload) {
  const { count, parents, x, y, angle, scale, size, pickable } = workload;
  const root = new Container({ isRenderGroup: true });
  const boundary = new EventBoundary(root);

  /** Hit as a Sprite is, without needing a texture. */
  class Square extends Container {
    half = 0;
    containsPoint(point) {
      return Math.abs(point.x) <= this.half && Math.abs(point.y) <= this.half;
    }
  }
  const nodes = Array.from(scale, (value, i) => {
    const node = pickable
      ? Object.assign(new Square(), { half: size[i] / 2, eventMode: "static" })
      : new Container();
    node.scale.set(value);
    return node;
  });
  parents.forEach((parent, i) => (nodes[parent] ?? root).addChild(nodes[i]));

  function move(i, t) {
    const node = nodes[i];
    node.position.set(x[i] + t, y[i] - t);
    node.rotation = (angle[i] + t) * RADIANS;
  }
  return {
    move,
    moveAll(t) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    update: () => updateRenderGroupTransforms(root.renderGroup, true),
    replace({ doomed, born, bodies }) {
      for (const i of doomed) nodes[i].destroy();
      born.forEach((i, k) => nodes[bodies[k]].addChild((nodes[i] = new Container())));
    },
    world(i) {
      const { a, b, c, d, tx, ty } = nodes[i].worldTransform;
      return [a, b, c, d, tx, ty];
    },
    pick(point) {
      const hit = boundary.hitTest(point.x, point.y);
      return hit ? nodes.indexOf(hit) : -1;
    },
    sortByDepth(t) {
      for (let i = 1; i < count; i++) nodes[i].zIndex = depthAt(workload, i, t);
      nodes[0].sortChildren();
    },
    drawnDepths: () => nodes[0].children.map((node) => node.zIndex),
  };
}
