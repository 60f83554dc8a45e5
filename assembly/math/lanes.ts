// Short names for the vector operations that the formulas are written in.

/** The numbers from 0 to 7, to load: V8 would rebuild a vector literal at each use. */
export const CONSECUTIVE = memory.data<i32>([0, 1, 2, 3, 4, 5, 6, 7], 16);


@inline
export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}


@inline
export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}


@inline
export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** `a·b + c·d`, each product rounded, so that every engine agrees. */
@inline
export function dot(a: v128, b: v128, c: v128, d: v128): v128 {
  return add(mul(a, b), mul(c, d));
}

/** `a·b − c·d`. */
@inline
export function cross(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, b), mul(c, d));
}


@inline
export function zero(): v128 {
  return i32x4.splat(0);
}

/** `[a0, b0, a1, b1]`. */
@inline
export function zipLow(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 0, 4, 1, 5);
}

/** `[a2, b2, a3, b3]`. */
@inline
export function zipHigh(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 2, 6, 3, 7);
}

/** `[a0, a1, b0, b1]`. */
@inline
export function lowHalves(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 0, 2);
}

/** `[a2, a3, b2, b3]`. */
@inline
export function highHalves(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 1, 3);
}

/** The float pairs at two addresses, as `[first0, second0, first1, second1]`. */
@inline
export function zipPairs(first: usize, second: usize): v128 {
  return zipLow(v128.load64_zero(first), v128.load64_zero(second));
}

/** Whether no lane is infinite or NaN. */
@inline
export function areFinite(lanes: v128): bool {
  return i32x4.all_true(f32x4.eq(sub(lanes, lanes), zero()));
}

/** Four bytes in a row, a lane for each. */
@inline
export function widenBytes(address: usize): v128 {
  return i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(address)));
}

/** All ones in the lanes that have one constant bit. */
@inline
export function lanesHaving(bits: v128, bit: i32): v128 {
  return i32x4.shr_s(i32x4.shl(bits, clz(bit)), 31);
}

/** Writes `count` numbers from `first` on, and returns the address after them. It may write seven more. */
@inline
export function writeRun(out: usize, first: i32, count: i32): usize {
  const end = out + (count << 2);
  do {
    v128.store(out, i32x4.add(i32x4.splat(first), v128.load(CONSECUTIVE, 0)), 0);
    v128.store(out, i32x4.add(i32x4.splat(first), v128.load(CONSECUTIVE, 16)), 16);
    first += 8;
  } while ((out += 32) < end);
  return end;
}
