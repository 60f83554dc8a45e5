// What culling remembers of each group of slots, and how it learns of edits. draw/survey.ts and
// draw/sieve.ts fill it in.
//
// A mark says that a matrix is stale, and a node out of view may stay so for ever. So each edit also
// sets a NEW bit, which is passed on here before a query looks at the group, or a pass clears its marks.

import { NEW_POSITION, NEW_SHAPE, RELINKED, SURVEY_BYTES } from "../abi/constants";
import { column } from "../abi/layout";
import { anyWith, slotsWithBit } from "../abi/masks";

/** All zeros is a group of which nothing is known. */
@unmanaged
export class Survey {
  /** Boxes in the members' space: the least x and y, and then minus the greatest. */
  outer: v128;
  inner: v128;
  /** Children of `parent`, none of which draws further than `reach` from its position. */
  members: u64;
  /** The members that stay outside the outer box throughout the tick, and some that stay in the inner. */
  outside: u64;
  inside: u64;
  /** The slots that have been looked at since their last edit, members or not. */
  surveyed: u64;
  parent: i32;
  reach: f32;
  /** False once a member has moved or joined since those two sets were found. */
  isSifted: bool;
  /** Whether most slots have been reshaped since the last query. */
  isBusy: bool;
}


@inline
export function surveyOf(group: i32): Survey {
  return changetype<Survey>(column.surveys + (group >> 6) * SURVEY_BYTES);
}

/** Follows an edit that no mark tells of: a new `cullRadius`, or a first child. */
export function forgetSurvey(node: i32): void {
  const survey = surveyOf(node & ~63);
  if (survey.surveyed) survey.surveyed &= ~((<u64>1) << node);
}

export function passOnEdits(group: i32): void {
  const dirty = column.dirty + group;
  if (!anyWith(dirty, NEW_POSITION | NEW_SHAPE | RELINKED)) return;
  const survey = surveyOf(group);
  const reshaped = slotsWithBit(dirty, NEW_SHAPE) | slotsWithBit(dirty, RELINKED);
  survey.surveyed &= ~reshaped;
  if (survey.members & slotsWithBit(dirty, NEW_POSITION)) survey.isSifted = false;
  if (popcnt(reshaped) > 32) survey.isBusy = true;
  const rest = i8x16.splat(<i8>~(NEW_POSITION | NEW_SHAPE));
  v128.store(dirty, v128.and(v128.load(dirty, 0), rest), 0);
  v128.store(dirty, v128.and(v128.load(dirty, 16), rest), 16);
  v128.store(dirty, v128.and(v128.load(dirty, 32), rest), 32);
  v128.store(dirty, v128.and(v128.load(dirty, 48), rest), 48);
}
