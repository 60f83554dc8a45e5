// Palettes, shared out by their place in the list.

import { writeRange } from "../animate/palettes";
import { argument, isWorthSharing, Job, setArgument, shareOut } from "./team";

const TOPS = 0;
const JOINTS = 1;
const BINDS = 2;
const JOINT_COUNT = 3;
const OUT = 4;
const STRIDE = 5;

const CHUNK_JOINTS = 2048;

/** `writeRange`, on all threads. */
export function writePalettes(
  tops: usize,
  count: i32,
  joints: usize,
  binds: usize,
  jointCount: i32,
  out: usize,
  stride: usize,
): void {
  if (!isWorthSharing(count, 2 * jointCount))
    return writeRange(tops, count, joints, binds, jointCount, out, stride);
  setArgument(TOPS, tops);
  setArgument(JOINTS, joints);
  setArgument(BINDS, binds);
  setArgument(JOINT_COUNT, jointCount);
  setArgument(OUT, out);
  setArgument(STRIDE, stride);
  shareOut(Job.Palettes, count, CHUNK_JOINTS / jointCount);
}

export function writeChunk(start: i32, end: i32): void {
  const stride = argument(STRIDE);
  writeRange(
    argument(TOPS) + (start << 2),
    end - start,
    argument(JOINTS),
    argument(BINDS),
    argument(JOINT_COUNT),
    argument(OUT) + start * stride,
    stride,
  );
}
