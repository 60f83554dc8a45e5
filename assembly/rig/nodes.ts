// The jobs that run in the scene's memory, on the rigged nodes themselves.

import { getByte, getFloat, getInt, held, hasFlag, setFloat } from "../abi/access";
import { BLENDED, CHILD_ORDER, MOVED } from "../abi/constants";
import { column, is3d, previous, trait } from "../abi/layout";
import { ANY_SIZED } from "../abi/rigs";
import { updateLocal } from "../local/stage";
import { add, areFinite, dot, mul, zero } from "../math/lanes";
import { axisOf, matrixAt } from "../math/matrices";
import { mark } from "../propagate/marks";

/** What a pack has to allow for among these nodes, of which there are some: see ANY_SIZED. */
export function scanNodes(list: usize, count: i32): i32 {
  const widths = held(column.width);
  // Without a width there is no quad, but a pivot may still have a height.
  const heights = held(trait.pivotsAtAnchor ? column.height : column.width);
  const flags = held(column.drawFlags);
  const end = list + (count << 2);
  let sizes = 0;
  let orders = 0;
  do {
    const node = load<i32>(list);
    sizes |= getInt(widths, node) | getInt(heights, node);
    orders |= 1 << (getByte(flags, node) & CHILD_ORDER);
  } while ((list += 4) != end);
  return sizes ? orders | ANY_SIZED : orders;
}

/** Writes each node's width, height and anchor. Most have no size, and then their anchor does not matter. */
export function listSizes(list: usize, count: i32, out: usize): void {
  for (const end = list + (count << 2); list < end; list += 4, out += 16) {
    const node = load<i32>(list);
    let sizes = v128.load32_lane(
      column.height + (node << 2),
      v128.load32_zero(column.width + (node << 2)),
      1,
    );
    if (v128.any_true(sizes)) {
      sizes = v128.load32_lane(column.anchorX + (node << 2), sizes, 2);
      sizes = v128.load32_lane(column.anchorY + (node << 2), sizes, 3);
    }
    v128.store(out, sizes);
  }
}


@inline
function move(current: usize, before: usize, node: i32, change: f32, both: bool): void {
  setFloat(current, node, getFloat(current, node) + change);
  if (both) setFloat(before, node, getFloat(before, node) + change);
}

/** Adds to each node's position a vector of its own space. If it `shifts`, to its previous position too. */
export function addTravels(list: usize, count: i32, travels: usize, shifts: bool): void {
  // The rotations and scales stay, so one block of local matrices serves its four slots.
  let fresh = -1;
  for (let i = 0; i < count; i++, travels += 16) {
    if (!v128.any_true(f32x4.ne(v128.load(travels), zero()))) continue;
    const node = getInt(list, i);
    if ((node & ~3) != fresh) updateLocal((fresh = node & ~3));
    const local = matrixAt(column.local, node, is3d);
    let way = dot(
      axisOf(local, 0, is3d),
      v128.load32_splat(travels, 0),
      axisOf(local, 1, is3d),
      v128.load32_splat(travels, 4),
    );
    if (is3d) way = add(way, mul(axisOf(local, 2, true), v128.load32_splat(travels, 8)));
    if (!areFinite(way)) continue;
    const both = shifts && hasFlag(node, BLENDED);
    move(column.x, previous.x, node, f32x4.extract_lane(way, 0), both);
    move(column.y, previous.y, node, f32x4.extract_lane(way, 1), both);
    if (is3d) move(column.z, previous.z, node, f32x4.extract_lane(way, 2), both);
    mark(node, MOVED);
  }
}
