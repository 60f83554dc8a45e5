// The matrices that a vertex shader skins with.

import { getInt, hasFlag } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { column } from "../abi/layout";
import { isMemberAt } from "../graph/lifetime";
import { add, dot } from "../math/lanes";
import { MAT4_BYTES } from "../math/mat4";
import { copyMatrix, matrixAt, ZEROS } from "../math/matrices";


@inline
function combine(x: v128, y: v128, z: v128, origin: v128, bind: usize): v128 {
  const flat = dot(x, v128.load32_splat(bind, 0), y, v128.load32_splat(bind, 4));
  return add(flat, dot(z, v128.load32_splat(bind, 8), origin, v128.load32_splat(bind, 12)));
}

/** Writes `world · bind` for each joint of each top, `stride` bytes a top. The world matrices are fresh. */
export function writePalettes(
  tops: usize,
  count: i32,
  joints: usize,
  binds: usize,
  jointCount: i32,
  out: usize,
  stride: usize,
): void {
  for (let i = 0; i < count; i++, out += stride - jointCount * MAT4_BYTES) {
    const top = getInt(tops, i);
    const lives = hasFlag(top, ALIVE);
    for (let joint = 0; joint < jointCount; joint++, out += MAT4_BYTES) {
      const offset = getInt(joints, joint);
      if (!lives || (offset && !isMemberAt(top + offset, offset))) {
        copyMatrix(out, ZEROS);
        continue;
      }
      const world = matrixAt(column.world, top + offset, true);
      const bind = matrixAt(binds, joint, true);
      const x = v128.load(world, 0);
      const y = v128.load(world, 16);
      const z = v128.load(world, 32);
      const origin = v128.load(world, 48);
      v128.store(out, combine(x, y, z, origin, bind), 0);
      v128.store(out, combine(x, y, z, origin, bind + 16), 16);
      v128.store(out, combine(x, y, z, origin, bind + 32), 32);
      v128.store(out, combine(x, y, z, origin, bind + 48), 48);
    }
  }
}
