// Runs a plan for four nodes: their poses, the routes from those to the records, and then the steps.

import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS } from "../local/axes";
import { zero } from "../math/lanes";
import { aim, choose, set } from "./controls";
import {
  inherit,
  local2d,
  local3d,
  localAny,
  world2d,
  world3d,
  writeJoint,
  writeMatrix,
} from "./matrices";
import { mixFour } from "./mix";
import { arrange, sortQuads } from "./order";
import { collapse, loadColumn, loadLooks, lookUp, paint, stageQuad, writeLooks } from "./quads";
import { at, fieldOf, loadLanes, numberOf, operand, put, transpose } from "./records";


@inline
function route(plan: usize, rig: usize, space: usize): void {
  const poses = space + load<u32>(rig, R.RIG_POSES);
  const size = load<u32>(rig, R.RIG_POSE_BYTES);
  const end = load<usize>(plan, R.PLAN_ROUTES_END);
  for (let each = load<usize>(plan, R.PLAN_ROUTES); each != end; each += R.ROUTE_BYTES) {
    const from = poses + load<u32>(each);
    transpose(
      fieldOf(space, each, 1),
      fieldOf(space, each, 2),
      fieldOf(space, each, 3),
      fieldOf(space, each, 4),
      v128.load(from),
      v128.load(from + size),
      v128.load(from + 2 * size),
      v128.load(from + 3 * size),
    );
  }
}

function loadNodes(matrices: usize, space: usize): void {
  const world = space + R.SPACE_PARTS + R.WORLD;
  const entries = space + R.SPACE_ENTRIES;
  const trash = space + R.SPACE_TRASH;
  if (!is3d) {
    loadLanes(
      world + X_AXIS,
      world + X_AXIS + 16,
      world + Y_AXIS,
      world + Y_AXIS + 16,
      matrices,
      entries,
      24,
    );
    return loadLanes(world + ORIGIN, world + ORIGIN + 16, trash, trash, matrices + 16, entries, 24);
  }
  for (let to = world; to <= world + ORIGIN; to += Y_AXIS, matrices += 16)
    loadLanes(to, to + 16, to + 32, trash, matrices, entries, 64);
}

/**
 * The workspace has the entries, ranks and cursors. For a pack, `starts` has the cursors as they start, and
 * `spare` is room for sorting.
 */
export function runPlan(job: usize, plan: usize, space: usize, starts: usize, spare: usize): void {
  const rig = load<usize>(plan, R.PLAN_RIG);
  if (load<usize>(plan, R.PLAN_ROUTES) != load<usize>(plan, R.PLAN_ROUTES_END)) {
    mixFour(plan, space, load<usize>(job, R.JOB_NODES));
    route(plan, rig, space);
  }
  for (let step = load<usize>(plan, R.PLAN_STEPS), next: usize; ; step = next) {
    next = step + (load<u32>(step) >> 8);
    const part = fieldOf(space, step, 1);
    switch (<i32>load<u8>(step)) {
      case R.LOAD_NODES:
        loadNodes(load<usize>(job, R.JOB_MATRICES), space);
        break;
      case R.LOAD_SIZES:
        loadLanes(
          part + R.SIZE,
          part + R.SIZE + 16,
          part + R.ANCHOR,
          part + R.ANCHOR + 16,
          load<usize>(job, R.JOB_SIZES),
          space + R.SPACE_RANKS,
          16,
        );
        break;
      case R.LOAD_LOOKS:
        loadLooks(job, space);
        break;
      case R.RESET:
        put(part, 0, numberOf(step, 2));
        break;
      case R.SET:
        set(rig, space, step);
        break;
      case R.CHOOSE:
        choose(rig, space, step);
        break;
      case R.AIM:
        aim(rig, space, step, load<i32>(job, R.JOB_SPARE_SLOT));
        break;
      case R.LOCAL_2D:
        local2d(part, operand(step, 2) != 0);
        break;
      case R.LOCAL_3D:
        local3d(part);
        break;
      case R.LOCAL_ANY:
        localAny(part, load<i32>(job, R.JOB_SPARE_SLOT));
        break;
      case R.INHERIT:
        inherit(part, fieldOf(space, step, 2), operand(step, 3));
        break;
      case R.WORLD_2D:
        world2d(part, fieldOf(space, step, 2));
        break;
      case R.WORLD_3D:
        world3d(part, fieldOf(space, step, 2));
        break;
      case R.PAINT:
        paint(part, fieldOf(space, step, 2));
        break;
      case R.SHOW:
        put(
          part,
          R.SHOWN,
          v128.and(at(fieldOf(space, step, 2), 0), f32x4.ne(at(part, R.VISIBLE), zero())),
        );
        break;
      case R.COLLAPSE:
        collapse(part, at(fieldOf(space, step, 2), 0), operand(step, 3) != 0);
        break;
      case R.LOAD_COLUMN:
        loadColumn(job, space, step);
        break;
      case R.LOOK_UP:
        lookUp(space, step);
        break;
      case R.QUAD:
        stageQuad(job, space, step, next);
        break;
      case R.ARRANGE:
        arrange(space, step, next, spare);
        break;
      case R.SORT:
        sortQuads(job, space, starts, spare);
        break;
      case R.JOINT:
        writeJoint(part, space + R.SPACE_CURSORS, operand(step, 2), step + 12);
        break;
      case R.MATRIX:
        writeMatrix(part, space + R.SPACE_CURSORS);
        break;
      case R.LOOKS:
        writeLooks(part, at(fieldOf(space, step, 2), 0), space + R.SPACE_CURSORS);
        break;
      default:
        return;
    }
  }
}

/** Fills the lanes from `count` on with the one before, in the entries, ranks and cursors at `lanes`. */
export function fillLanes(lanes: usize, count: i32): void {
  for (let lane = lanes + (count << 2); lane < lanes + 16; lane += 4) {
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_ENTRIES), R.SPACE_ENTRIES);
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_RANKS), R.SPACE_RANKS);
    store<i32>(lane, load<i32>(lane - 4, R.SPACE_CURSORS), R.SPACE_CURSORS);
  }
}

/** Runs a job whose every entry has a result of one size, for one chunk of them. An entry of −1 gets zeros. */
export function poseChunk(job: usize, chunk: i32, thread: i32): void {
  const plan = load<usize>(job, R.JOB_PLAN);
  const rig = load<usize>(plan, R.PLAN_RIG);
  const space = load<usize>(rig, R.RIG_SPACE) + thread * load<i32>(rig, R.RIG_SPACE_BYTES);
  const size = load<i32>(job, R.JOB_OUT_BYTES);
  const start = chunk * load<i32>(job, R.JOB_STEP);
  const end = min(start + load<i32>(job, R.JOB_STEP), load<i32>(job, R.JOB_COUNT));
  let count = 0;
  for (let entry = start; entry < end; entry++) {
    const out = load<usize>(job, R.JOB_OUT) + entry * size;
    if (load<i32>(load<usize>(job, R.JOB_NODES) + (entry << 2)) < 0) {
      memory.fill(out, 0, size);
    } else {
      const lane = space + (count++ << 2);
      store<i32>(lane, entry, R.SPACE_ENTRIES);
      store<i32>(lane, entry, R.SPACE_RANKS);
      store<usize>(lane, out, R.SPACE_CURSORS);
    }
    if (count < 4 && (entry + 1 < end || !count)) continue;
    if (count < 4) fillLanes(space, count);
    runPlan(job, plan, space, 0, 0);
    count = 0;
  }
}
