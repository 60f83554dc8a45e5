// Runs a plan for a batch of nodes: their poses, the routes from those to the records, and then the steps.
//
// Each step is a loop over the batch's blocks. Those do not depend on each other, so the processor overlaps
// them, which it could not do with the steps of one block.

import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, Y_AXIS } from "../local/axes";
import { CONSECUTIVE, highHalves, lowHalves, zipLow } from "../math/lanes";
import { aim, choose, set } from "./controls";
import {
  collapse,
  loadColors,
  loadColumn,
  loadSingular,
  lookUp,
  paint,
  show,
  writeLooks,
} from "./looks";
import { inherit, local2d, local3d, world2d, world3d, writeJoint } from "./matrices";
import { mixBatch } from "./mix";
import { arrange, sortQuads } from "./order";
import { findInside, writeQuads } from "./quads";
import { at, Batch, fieldOf, loadLanes, numberOf, put, transpose } from "./records";
import { localAny, writeMatrix } from "./slots";
import { fill } from "./words";

function route(batch: Batch, plan: usize): void {
  const poses = load<u32>(batch.rig, R.RIG_POSES);
  const size = load<u32>(batch.rig, R.RIG_POSE_BYTES);
  const first = load<usize>(plan, R.PLAN_ROUTES);
  const last = load<usize>(plan, R.PLAN_ROUTES_END);
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    let each = first;
    do {
      const from = space + poses + load<u32>(each);
      const a = v128.load(from);
      const b = v128.load(from + size);
      const c = v128.load(from + 2 * size);
      const d = v128.load(from + 3 * size);
      transpose(
        fieldOf(space, each, 1),
        fieldOf(space, each, 2),
        fieldOf(space, each, 3),
        fieldOf(space, each, 4),
        a,
        b,
        c,
        d,
      );
    } while ((each += R.ROUTE_BYTES) != last);
  }
}

function loadNodes(batch: Batch): void {
  const matrices = load<usize>(batch.job, R.JOB_MATRICES);
  const end = batch.end;
  const stride = batch.stride;
  for (let space = batch.first; is3d && space != end; space += stride) {
    const world = space + R.SPACE_PARTS + R.WORLD;
    for (let to = world, from = matrices; to <= world + ORIGIN; to += Y_AXIS, from += 16)
      loadLanes(to, to + 16, to + 32, space + R.SPACE_TRASH, from, space + R.SPACE_ENTRIES, 64);
  }
  for (let space = batch.first; !is3d && space != end; space += stride) {
    const world = space + R.SPACE_PARTS + R.WORLD;
    const m0 = matrices + load<u32>(space, R.SPACE_ENTRIES) * 24;
    const m1 = matrices + load<u32>(space, R.SPACE_ENTRIES + 4) * 24;
    const m2 = matrices + load<u32>(space, R.SPACE_ENTRIES + 8) * 24;
    const m3 = matrices + load<u32>(space, R.SPACE_ENTRIES + 12) * 24;
    const low = zipLow(v128.load64_zero(m0, 16), v128.load64_zero(m1, 16));
    const high = zipLow(v128.load64_zero(m2, 16), v128.load64_zero(m3, 16));
    const y = world + Y_AXIS;
    transpose(world, world + 16, y, y + 16, at(m0, 0), at(m1, 0), at(m2, 0), at(m3, 0));
    put(world, ORIGIN, lowHalves(low, high));
    put(world, ORIGIN + 16, highHalves(low, high));
  }
}

function loadSizes(batch: Batch): void {
  const sizes = load<usize>(batch.job, R.JOB_SIZES);
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const node = space + R.SPACE_PARTS;
    loadLanes(
      node + R.SIZE,
      node + R.SIZE + 16,
      node + R.ANCHOR,
      node + R.ANCHOR + 16,
      sizes,
      space + R.SPACE_RANKS,
      16,
    );
  }
}

/** Operands: the field, and a float32. */
function reset(batch: Batch, step: usize): void {
  for (let space = batch.first; space != batch.end; space += batch.stride)
    put(fieldOf(space, step, 1), 0, numberOf(step, 2));
}

/** The steps that gain nothing from a loop of their own. */
function runEach(batch: Batch, step: usize, end: usize): void {
  const slot = load<i32>(batch.job, R.JOB_SPARE_SLOT);
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const code = <i32>load<u8>(step);
    if (code == R.CHOOSE) choose(batch.rig, space, step);
    else if (code == R.LOCAL_ANY) localAny(fieldOf(space, step, 1), slot);
    else if (code == R.ARRANGE) arrange(batch.job, space, step, end);
    else if (code == R.SORT) sortQuads(batch.job, space);
    else if (code == R.MATRIX) writeMatrix(fieldOf(space, step, 1), space + R.SPACE_CURSORS);
    else writeLooks(space, step);
  }
}

/** The first `count` lanes of the blocks from `first` have their entries, ranks and cursors. */
export function runPlan(job: usize, plan: usize, first: usize, count: i32): void {
  const batch = changetype<Batch>(first + R.SPACE_BATCH);
  batch.job = job;
  batch.rig = load<usize>(plan, R.PLAN_RIG);
  batch.stride = load<u32>(batch.rig, R.RIG_BLOCK_BYTES);
  batch.first = first;
  batch.end = first + ((count + 3) >> 2) * batch.stride;
  // The lanes that are left over repeat the last node.
  for (let lane = batch.end - batch.stride + ((count & 3) << 2); count & 3; count++, lane += 4) {
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_ENTRIES), R.SPACE_ENTRIES);
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_RANKS), R.SPACE_RANKS);
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_CURSORS), R.SPACE_CURSORS);
  }
  for (let space = first; space != batch.end; space += batch.stride)
    put(space, R.SPACE_STARTS, v128.load(space, R.SPACE_CURSORS));
  if (load<usize>(plan, R.PLAN_ROUTES) != load<usize>(plan, R.PLAN_ROUTES_END)) {
    mixBatch(batch, plan);
    route(batch, plan);
  }
  for (let step = load<usize>(plan, R.PLAN_STEPS); load<u8>(step) != R.END;) {
    const next = step + (load<u32>(step) >> 8);
    // prettier-ignore
    switch (<i32>load<u8>(step)) {
      case R.LOAD_NODES: loadNodes(batch); break;
      case R.LOAD_SIZES: loadSizes(batch); break;
      case R.LOAD_SINGULAR: loadSingular(batch); break;
      case R.LOAD_COLORS: loadColors(batch); break;
      case R.RESET: reset(batch, step); break;
      case R.SET: set(batch, step); break;
      case R.AIM: aim(batch, step); break;
      case R.LOCAL_2D: local2d(batch, step); break;
      case R.LOCAL_3D: local3d(batch, step); break;
      case R.INHERIT: inherit(batch, step); break;
      case R.WORLD_2D: world2d(batch, step); break;
      case R.WORLD_3D: world3d(batch, step); break;
      case R.PAINT: paint(batch, step); break;
      case R.SHOW: show(batch, step); break;
      case R.COLLAPSE: collapse(batch, step); break;
      case R.LOAD_COLUMN: loadColumn(batch, step); break;
      case R.LOOK_UP: lookUp(batch, step); break;
      case R.BOUND: findInside(batch, step); break;
      case R.FILL: fill(batch, step); break;
      case R.QUAD: writeQuads(batch, step, next); break;
      case R.JOINT: writeJoint(batch, step); break;
      default: runEach(batch, step, next);
    }
    step = next;
  }
}

/** Gives the lanes from number `lane` to the end of its block the entries from `entry`, whose cursors are `step` apart. */
@inline
export function fillLanes(
  first: usize,
  stride: u32,
  lane: i32,
  entry: i32,
  rank: i32,
  cursor: usize,
  step: i32,
): void {
  const to = first + (lane >> 2) * stride + ((lane & 3) << 2);
  const ahead = v128.load(CONSECUTIVE);
  put(to, R.SPACE_ENTRIES, i32x4.add(i32x4.splat(entry), ahead));
  put(to, R.SPACE_RANKS, i32x4.add(i32x4.splat(rank), ahead));
  put(
    to,
    R.SPACE_CURSORS,
    i32x4.add(i32x4.splat(<i32>cursor), i32x4.mul(ahead, i32x4.splat(step))),
  );
}

/** Runs a job whose every entry has a result of one size, for one chunk of them. An entry of −1 gets zeros. */
export function poseChunk(job: usize, chunk: i32, thread: i32): void {
  const plan = load<usize>(job, R.JOB_PLAN);
  const rig = load<usize>(plan, R.PLAN_RIG);
  const stride = load<u32>(rig, R.RIG_BLOCK_BYTES);
  const first = load<usize>(rig, R.RIG_SPACE) + thread * R.BLOCKS * stride;
  const size = load<i32>(job, R.JOB_OUT_BYTES);
  const start = chunk * load<i32>(job, R.JOB_STEP);
  const end = min(start + load<i32>(job, R.JOB_STEP), load<i32>(job, R.JOB_COUNT));
  let count = 0;
  for (let entry = start; entry < end; entry++) {
    const out = load<usize>(job, R.JOB_OUT) + entry * size;
    if (load<i32>(load<usize>(job, R.JOB_NODES) + (entry << 2)) < 0) {
      memory.fill(out, 0, size);
      continue;
    }
    fillLanes(first, stride, count, entry, entry, out, 0);
    if (++count < R.LANES) continue;
    runPlan(job, plan, first, count);
    count = 0;
  }
  if (count) runPlan(job, plan, first, count);
}
