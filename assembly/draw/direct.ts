// The selection of a direct pack (see runs.ts), from the inputs straight to quads and colours. The nodes
// stay as stale as they were.
//
// Each node of each band has an entry in `shared.staged`: six floats of its quad, its slot (complemented
// if it is not drawn), and its colour if that is asked for.

import { getInt, parentOf, setInt, uses } from "../abi/access";
import { HIDDEN, USES_HIDDEN } from "../abi/constants";
import { ABOVE_RUNS, Four, lanesHaving } from "../abi/fours";
import { column, scratch, shared, trait } from "../abi/layout";
import { beginColors, findColors, loadColors } from "../derive/colors";
import { forgetLosses, isCollapsed, isFlattenedOnce } from "../derive/singular";
import { findLocals } from "../local/scattered";
import { areFinite, highHalves, mul, storeLanes, zero } from "../math/lanes";
import { findWorlds, loadWorlds } from "../propagate/fours";
import { arePlainlyOpen, cornerFromAnchor, liesAlong, meetsAlong, spansArea } from "./quad";
import { readRow } from "./rows";
import { Band, bandCount, pauseRuns } from "./runs";
import { putSides } from "./view";

export const STAGED_BYTES = 32;
export const STAGED_NODE = 24;

/** A row of about this many records stays in the nearest cache, and `scratch.batch` has room for its tops. */
const FULL_ROW = 32;

/** So many unusual nodes, which are computed twice, are put up with beyond one in sixteen. */
const SOME_UNUSUAL = 256;

let unusualCount = 0;

function judgeUnusual(four: Four, end: Four): void {
  do {
    for (let lanes = four.unusualLanes; lanes; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      unusualCount++;
      setInt(four.address + offsetof<Four>("lost"), lane, -(<i32>isCollapsed(four.node(lane))));
    }
  } while ((four = four.after()) != end);
}

/** Keeps those of some lanes whose staged quads, though thin, have area. Returns how many. */
@inline
function keepThin(out: usize, step: i32, lanes: i32): i32 {
  let count = 0;
  do {
    const entry = out + ctz(lanes) * step;
    const edges = v128.load(entry);
    if (!areFinite(edges) || !inline.always(spansArea(edges, highHalves(edges, edges)))) continue;
    store<i32>(entry, ~load<i32>(entry, STAGED_NODE), STAGED_NODE);
    count++;
  } while ((lanes &= lanes - 1));
  return count;
}

/** Stages one member of some runs, whose entries are `step` bytes apart. Returns how many are drawn. */
function stageMembers(four: Four, end: Four, out: usize, step: i32): i32 {
  const sides = scratch.axes;
  let count = 0;
  out -= 4 * step;
  do {
    out += 4 * step;
    let shown = v128.andnot(f32x4.ne(four.width, zero()), four.lost);
    if (uses(USES_HIDDEN))
      shown = v128.andnot(shown, lanesHaving(four.readBytes(column.drawFlags), HIDDEN));
    if (!v128.any_true(shown)) {
      store<i32>(out, ~four.node(0), STAGED_NODE);
      store<i32>(out + step, ~four.node(1), STAGED_NODE);
      store<i32>(out + 2 * step, ~four.node(2), STAGED_NODE);
      store<i32>(out + 3 * step, ~four.node(3), STAGED_NODE);
      continue;
    }
    const ux = mul(four.a, four.width);
    const uy = mul(four.b, four.width);
    const vx = mul(four.c, four.height);
    const vy = mul(four.d, four.height);
    let x = four.x;
    let y = four.y;
    if (!trait.pivotsAtAnchor) {
      x = cornerFromAnchor(x, ux, vx, four.anchorX, four.anchorY);
      y = cornerFromAnchor(y, uy, vy, four.anchorX, four.anchorY);
    }
    if (i32x4.bitmask(v128.and(liesAlong(sides, x), liesAlong(sides + 16, y))) != 15) {
      shown = v128.and(shown, meetsAlong(sides, x, ux, vx));
      shown = v128.and(shown, meetsAlong(sides + 16, y, uy, vy));
    }
    const kept = v128.and(shown, arePlainlyOpen(ux, uy, vx, vy));
    storeLanes(out, step, ux, uy, vx, vy);
    storeLanes(out + 16, step, x, y, v128.xor(four.nodes, v128.not(kept)), four.flags);
    count += popcnt(i32x4.bitmask(kept));
    const thin = i32x4.bitmask(v128.xor(shown, kept));
    if (thin) count += keepThin(out, step, thin);
  } while ((four = four.after()) != end);
  return count;
}

/** Returns how many of the band's nodes are drawn. */
function stageBand(band: Band, colors: bool): i32 {
  const length = <i32>band.length;
  const step = length * STAGED_BYTES;
  const most = 4 * max(FULL_ROW / length, 1);
  const first = Four.at(0);
  let out = shared.staged + band.place * STAGED_BYTES;
  let count = 0;
  for (let tops = band.start; tops < band.next.start; tops += most << 2) {
    const runs = min(most, (<i32>(band.next.start - tops)) >> 2);
    const end = readRow(tops, runs, length, colors);
    if (findLocals(first, end)) judgeUnusual(first, end);
    findWorlds(first, end);
    if (colors) findColors(first, end);
    const width = (runs + 3) >> 2;
    for (let four = first, at = out; four != end; at += STAGED_BYTES)
      count += stageMembers(four, (four = four.after(width)), at, step);
    out += runs * step;
    // The copies of the last run are past the band's end, and do not count.
    for (let copy = out, last = out + (-runs & 3) * step; copy < last; copy += STAGED_BYTES)
      count -= <i32>(load<i32>(copy, STAGED_NODE) >= 0);
  }
  return count;
}

/** Stages the bands that `chooseRuns` has made. Returns how many nodes are drawn. */
export function stageRuns(colors: bool): i32 {
  const end = Band.at(bandCount);
  const above = Four.at(ABOVE_RUNS);
  forgetLosses();
  for (let band = Band.at(0); band != end; band = band.next)
    band.isLost = isFlattenedOnce(parentOf(getInt(band.start, 0)), true);
  putSides();
  beginColors();
  unusualCount = 0;
  let count = 0;
  for (let band = Band.at(0); band != end; band = band.next) {
    above.nodes = i32x4.splat(parentOf(getInt(band.start, 0)));
    loadWorlds(above);
    above.lost = i32x4.splat(-(<i32>band.isLost));
    if (colors) loadColors(above, above.node(0));
    count += stageBand(band, colors);
  }
  if (unusualCount > end.place / 16 + SOME_UNUSUAL) pauseRuns();
  return count;
}
