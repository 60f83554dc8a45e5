// Turns keys, however they interpolate, into pieces of cubic.

import { CUBIC_WORDS } from "../../assembly/abi/curves.js";
import { allocateValues } from "../store/user-columns.js";
import type { Bundle } from "./bundles.js";
import { type CheckedTrack, refuseTrack } from "./tracks.js";

/** A number for each input of a property. */
type Key = readonly number[];

/** The pieces of one track. */
interface Spline {
  /** When each piece starts. It ends where the next starts, and the last is constant. */
  readonly starts: number[];
  /** For each piece and each input, the coefficients of 1, u, u² and u³. */
  readonly cubics: number[];
}

/** The pieces of a bundle. One ends wherever that of any of its tracks does. */
export interface Curve {
  readonly starts: Float64Array;
  readonly pieceWords: number;
  readonly pieces: Float32Array;
}

/** Over an arc with this cosine, a cubic keeps to slerp and to unit length within 1e-5. */
const NARROW_ARC = 0.97;

const mix = (a: Key, p: number, b: Key, q: number): Key => a.map((x, i) => p * x + q * b[i]);
const dot = (a: Key, b: Key): number => a.reduce((sum, x, i) => sum + x * b[i], 0);
const scaled = (a: Key, factor: number): Key => a.map((x) => x * factor);
const unit = (q: Key): Key => scaled(q, 1 / Math.sqrt(dot(q, q)));

function addLine({ starts, cubics }: Spline, start: number, a: Key, b: Key): void {
  starts.push(start);
  a.forEach((x, i) => cubics.push(x, b[i] - x, 0, 0));
}

/** The slopes are by the piece's length, not by the second. */
function addHermite(spline: Spline, start: number, a: Key, b: Key, out: Key, into: Key): void {
  spline.starts.push(start);
  a.forEach((x, i) => {
    const rise = b[i] - x;
    spline.cubics.push(x, out[i], 3 * rise - 2 * out[i] - into[i], out[i] + into[i] - 2 * rise);
  });
}

/** Halves an arc between unit quaternions until a cubic fits it. */
function addArc(spline: Spline, start: number, end: number, a: Key, b: Key): void {
  const cos = dot(a, b);
  if (cos < NARROW_ARC) {
    const middle = unit(mix(a, 1, b, 1));
    addArc(spline, start, (start + end) / 2, a, middle);
    addArc(spline, (start + end) / 2, end, middle, b);
    return;
  }
  // θ/sin θ, by its series: `Math.acos` rounds differently between engines.
  const x = 1 - cos;
  const speed = 1 + x * (1 / 3 + x * (2 / 15 + (x * 2) / 35));
  addHermite(spline, start, a, b, mix(b, speed, a, -speed * cos), mix(b, speed * cos, a, -speed));
}

function splineOf({ rows, times, values, interpolation }: CheckedTrack): Spline {
  const width = rows.length;
  const numbersAt = (i: number): Key => rows.map((_, input) => values[i * width + input]);
  const valueAt = (key: number): Key => {
    if (interpolation === "cubic") return numbersAt(3 * key + 1);
    return width === 4 ? unit(numbersAt(key)) : numbersAt(key);
  };
  const spline: Spline = { starts: [], cubics: [] };
  let from = valueAt(0);
  if (times[0] > 0) addLine(spline, 0, from, from);
  for (let key = 1; key < times.length; key++) {
    const [start, end, to] = [times[key - 1], times[key], valueAt(key)];
    if (interpolation === "cubic") {
      const out = scaled(numbersAt(3 * key - 1), end - start);
      addHermite(spline, start, from, to, out, scaled(numbersAt(3 * key), end - start));
    } else if (interpolation === "linear" && width === 4) {
      addArc(spline, start, end, from, dot(from, to) < 0 ? scaled(to, -1) : to);
    } else {
      addLine(spline, start, from, interpolation === "step" ? from : to);
    }
    from = to;
  }
  addLine(spline, times[times.length - 1], from, from);
  return spline;
}

/** Cuts a track's pieces at the curve's times, into one lane. */
function fillLane(curve: Curve, lane: number, track: CheckedTrack, spline: Spline): void {
  const { starts, cubics } = spline;
  const { pieces } = curve;
  const width = track.rows.length;
  let own = 0;
  curve.starts.forEach((start, piece) => {
    while (own + 1 < starts.length && starts[own + 1] <= start) own++;
    // The track's own u is `from + span·u`.
    const isLast = own + 1 === starts.length;
    const length = isLast ? 0 : starts[own + 1] - starts[own];
    const from = isLast ? 0 : (start - starts[own]) / length;
    const span = isLast ? 0 : (curve.starts[piece + 1] - start) / length;
    for (let input = 0; input < width; input++) {
      const source = 4 * (own * width + input);
      const [a, b, c, d] = cubics.slice(source, source + 4);
      const at = piece * curve.pieceWords + input * CUBIC_WORDS + lane;
      pieces[at] = a + from * (b + from * (c + from * d));
      pieces[at + 4] = span * (b + from * (2 * c + 3 * from * d));
      pieces[at + 8] = span * span * (c + 3 * from * d);
      pieces[at + 12] = span * span * span * d;
      let bound = 0;
      for (let term = at; term < at + CUBIC_WORDS; term += 4) bound += Math.abs(pieces[term]);
      if (!(Math.fround(bound) < Infinity))
        refuseTrack(track.label, "has keys too far apart for float32");
    }
  });
}

export function curveOf(bundle: Bundle): Curve {
  const splines = bundle.map(splineOf);
  const starts = Float64Array.from(new Set(splines.flatMap((spline) => spline.starts))).sort();
  const pieceWords = bundle[0].rows.length * CUBIC_WORDS;
  const pieces = allocateValues<Float32Array>("new Clip", Float32Array, starts.length * pieceWords);
  const curve = { starts, pieceWords, pieces };
  bundle.forEach((track, i) => fillLane(curve, track.node - bundle[0].node, track, splines[i]));
  return curve;
}
