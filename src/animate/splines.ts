// Turns keys, however they interpolate, into pieces of cubic.

/** As in glTF 2.0. A `'cubic'` key is an in-tangent, a value and an out-tangent. */
export type Interpolation = "linear" | "step" | "cubic";

/** One animated number, or the four of a quaternion. */
export interface Spline {
  /** When each piece starts, from 0. It ends where the next starts, and the last is constant. */
  readonly starts: Float64Array;
  /** For each number, the coefficients of 1, u, u² and u³ of each piece, for u from 0 to 1. */
  readonly cubics: readonly Float32Array[];
}

type Key = readonly number[];

/** Over an arc with this cosine, a cubic keeps to slerp and to unit length within 1e-5. */
const NARROW_ARC = 0.97;
const FROM_ZERO = /* @__PURE__ */ new Float64Array(1);

const mix = (a: Key, p: number, b: Key, q: number): Key => a.map((x, i) => p * x + q * b[i]);
const dot = (a: Key, b: Key): number => a.reduce((sum, x, i) => sum + x * b[i], 0);
const scaled = (a: Key, factor: number): Key => a.map((x) => x * factor);
const unit = (q: Key): Key => scaled(q, 1 / Math.sqrt(dot(q, q)));

export function constantSpline(values: Key): Spline {
  return { starts: FROM_ZERO, cubics: values.map((value) => Float32Array.of(value, 0, 0, 0)) };
}

export function firstValues({ cubics }: Spline): number[] {
  return cubics.map(([value]) => value);
}

class Pieces {
  readonly starts: number[] = [];
  readonly cubics: number[][];

  constructor(width: number) {
    this.cubics = Array.from({ length: width }, () => []);
  }

  addLine(start: number, a: Key, b: Key): void {
    this.starts.push(start);
    a.forEach((x, i) => this.cubics[i].push(x, b[i] - x, 0, 0));
  }

  /** The slopes are by the piece's length, not by the second. */
  addHermite(start: number, a: Key, b: Key, out: Key, into: Key): void {
    this.starts.push(start);
    a.forEach((x, i) => {
      const rise = b[i] - x;
      this.cubics[i].push(x, out[i], 3 * rise - 2 * out[i] - into[i], out[i] + into[i] - 2 * rise);
    });
  }

  /** Halves an arc between unit quaternions until a cubic fits it. */
  addArc(start: number, end: number, a: Key, b: Key): void {
    const cos = dot(a, b);
    if (cos < NARROW_ARC) {
      const middle = unit(mix(a, 1, b, 1));
      this.addArc(start, (start + end) / 2, a, middle);
      this.addArc((start + end) / 2, end, middle, b);
      return;
    }
    // θ/sin θ, by its series: `Math.acos` rounds differently between engines.
    const x = 1 - cos;
    const speed = 1 + x * (1 / 3 + x * (2 / 15 + (x * 2) / 35));
    this.addHermite(start, a, b, mix(b, speed, a, -speed * cos), mix(b, speed * cos, a, -speed));
  }
}

/** `keyAt` gives the numbers of a key, or of a third of a cubic one. Four numbers are a quaternion. */
export function splineOf(
  times: Float64Array,
  interpolation: Interpolation,
  keyAt: (place: number) => Key,
): Spline {
  const isCubic = interpolation === "cubic";
  const first = keyAt(+isCubic);
  const isTurn = first.length === 4;
  // Exporters write many tracks that never change.
  const isStill = (_: number, key: number) => keyAt(key).every((x, i) => x === first[i]);
  if (!isCubic && times.every(isStill)) return constantSpline(isTurn ? unit(first) : first);

  const valueAt = (key: number): Key =>
    isCubic ? keyAt(3 * key + 1) : isTurn ? unit(keyAt(key)) : keyAt(key);
  const pieces = new Pieces(first.length);
  let from = valueAt(0);
  if (times[0] > 0) pieces.addLine(0, from, from);
  for (let key = 1; key < times.length; key++) {
    const [start, end, to] = [times[key - 1], times[key], valueAt(key)];
    if (isCubic) {
      const out = scaled(keyAt(3 * key - 1), end - start);
      pieces.addHermite(start, from, to, out, scaled(keyAt(3 * key), end - start));
    } else if (interpolation === "linear" && isTurn) {
      pieces.addArc(start, end, from, dot(from, to) < 0 ? scaled(to, -1) : to);
    } else {
      pieces.addLine(start, from, interpolation === "step" ? from : to);
    }
    from = to;
  }
  pieces.addLine(times[times.length - 1], from, from);
  return {
    starts: Float64Array.from(pieces.starts),
    cubics: pieces.cubics.map((numbers) => Float32Array.from(numbers)),
  };
}

/** A least and a greatest value, between which the first number stays: those of its Bézier points. */
export function rangeOf({ cubics: [terms] }: Spline): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let at = 0; at < terms.length; at += 4) {
    const a = terms[at];
    const near = a + terms[at + 1] / 3;
    const far = near + (terms[at + 1] + terms[at + 2]) / 3;
    const end = a + terms[at + 1] + terms[at + 2] + terms[at + 3];
    least = Math.min(least, a, near, far, end);
    most = Math.max(most, a, near, far, end);
  }
  return [least, most];
}

/** The starts of all the pieces of some splines. */
export function joinedStarts(splines: readonly Spline[]): Float64Array {
  const all = splines.map(({ starts }) => starts);
  const longest = all.reduce((a, b) => (b.length > a.length ? b : a));
  if (all.every((starts) => starts.every((start, i) => start === longest[i]))) return longest;
  return Float64Array.from(new Set(all.flatMap((starts) => [...starts]))).sort();
}

/** The same spline, cut into pieces at `starts`, among which are its own. */
export function recut(spline: Spline, starts: Float64Array): Spline {
  const own = spline.starts;
  if (own.length === starts.length) return spline;
  const cubics = spline.cubics.map((terms) => {
    const out = new Float32Array(4 * starts.length);
    for (let piece = 0, k = 0; piece < starts.length; piece++) {
      while (own[k + 1] <= starts[piece]) k++;
      // The spline's own u is `from + span·u`.
      const isLast = k + 1 === own.length;
      const from = isLast ? 0 : (starts[piece] - own[k]) / (own[k + 1] - own[k]);
      const span = isLast ? 0 : (starts[piece + 1] - starts[piece]) / (own[k + 1] - own[k]);
      const [b, c, d] = [terms[4 * k + 1], terms[4 * k + 2], terms[4 * k + 3]];
      out[4 * piece] = terms[4 * k] + from * (b + from * (c + from * d));
      out[4 * piece + 1] = span * (b + from * (2 * c + 3 * from * d));
      out[4 * piece + 2] = span * span * (c + 3 * from * d);
      out[4 * piece + 3] = span * span * span * d;
    }
    return out;
  });
  return { starts, cubics };
}
