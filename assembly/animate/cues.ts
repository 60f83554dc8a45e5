// A cue asks for one instance to be posed. Cues are arrays side by side: their tops in `shared.list`,
// their seconds in float64, their weights, and the addresses of their pages.

import { getFloat, getInt, hasFlag, setFloat } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { shared } from "../abi/layout";

/**
 * Brings the seconds into the clip, and gives the cues that are to be skipped a weight of 0.
 * Returns the first cue of a live top whose time or weight is bad, or −1.
 */
export function settleCues(
  count: i32,
  seconds: usize,
  weights: usize,
  duration: f64,
  loops: bool,
): i32 {
  for (let i = 0; i < count; i++, seconds += 8) {
    let time = load<f64>(seconds);
    if (!hasFlag(getInt(shared.list, i), ALIVE)) {
      store<f64>(seconds, 0);
      setFloat(weights, i, 0);
      continue;
    }
    const weight = getFloat(weights, i);
    if (!(abs(time) <= f32.MAX_VALUE && weight >= 0 && weight <= 1)) return i;
    if (loops) time -= floor(time / duration) * duration;
    // Rounding can leave a wrapped time just outside too. A time that is not a number becomes 0.
    const within = f64x2.pmin(f64x2.splat(duration), f64x2.pmax(f64x2.splat(0), f64x2.splat(time)));
    v128.store64_lane(seconds, within, 0);
  }
  return -1;
}
