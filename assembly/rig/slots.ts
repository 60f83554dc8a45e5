// Parts in spare slots of a scene, where the formulas for nodes serve the poses that matrices.ts has none for.

import { getFloat, getLanes, setByte, setLanes, setInt } from "../abi/access";
import { ALIVE, HAS_ADDITIONAL, HAS_SPLIT, OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { column, is3d, scratch, usesQuaternions } from "../abi/layout";
import * as R from "../abi/rigs";
import { Y_AXIS } from "../local/axes";
import { updateLocal } from "../local/stage";
import { copyMatrix, matrixAt } from "../math/matrices";
import { at, transpose } from "./records";

function exchange(base: usize, slot: i32, field: usize, isBack: bool): void {
  if (isBack) v128.store(field, getLanes(base, slot));
  else setLanes(base, slot, v128.load(field));
}

/** Copies a part's rotation to four slots, or back. */
export function exchangeTurns(part: usize, slot: i32, isBack: bool): void {
  exchange(usesQuaternions ? column.quaternionX : column.angle, slot, part + R.TURN, isBack);
  if (!is3d) return;
  exchange(
    usesQuaternions ? column.quaternionY : column.rotationX,
    slot,
    part + R.TURN + 16,
    isBack,
  );
  exchange(
    usesQuaternions ? column.quaternionZ : column.rotationY,
    slot,
    part + R.TURN + 32,
    isBack,
  );
  if (usesQuaternions) exchange(column.quaternionW, slot, part + R.TURN + 48, isBack);
}

/** Makes four spare slots nodes with a part's inputs, which inherit everything from the four after them. */
export function loadSlots(part: usize, slot: i32): void {
  exchange(column.x, slot, part + R.X, false);
  exchange(column.y, slot, part + R.Y, false);
  exchange(column.scaleX, slot, part + R.SCALE, false);
  exchange(column.scaleY, slot, part + R.SCALE + 16, false);
  exchange(column.skewX, slot, part + R.SKEW, false);
  exchange(column.skewY, slot, part + R.SKEW + 16, false);
  exchange(column.anchorX, slot, part + R.ANCHOR, false);
  exchange(column.anchorY, slot, part + R.ANCHOR + 16, false);
  exchange(column.width, slot, part + R.SIZE, false);
  exchange(column.height, slot, part + R.SIZE + 16, false);
  if (is3d) exchange(column.z, slot, part + R.Z, false);
  if (is3d) exchange(column.scaleZ, slot, part + R.SCALE + 32, false);
  exchangeTurns(part, slot, false);
  const flags = load<i32>(part, R.FLAGS) & ~(OWN_ROTATION | OWN_SCALE);
  for (let node = slot; node < slot + 4; node++) {
    setByte(column.flags, node, flags | ALIVE);
    setInt(column.parent, node, node + 4);
    if (flags & HAS_SPLIT) store<f64>(column.split + (node << 3), load<f64>(part, R.SPLIT));
    if (flags & HAS_ADDITIONAL)
      copyMatrix(matrixAt(column.additional, node, is3d), part + R.ADDITIONAL);
  }
}

/** Copies each lane of a record's matrix to a matrix in the scene's layout, or back. */
export function exchangeMatrices(field: usize, matrices: usize, isBack: bool): void {
  const rows = is3d ? 3 : 2;
  for (let lane = 0; lane < 4; lane++) {
    let matrix = matrixAt(matrices, lane, is3d);
    for (let axis = 0; axis < 4; axis++) {
      if (axis == 2 && !is3d) continue;
      for (let row = 0; row < rows; row++) {
        const entry = field + axis * Y_AXIS + (row << 4) + (lane << 2);
        if (isBack) store<f32>(entry, getFloat(matrix, row));
        else store<f32>(matrix + (row << 2), load<f32>(entry));
      }
      if (is3d && !isBack) store<f32>(matrix, <f32>(axis == 3), 12);
      matrix += is3d ? 16 : 8;
    }
  }
}

export function localAny(part: usize, slot: i32): void {
  loadSlots(part, slot);
  updateLocal(slot);
  const local = matrixAt(column.local, slot, is3d);
  if (!is3d) return exchangeMatrices(part + R.LOCAL, local, true);
  for (let axis = 0; axis < 4; axis++) {
    const to = part + R.LOCAL + axis * Y_AXIS;
    const from = local + (axis << 4);
    transpose(
      to,
      to + 16,
      to + 32,
      scratch.lanes,
      at(from, 0),
      at(from, 64),
      at(from, 128),
      at(from, 192),
    );
  }
}

/** Writes the world matrix to each cursor, in the scene's layout. */
export function writeMatrix(part: usize, cursors: usize): void {
  exchangeMatrices(part + R.WORLD, scratch.block, false);
  for (let lane = 0; lane < 4; lane++)
    copyMatrix(load<usize>(cursors + (lane << 2)), matrixAt(scratch.block, lane, is3d));
}
