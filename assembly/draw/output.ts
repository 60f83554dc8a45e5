// The last step of a query: writing out what is wanted of each node, in draw order.

import { getInt, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { forgetLosses, isFlattenedOnce, mayBeFlattened } from "../derive/singular";
import { AFFINE_BYTES, copyAffine } from "../math/affine";
import { lowHalves } from "../math/lanes";
import { matrixAt, worldOf } from "../math/matrices";
import { cornerOf, edgeU, edgeV } from "./quad";

/**
 * Drops the picks that a singular matrix has left without area. Returns how many are left. `nodes` is
 * the list that they are positions in, or 0 if they are nodes themselves.
 */
export function dropFlattened(count: i32, nodes: usize, onScreen: bool): i32 {
  if (!count || !mayBeFlattened(count)) return count;
  forgetLosses();
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    if (!isFlattenedOnce(nodes ? getInt(nodes, pick) : pick, onScreen))
      setInt(shared.picks, kept++, pick);
  }
  return kept;
}

/** `out[i] = source[positions[i]]`, for 32-bit values. `out` may be `positions`. */
export function gatherWords(positions: usize, count: i32, source: usize, out: usize): void {
  if (!count) return;
  const end = positions + (count << 2);
  do {
    store<i32>(out, getInt(source, load<i32>(positions)));
    out += 4;
  } while ((positions += 4) != end);
}

/** For each pick, writes its matrix, from `shared.quads`, to `out`. */
export function gatherQuads(picks: usize, count: i32, out: usize): void {
  if (!count) return;
  const end = picks + (count << 2);
  do {
    copyAffine(out, matrixAt(shared.quads, load<i32>(picks), false));
    out += AFFINE_BYTES;
  } while ((picks += 4) != end);
}

/** Writes, for each node of `list`, the matrix that takes the unit square to its world quad. */
export function packQuads(list: usize, count: i32, out: usize, asMat4: bool): void {
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    const world = worldOf(node);
    const u = edgeU(world, node, is3d);
    const v = edgeV(world, node, is3d);
    const corner = cornerOf(world, node, u, v, is3d);
    const quad = matrixAt(out, position, asMat4);
    if (asMat4) {
      v128.store(quad, u, 0);
      v128.store(quad, v, 16);
      v128.store(quad, is3d ? v128.load(world, 32) : f32x4(0, 0, 1, 0), 32);
      v128.store(quad, is3d ? corner : lowHalves(corner, f32x4(0, 1, 0, 0)), 48);
    } else {
      v128.store(quad, lowHalves(u, v));
      v128.store64_lane(quad, corner, 0, 16);
    }
  }
}
