// Sifting the members of each survey by their positions alone, against a rectangle in 2D.
//
// The boxes that they are sifted by leave some slack around the view, and hold at every fraction of a
// tick. So a group is sifted again only once a member has moved, or the view has used up the slack.

import { getFloat, getState, setState, slotEnd } from "../abi/access";
import { clearBits, getBits } from "../abi/bits";
import { BLENDED, BOUNDED, FEATURES, GROUP, RECT_VIEW, USES_SURVEYS } from "../abi/constants";
import { column, is3d, previous, scratch, shared } from "../abi/layout";
import { anyWith, bitsOfLanes, blocksOf, slotsWithBit } from "../abi/masks";
import { add, areFinite, mul, sub } from "../math/lanes";
import { worldOf } from "../math/matrices";
import { Survey } from "../propagate/edits";
import { freshenOnce } from "../propagate/read";
import { isClean } from "../propagate/refresh";
import { freshSurvey, OVERSTATEMENT, stretchOf } from "./survey";

/** The most slack, as a share of half the view. */
const SLACK: f64 = 1.0 / 16;
/** The least, as a share of that. */
const LEAST_SLACK: f32 = 1.0 / 16;
/** More than rounding can move a point, as a share of the coordinates that it is worked out from. */
const NOISE: f64 = 2e-6;

// Four vectors in `scratch.frame`.
const AROUND = 0;
const WITHIN = 16;
const SLACKS = 32;
const GROWTH = 48;

function storeBox(offset: i32, x: f64, y: f64, across: f64, up: f64): void {
  const box = f32x4(<f32>(x - across), <f32>(y - up), <f32>(-x - across), <f32>(-y - up));
  v128.store(scratch.frame + offset, box);
}

/**
 * Writes, in the space under a parent, a box around the view and one within it; the slack; and by how
 * much a reach has to grow to be safe there. They are not finite under a singular parent.
 */
function lookUnder(parent: i32): void {
  freshenOnce(parent);
  const m = worldOf(parent);
  const a = <f64>getFloat(m, 0);
  const b = <f64>getFloat(m, 1);
  const c = <f64>getFloat(m, 2);
  const d = <f64>getFloat(m, 3);
  const width = (<f64>getFloat(shared.view, 2) - getFloat(shared.view, 0)) / 2;
  const height = (<f64>getFloat(shared.view, 3) - getFloat(shared.view, 1)) / 2;
  const toX = getFloat(shared.view, 0) + width - getFloat(m, 4);
  const toY = getFloat(shared.view, 1) + height - getFloat(m, 5);
  const area = a * d - b * c;
  const x = (d * toX - c * toY) / area;
  const y = (a * toY - b * toX) / area;
  const across = (abs(d) * width + abs(c) * height) / abs(area);
  const up = (abs(b) * width + abs(a) * height) / abs(area);

  const shrink = stretchOf(m) / abs(area);
  const growth = OVERSTATEMENT * stretchOf(m) * shrink;
  const size = abs(toX) + abs(toY) + width + height + abs(getFloat(m, 4)) + abs(getFloat(m, 5));
  const noise = NOISE * size * shrink * growth;
  const share = min(
    width / (abs(a) * across + abs(c) * up),
    height / (abs(b) * across + abs(d) * up),
  );
  const fit = share > 0 ? share : 0;
  storeBox(AROUND, x, y, across + noise, up + noise);
  storeBox(WITHIN, x, y, fit * across - noise, fit * up - noise);
  storeBox(SLACKS, 0, 0, -SLACK * across - noise, -SLACK * up - noise);
  v128.store(scratch.frame + GROWTH, f32x4.splat(<f32>growth));
}

/** Whether the way from `then` to `now` meets a range or, with `wholly`, lies within it. */
@inline
function meetsRange(
  now: usize,
  then: usize,
  ahead: i32,
  least: v128,
  most: v128,
  wholly: bool,
): v128 {
  const here = v128.load(now + ahead);
  const there = v128.load(then + ahead);
  // These give their first operand if either is NaN, and a way from NaN is not within any range.
  const low = wholly ? f32x4.pmin(there, here) : f32x4.pmin(here, there);
  const high = f32x4.pmax(here, there);
  return v128.and(f32x4.le(least, wholly ? low : high), f32x4.le(wholly ? high : low, most));
}

function slotsInRange(now: usize, then: usize, box: usize): u64 {
  const least = v128.load32_splat(box);
  const most = f32x4.neg(v128.load32_splat(box, 8));
  let slots: u64 = 0;
  const end = now + 4 * GROUP;
  do {
    const sixteen = bitsOfLanes(
      meetsRange(now, then, 0, least, most, false),
      meetsRange(now, then, 16, least, most, false),
      meetsRange(now, then, 32, least, most, false),
      meetsRange(now, then, 48, least, most, false),
    );
    slots = (slots >> 16) | (sixteen << 48);
    then += 64;
  } while ((now += 64) != end);
  return slots;
}


@inline
function staysInRange(now: usize, then: usize, ahead: i32, box: usize): v128 {
  const most = f32x4.neg(v128.load32_splat(box, 8));
  return meetsRange(now, then, ahead, v128.load32_splat(box), most, true);
}

/** A slot that is not blended may have any previous position, which can only make it less sure. */
function siftGroup(survey: Survey, group: i32): void {
  const blends = anyWith(column.flags + group, BLENDED);
  const x = column.x + (group << 2);
  const y = column.y + (group << 2);
  const oldX = blends ? previous.x + (group << 2) : x;
  const oldY = blends ? previous.y + (group << 2) : y;
  const outer = changetype<usize>(survey) + offsetof<Survey>("outer");
  const inner = changetype<usize>(survey) + offsetof<Survey>("inner");
  let near = survey.members & slotsInRange(y, oldY, outer + 4);
  if (near) near &= slotsInRange(x, oldX, outer);
  let inside: u64 = 0;
  const rigs = near ? near & slotsWithBit(column.drawFlags + group, BOUNDED) : 0;
  for (let blocks = blocksOf(rigs); blocks; blocks &= blocks - 1) {
    const ahead = (<i32>ctz(blocks)) << 2;
    const stays = v128.and(
      staysInRange(x, oldX, ahead, inner),
      staysInRange(y, oldY, ahead, inner + 4),
    );
    inside |= (<u64>i32x4.bitmask(stays)) << ctz(blocks);
  }
  survey.outside = survey.members ^ near;
  survey.inside = rigs & inside;
}

/**
 * The slack for members that have moved. They will again, so they need only enough for a view that keeps
 * its speed: twice the way that the centre of the box has come, and a little more.
 */
@inline
function slackForMovers(slack: v128, box: v128, before: v128): v128 {
  const change = sub(box, before);
  const way = f32x4.abs(sub(change, v128.shuffle<f64>(change, change, 1, 0)));
  return f32x4.pmin(slack, add(way, mul(slack, f32x4.splat(LEAST_SLACK))));
}

/**
 * Brings surveys up to date, with an `outside` that misses the view and an `inside` that is in it: those
 * of the groups that have a slot in the set `only`, or all for 0. The query must not use the others.
 */
export function sift(kind: i32, only: usize): void {
  setState(FEATURES, getState(FEATURES) | USES_SURVEYS);
  clearBits(shared.known);
  const isUrgent = !isClean();
  const hasBox = kind == RECT_VIEW && !is3d;
  const frame = scratch.frame;
  let parent = -1;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    if (only && !getBits(only, group)) continue;
    const survey = freshSurvey(group, isUrgent);
    if (!survey.members) continue;
    if (hasBox && survey.parent != parent) lookUnder((parent = survey.parent));
    const reach = mul(f32x4.splat(survey.reach), v128.load(frame, GROWTH));
    const slack = v128.load(frame, SLACKS);
    const around = sub(v128.load(frame, AROUND), reach);
    const outer = sub(around, slack);
    if (!hasBox || !areFinite(outer)) {
      survey.outside = survey.inside = 0;
      survey.isSifted = false;
      continue;
    }
    const isCovered = f32x4.le(survey.outer, around);
    const isSnug = f32x4.le(sub(outer, add(slack, slack)), survey.outer);
    const isWithin = f32x4.le(v128.load(frame, WITHIN), survey.inner);
    if (survey.isSifted && i32x4.all_true(v128.and(v128.and(isCovered, isSnug), isWithin)))
      continue;
    const margin = survey.isSifted ? slack : slackForMovers(slack, around, survey.outer);
    survey.isSifted = true;
    survey.outer = sub(around, margin);
    survey.inner = add(v128.load(frame, WITHIN), margin);
    siftGroup(survey, group);
  }
}
