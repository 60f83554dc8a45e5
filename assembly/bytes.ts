// Plain bulk work on bytes.

/** Whether a run of values, each of 1, 4 or 8 bytes, holds one value throughout. */
export function isUniform(start: usize, byteLength: usize, valueBytes: usize): bool {
  // It does if every byte equals the one a value further on.
  const end = start + byteLength - valueBytes;
  let address = start;
  for (; address + 32 <= end; address += 32) {
    const next = address + valueBytes;
    const low = v128.xor(v128.load(address, 0), v128.load(next, 0));
    const high = v128.xor(v128.load(address, 16), v128.load(next, 16));
    if (v128.any_true(v128.or(low, high))) return false;
  }
  for (; address < end; address++) {
    if (load<u8>(address) != load<u8>(address + valueBytes)) return false;
  }
  return true;
}

export function copyBytes(out: usize, source: usize, byteLength: usize): void {
  memory.copy(out, source, byteLength);
}
