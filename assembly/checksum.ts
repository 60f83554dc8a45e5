// XXH32 with seed 0, over bytes that the wrapper feeds through `chunk`.

import { at } from "./layout";

const PRIME_1: u32 = 0x9e3779b1;
const PRIME_2: u32 = 0x85ebca77;
const PRIME_3: u32 = 0xc2b2ae3d;
const PRIME_4: u32 = 0x27d4eb2f;
const PRIME_5: u32 = 0x165667b1;

const LANES = memory.data(16, 16);

export function beginChecksum(): void {
  v128.store(LANES, i32x4(PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1));
}

/** Takes in the whole 16-byte stripes among the first `byteLength` bytes of the chunk. */
export function addToChecksum(byteLength: i32): void {
  const prime1 = i32x4.splat(PRIME_1);
  const prime2 = i32x4.splat(PRIME_2);
  let lanes = v128.load(LANES);
  for (let offset = 0; offset + 16 <= byteLength; offset += 16) {
    const sum = i32x4.add(lanes, i32x4.mul(v128.load(at.chunk + offset), prime2));
    lanes = i32x4.mul(v128.or(i32x4.shl(sum, 13), i32x4.shr_u(sum, 19)), prime1);
  }
  v128.store(LANES, lanes);
}

/** Takes in what the last chunk, of `lastLength` bytes, left over. `totalLength` is at least 16. */
export function endChecksum(lastLength: i32, totalLength: u32): u32 {
  let hash =
    rotl(load<u32>(LANES, 0), 1) +
    rotl(load<u32>(LANES, 4), 7) +
    rotl(load<u32>(LANES, 8), 12) +
    rotl(load<u32>(LANES, 12), 18) +
    totalLength;
  let offset = lastLength & ~15;
  for (; offset + 4 <= lastLength; offset += 4) {
    hash = rotl(hash + load<u32>(at.chunk + offset) * PRIME_3, 17) * PRIME_4;
  }
  for (; offset < lastLength; offset++) {
    hash = rotl(hash + <u32>load<u8>(at.chunk + offset) * PRIME_5, 11) * PRIME_1;
  }
  hash = (hash ^ (hash >> 15)) * PRIME_2;
  hash = (hash ^ (hash >> 13)) * PRIME_3;
  return hash ^ (hash >> 16);
}
