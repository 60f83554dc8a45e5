// Work on 2D nodes that are far apart. Any four of them share a record, with a lane for each. Each
// step is a short loop over a row of records in `scratch.fours`, in which the cache misses overlap.

import { gather, gatherBytes } from "./access";
import { FOUR_BYTES, FOURS } from "./constants";
import { scratch } from "./layout";

// Spare records, past the row.
/** The parents of one record, brought together. */
const COLLECTED = FOURS;
/** What one record inherits of those: see propagate/fours.ts. */
export const INHERITED_PART = FOURS + 1;
/** The parent of the runs in the row: see draw/direct.ts. */
export const ABOVE_RUNS = FOURS + 2;

/** All ones in the lanes that have one constant bit. */
@inline
export function lanesHaving(bits: v128, bit: i32): v128 {
  return i32x4.shr_s(i32x4.shl(bits, clz(bit)), 31);
}


@unmanaged
export class Four {
  /** In turn: the inputs (the angles in `a`, and the scales in `c` and `d`), local matrices and world ones. */
  a: v128;
  b: v128;
  c: v128;
  d: v128;
  x: v128;
  y: v128;
  /** −1 in a lane that is not in use. */
  nodes: v128;
  /** In its low byte the `flags` column, and later the four bytes of each colour. */
  flags: v128;
  /** At first `skewX`. Then not zero where a node does more than move, turn and scale. */
  unusual: v128;
  /** At first `skewY`. Then all ones where the matrix is singular. */
  lost: v128;
  /** The addresses of earlier records, which have the parents in the same lanes. */
  parents: v128;
  /** At first `red` has the nodes' own tints, and `alpha` their own alphas. */
  red: v128;
  green: v128;
  blue: v128;
  alpha: v128;
  width: v128;
  height: v128;
  anchorX: v128;
  anchorY: v128;

  /** The record at a place in the row, below FOURS, or one of the spare ones. */
  @inline
  static at(place: i32): Four {
    return changetype<Four>(scratch.fours + place * FOUR_BYTES);
  }


  @inline
  get address(): usize {
    return changetype<usize>(this);
  }


  @inline
  after(count: i32 = 1): Four {
    return changetype<Four>(this.address + count * FOUR_BYTES);
  }


  @inline
  node(lane: i32): i32 {
    return load<i32>(this.address + (lane << 2), offsetof<Four>("nodes"));
  }

  /** The nodes' entries in a column. */
  @inline
  read(base: usize): v128 {
    return gather(base, this.node(0), this.node(1), this.node(2), this.node(3));
  }


  @inline
  readBytes(base: usize): v128 {
    return gatherBytes(base, this.node(0), this.node(1), this.node(2), this.node(3));
  }


  @inline
  has(flag: i32): v128 {
    return lanesHaving(this.flags, flag);
  }


  @inline
  get unusualLanes(): i32 {
    return i32x4.bitmask(i32x4.ne(this.unusual, i32x4.splat(0)));
  }


  @inline
  setMatrices(a: v128, b: v128, c: v128, d: v128, x: v128, y: v128): void {
    this.a = a;
    this.b = b;
    this.c = c;
    this.d = d;
    this.x = x;
    this.y = y;
  }

  /** A record that has all four parents: a spare one, if they are in several. */
  @inline
  get above(): Four {
    const first = this.address + offsetof<Four>("parents");
    const areTogether = i32x4.all_true(i32x4.eq(this.parents, v128.load32_splat(first)));
    return areTogether ? load<Four>(first) : collectParents(this);
  }
}

function collectParents(four: Four): Four {
  const out = Four.at(COLLECTED);
  const p0 = i32x4.extract_lane(four.parents, 0);
  const p1 = i32x4.extract_lane(four.parents, 1) + 4;
  const p2 = i32x4.extract_lane(four.parents, 2) + 8;
  const p3 = i32x4.extract_lane(four.parents, 3) + 12;
  for (let field = 0; field < FOUR_BYTES; field += 16) {
    const low = v128.load32_lane(p1 + field, v128.load32_zero(p0 + field), 1);
    const most = v128.load32_lane(p2 + field, low, 2);
    v128.store(out.address + field, v128.load32_lane(p3 + field, most, 3));
  }
  return out;
}
