// Adler-32, over bytes that the wrapper feeds through `chunk`.

import { shared } from "../abi/layout";
import { zero } from "../math/lanes";

const MODULUS = 65521;
/** How often each even and each odd byte of sixteen counts in the sum of sums; a mask; and 1. */
const CONSTANTS = memory.data<i16>(
  [16, 14, 12, 10, 8, 6, 4, 2, 15, 13, 11, 9, 7, 5, 3, 1, 255, 1],
  16,
);


@inline
function total(lanes: v128): u64 {
  const pairs = i64x2.add(i64x2.extend_low_i32x4_u(lanes), i64x2.extend_high_i32x4_u(lanes));
  return i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1);
}

/** Continues `checksum`, which starts at 1. One chunk is too short to overflow the lanes. */
export function addToChecksum(checksum: u32, byteLength: i32): u32 {
  const evenWeights = v128.load(CONSTANTS, 0);
  const oddWeights = v128.load(CONSTANTS, 16);
  const lowBytes = v128.load16_splat(CONSTANTS, 32);
  const ones = v128.load16_splat(CONSTANTS, 34);
  let sums = zero();
  let earlierSums = zero();
  let weighted = zero();
  let offset = 0;
  for (; offset + 16 <= byteLength; offset += 16) {
    const bytes = v128.load(shared.chunk + offset);
    const even = v128.and(bytes, lowBytes);
    const odd = i16x8.shr_u(bytes, 8);
    earlierSums = i32x4.add(earlierSums, sums);
    sums = i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.add(even, odd), ones));
    const both = i32x4.add(
      i32x4.dot_i16x8_s(even, evenWeights),
      i32x4.dot_i16x8_s(odd, oddWeights),
    );
    weighted = i32x4.add(weighted, both);
  }

  let sum = <u64>(checksum & 0xffff);
  let sumOfSums = <u64>(checksum >> 16) + sum * offset + 16 * total(earlierSums) + total(weighted);
  for (sum += total(sums); offset < byteLength; offset++) {
    sum += load<u8>(shared.chunk + offset);
    sumOfSums += sum;
  }
  return <u32>(((sumOfSums % MODULUS) << 16) | (sum % MODULUS));
}
