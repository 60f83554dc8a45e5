// The last step of a query: writing out what is wanted of each node, in draw order.

import { gather, gatherBytes, gatherListed, getInt, hasDrawFlag, setInt } from "../abi/access";
import { RIGGED } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { forgetLosses, isFlattenedOnce } from "../derive/singular";
import { AFFINE_BYTES, copyAffine } from "../math/affine";
import { lanesHaving, lowHalves } from "../math/lanes";
import { axisOf, matrixAt, originOf, worldOf } from "../math/matrices";
import { cornerOf, edgeU, edgeV } from "./quad";

/**
 * Drops the picks that a singular matrix has left without area, unless they have a rig. Returns how many
 * are left.
 */
export function dropFlattened(count: i32, onScreen: bool): i32 {
  forgetLosses();
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    const node = getInt(shared.list, pick);
    if (hasDrawFlag(node, RIGGED) || !isFlattenedOnce(node, onScreen))
      setInt(shared.picks, kept++, pick);
  }
  return kept;
}

/** Writes the rig of each node of a list, or 0, and up to three more. Returns how many have one. */
export function listRigs(list: usize, count: i32, out: usize): i32 {
  let rigged = 0;
  v128.store(list + (count << 2), i32x4.splat(-1));
  for (const end = list + (count << 2); list < end; list += 16, out += 16) {
    const n0 = getInt(list, 0);
    const n1 = getInt(list, 1);
    const n2 = getInt(list, 2);
    const n3 = getInt(list, 3);
    const lanes = lanesHaving(gatherBytes(column.drawFlags, n0, n1, n2, n3), RIGGED);
    const some = i32x4.bitmask(lanes);
    v128.store(out, some ? v128.and(lanes, gather(column.rig, n0, n1, n2, n3)) : lanes);
    rigged += popcnt(some);
  }
  return rigged;
}

/** `out[i] = source[positions[i]]`, for 32-bit values. `out` may be `positions`. */
export function gatherWords(positions: usize, count: i32, source: usize, out: usize): void {
  const end = positions + (count << 2);
  for (; positions + 16 <= end; positions += 16, out += 16)
    v128.store(out, gatherListed(source, positions));
  for (; positions < end; positions += 4, out += 4)
    store<i32>(out, getInt(source, load<i32>(positions)));
}

/** For each pick, writes its matrix, from `quads`, to `out`. The two may be one if the picks ascend. */
export function gatherQuads(picks: usize, count: i32, quads: usize, out: usize): void {
  const end = picks + (count << 2);
  for (; picks + 16 <= end; picks += 16, out += 4 * AFFINE_BYTES) {
    copyAffine(out, matrixAt(quads, getInt(picks, 0), false));
    copyAffine(out + AFFINE_BYTES, matrixAt(quads, getInt(picks, 1), false));
    copyAffine(out + 2 * AFFINE_BYTES, matrixAt(quads, getInt(picks, 2), false));
    copyAffine(out + 3 * AFFINE_BYTES, matrixAt(quads, getInt(picks, 3), false));
  }
  for (; picks < end; picks += 4, out += AFFINE_BYTES)
    copyAffine(out, matrixAt(quads, load<i32>(picks), false));
}

/** Writes the matrix that takes the unit square to each listed node's quad: for a rig, its world matrix. */
export function packQuads(list: usize, count: i32, out: usize, asMat4: bool): void {
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    const world = worldOf(node);
    const isRigged = hasDrawFlag(node, RIGGED);
    const u = isRigged ? axisOf(world, 0, is3d) : edgeU(world, node, is3d);
    const v = isRigged ? axisOf(world, 1, is3d) : edgeV(world, node, is3d);
    const corner = isRigged ? originOf(world, is3d) : cornerOf(world, node, u, v, is3d);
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
