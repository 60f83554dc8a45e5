// Plain bulk work on bytes.

/** Whether a run of values, each of 1, 4 or 8 bytes, holds one value throughout. */
export function isUniform(start: usize, byteLength: usize, valueBytes: usize): bool {
  let value = v128.load8_splat(start);
  if (valueBytes == 4) value = v128.load32_splat(start);
  if (valueBytes == 8) value = v128.load64_splat(start);
  let offset: usize = 0;
  for (; offset + 64 <= byteLength; offset += 64) {
    const line = start + offset;
    const low = v128.or(v128.xor(v128.load(line, 0), value), v128.xor(v128.load(line, 16), value));
    const high = v128.or(
      v128.xor(v128.load(line, 32), value),
      v128.xor(v128.load(line, 48), value),
    );
    if (v128.any_true(v128.or(low, high))) return false;
  }
  for (; offset < byteLength; offset++) {
    if (load<u8>(start + offset) != load<u8>(start + (offset & (valueBytes - 1)))) return false;
  }
  return true;
}

/** Whether a few bytes are all zero. */
@inline
export function isBlank(start: usize, byteLength: usize): bool {
  const end = start + byteLength;
  let bits: u64 = 0;
  for (; start + 8 <= end; start += 8) bits |= load<u64>(start);
  return !(bits | (load<u64>(start) & ~(u64.MAX_VALUE << ((end - start) << 3))));
}
