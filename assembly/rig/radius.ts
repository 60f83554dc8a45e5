// What `validate` asks about the rigged nodes under a `cullRadius`. It runs in the scene's memory.

import { getInt, hasDrawFlag } from "../abi/access";
import { HIDDEN, RIGGED } from "../abi/constants";
import { column, is3d } from "../abi/layout";
import { anchorOf, limitOf, partsRadius, reachesPast } from "../draw/spheres";
import { sub } from "../math/lanes";
import { originOf, worldOf } from "../math/matrices";
import { lengthOf } from "../math/vector";
import { cullsSubtree, nextInSubtree } from "../propagate/subtrees";

/**
 * Lists the rigged nodes that `findOutsideRadius` looks at, and whose bounds leave the radius of `top`. Returns
 * how many there are. `sphere` gets the centre and the radius, with its slack.
 */
export function listDoubtful(top: i32, out: usize, sphere: usize): i32 {
  if (!cullsSubtree(top)) return 0;
  const centre = anchorOf(top);
  const limit = limitOf(top, centre);
  v128.store(sphere, f32x4.replace_lane(centre, 3, limit));
  let count = 0;
  for (let node = getInt(column.firstChild, top); node;) {
    let enters = !hasDrawFlag(node, HIDDEN);
    if (enters && cullsSubtree(node)) {
      enters = reachesPast(node, centre, limit);
    } else if (enters && hasDrawFlag(node, RIGGED)) {
      const way = lengthOf(sub(originOf(worldOf(node), is3d), centre));
      if (way + partsRadius(node, worldOf(node)) > limit) store<i32>(out + (count++ << 2), node);
    }
    node = nextInSubtree(enters ? getInt(column.firstChild, node) : 0, node, top);
  }
  return count;
}
