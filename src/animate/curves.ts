// Turns the keys of a track, however they interpolate, into pieces of cubic.

import { PIECE_WORDS } from "../../assembly/abi/curves.js";
import { type CheckedTrack, refuseTrack } from "./tracks.js";

export interface Curve {
  /** When each piece starts. It ends where the next starts, and the last is constant. */
  readonly starts: number[];
  /** `PIECE_WORDS` for each piece. */
  readonly coefficients: number[];
}

type Lanes = readonly number[];

const ZEROS: Lanes = [0, 0, 0, 0];
/** Over an arc with this cosine, a cubic keeps to slerp and to unit length within 1e-5. */
const NARROW_ARC = 0.97;

const mix = (a: Lanes, p: number, b: Lanes, q: number): Lanes => a.map((x, i) => p * x + q * b[i]);
const dot = (a: Lanes, b: Lanes): number => a.reduce((sum, x, i) => sum + x * b[i], 0);
const scaled = (a: Lanes, factor: number): Lanes => a.map((x) => x * factor);
const unit = (q: Lanes): Lanes => scaled(q, 1 / Math.sqrt(dot(q, q)));

function addLine(curve: Curve, start: number, from: Lanes, change: Lanes): void {
  curve.starts.push(start);
  curve.coefficients.push(...from, ...change, ...ZEROS, ...ZEROS);
}

/** The slopes are by the piece's length, not by the second. */
function addHermite(curve: Curve, start: number, a: Lanes, b: Lanes, out: Lanes, into: Lanes) {
  const square = a.map((x, i) => 3 * (b[i] - x) - 2 * out[i] - into[i]);
  const cube = a.map((x, i) => 2 * (x - b[i]) + out[i] + into[i]);
  curve.starts.push(start);
  curve.coefficients.push(...a, ...out, ...square, ...cube);
}

/** Halves an arc between unit quaternions until a cubic fits it. */
function addArc(curve: Curve, start: number, end: number, a: Lanes, b: Lanes): void {
  const cos = dot(a, b);
  if (cos < NARROW_ARC) {
    const middle = unit(mix(a, 1, b, 1));
    addArc(curve, start, (start + end) / 2, a, middle);
    addArc(curve, (start + end) / 2, end, middle, b);
    return;
  }
  // θ/sin θ, by its series: `Math.acos` rounds differently between engines.
  const x = 1 - cos;
  const speed = 1 + x * (1 / 3 + x * (2 / 15 + (x * 2) / 35));
  addHermite(curve, start, a, b, mix(b, speed, a, -speed * cos), mix(b, speed * cos, a, -speed));
}

/** A sample is at most the sum of its piece's coefficients, and must be finite. */
function checkSize({ coefficients }: Curve, label: string): void {
  for (let piece = 0; piece < coefficients.length; piece += PIECE_WORDS) {
    for (let at = piece; at < piece + 4; at++) {
      let sum = 0;
      for (let term = 0; term < PIECE_WORDS; term += 4) sum += Math.abs(coefficients[at + term]);
      if (Math.fround(sum) === Infinity) refuseTrack(label, "has keys too far apart for float32");
    }
  }
}

export function curveOf({ label, rows, times, values, interpolation }: CheckedTrack): Curve {
  const width = rows.length;
  const lanesAt = (i: number): Lanes =>
    ZEROS.map((_, lane) => (lane < width ? values[i * width + lane] : 0));
  const valueAt = (key: number): Lanes => {
    if (interpolation === "cubic") return lanesAt(3 * key + 1);
    return width === 4 ? unit(lanesAt(key)) : lanesAt(key);
  };
  const curve: Curve = { starts: [], coefficients: [] };
  let from = valueAt(0);
  for (let key = 1; key < times.length; key++) {
    const [start, end, to] = [times[key - 1], times[key], valueAt(key)];
    if (interpolation === "step") {
      addLine(curve, start, from, ZEROS);
    } else if (interpolation === "cubic") {
      const out = scaled(lanesAt(3 * key - 1), end - start);
      addHermite(curve, start, from, to, out, scaled(lanesAt(3 * key), end - start));
    } else if (width === 4) {
      addArc(curve, start, end, from, dot(from, to) < 0 ? scaled(to, -1) : to);
    } else {
      addLine(curve, start, from, mix(to, 1, from, -1));
    }
    from = to;
  }
  addLine(curve, times[times.length - 1], from, ZEROS);
  checkSize(curve, label);
  return curve;
}
