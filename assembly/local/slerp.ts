// The displayed rotations of a block in 3D. A lane that has not turned keeps its numbers exactly.

import { getLanes, setLanes } from "../abi/access";
import { scratch, usesQuaternions } from "../abi/layout";
import { zero } from "../math/lanes";
import { normalize, part, QUATERNIONS_BYTES, setPart, slerp } from "../math/quaternion";
import { nearestTurns, quaternionsOfTurns, turnsOfQuaternions } from "./euler";
import { currentTurn, previousTurn, turnCount } from "./inputs";

export function blendRotations(first: i32, posed: i32, rests: v128): void {
  const now = scratch.block;
  const then = now + QUATERNIONS_BYTES;
  let turned = zero();
  for (let which = 0; which < turnCount(); which++) {
    setPart(now, which, getLanes(currentTurn(which), first));
    setPart(then, which, getLanes(previousTurn(which), first));
    setLanes(currentTurn(which), posed, part(now, which));
    turned = v128.or(turned, f32x4.ne(part(now, which), part(then, which)));
  }
  turned = v128.and(turned, f32x4.gt(rests, zero()));
  if (!v128.any_true(turned)) return;

  if (usesQuaternions) {
    normalize(now);
    normalize(then);
    slerp(now, then, rests);
  } else {
    const from = then + QUATERNIONS_BYTES;
    const to = from + QUATERNIONS_BYTES;
    const x = part(now, 0);
    const y = part(now, 1);
    const z = part(now, 2);
    quaternionsOfTurns(from, now);
    quaternionsOfTurns(to, then);
    slerp(from, to, rests);
    turnsOfQuaternions(now, from);
    nearestTurns(now, x, y, z);
  }
  for (let which = 0; which < turnCount(); which++) {
    const turn = currentTurn(which);
    setLanes(turn, posed, v128.bitselect(part(now, which), getLanes(turn, posed), turned));
  }
}
