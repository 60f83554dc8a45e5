// The quads on a ray, in the order that it meets them.

import { RAY_VIEW } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import type { Point3 } from "../types.js";
import { isRigged, type PartHit, rigDrawing } from "./rigs.js";
import type { DrawList } from "./search.js";

/** Two ulps of a float32, as a share of it. */
const ROUNDING = 2.4e-7;

export interface Hit extends PartHit {
  readonly index: number;
  /** Its place in draw order. */
  readonly place: number;
}

function slackOf(store: Store, index: number, ray: number[], distance: number): number {
  const m = store.columns.world.subarray(16 * index);
  let across = 0;
  let along = 0;
  for (let i = 0; i < 3; i++) {
    const [j, k] = [(i + 1) % 3, (i + 2) % 3];
    const normal = m[j] * m[4 + k] - m[k] * m[4 + j];
    const fromOrigin = ray[i] + distance * ray[3 + i] - m[12 + i];
    across += Math.abs(normal) * (Math.abs(m[12 + i]) + Math.abs(fromOrigin));
    along += normal * ray[3 + i];
  }
  return (ROUNDING * across) / Math.abs(along);
}

/** Nearest first. Hits that only rounding sets apart, as those on one plane, go topmost first. */
export function findHits(
  store: Store,
  list: DrawList,
  top: number,
  from: Point3,
  unit: Point3,
  maxDistance: number,
): Hit[] {
  const { view } = store.shared;
  const ray = [from.x, from.y, from.z, unit.x, unit.y, unit.z, maxDistance];
  new Float64Array(view.buffer, view.byteOffset, ray.length).set(ray);
  list.find(store, top, RAY_VIEW);
  const nodes = Array.from(list.nodes.subarray(0, list.count));
  const rigged = nodes.filter((index) => isRigged(store, index));
  const ofParts = rigged.length > 0 ? rigDrawing(store).nearestHits(rigged, ray) : undefined;
  const hits = nodes
    .flatMap((index, place) => {
      const distance = store.kernel.distanceOnRay(index) + 0;
      const hit = isRigged(store, index)
        ? ofParts?.get(index)
        : { distance, slack: slackOf(store, index, ray, distance) };
      return hit ? { ...hit, index, place } : [];
    })
    .sort((a, b) => a.distance - b.distance);

  const ties: Hit[][] = [];
  for (const hit of hits) {
    const tie = ties[ties.length - 1];
    if (tie && hit.distance - tie[0].distance <= hit.slack + tie[0].slack) tie.push(hit);
    else ties.push([hit]);
  }
  return ties.flatMap((tie) => tie.sort((a, b) => b.place - a.place));
}
