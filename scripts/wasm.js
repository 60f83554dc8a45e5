// Rewrites the bytes of a compiled module for the bundle.

/** An opcode that follows the SIMD prefix counts from here. */
const SIMD = 256;
const SIMD_PREFIX = 0xfd;

const [MAIN, LOCALS, OFFSETS, VECTORS, SUFFIXES] = [0, 1, 2, 3, 4];

/**
 * For a range of opcodes, the stream of each byte that follows. This need not parse a module rightly:
 * any table gives the same bytes back, and a better one only gzips smaller.
 */
const OPERANDS = [
  // local.get, local.set and local.tee
  [0x20, 0x22, [LOCALS]],
  // global.get, i32.const and i64.const, so that their operands are not taken for opcodes
  [0x23, 0x23, [MAIN]],
  [0x41, 0x42, [MAIN]],
  // The loads and stores of numbers, likewise
  [0x28, 0x3e, [MAIN, MAIN]],
  // The loads and the store of a vector, with their alignment and offset
  [SIMD, SIMD + 0x0b, [MAIN, OFFSETS]],
  // v128.const and i8x16.shuffle
  [SIMD + 0x0c, SIMD + 0x0d, Array(16).fill(VECTORS)],
  // Opcodes of two bytes
  [SIMD + 0x80, SIMD + 0xff, [SUFFIXES]],
];

/** How many digits are a byte by themselves. The next digit would be a backslash, and is left out. */
const SINGLES = 90;

/** From `a`, since a minifier names its variables after the commonest letters of a file. */
const digit = (value) => String.fromCharCode(32 + ((value + 65) % 95));
const pairOf = (byte) => digit(SINGLES + 1 + Math.floor(byte / SINGLES)) + digit(byte % SINGLES);

const DIGITS = Array.from({ length: SINGLES }, (_, value) => digit(value));
/** Where a block of gzip holds both JavaScript and kernel, the same characters should be common in each. */
const BEST_DIGITS = [...new Set([..."etnrisoal,().=cudfh", ...DIGITS])];

function streamsOf(bytes) {
  const streams = [[], [], [], [], []];
  for (let i = 0, prefix = 0; i < bytes.length;) {
    streams[MAIN].push(bytes[i]);
    const opcode = prefix + bytes[i++];
    prefix = opcode === SIMD_PREFIX ? SIMD : 0;
    const rule = OPERANDS.find(([first, last]) => opcode >= first && opcode <= last);
    for (const stream of rule?.[2] ?? []) if (i < bytes.length) streams[stream].push(bytes[i++]);
  }
  return streams;
}

/** The `Encoded` that src/kernel/module.ts reads and explains. */
export function encode(bytes, flagsAt) {
  const [main, ...others] = streamsOf(bytes);
  const counts = Array(256).fill(0);
  for (const byte of main) counts[byte]++;
  const ranked = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const alphabet = DIGITS.map((each) => ranked[BEST_DIGITS.indexOf(each)]);
  const texts = [
    main.map((byte) => DIGITS[alphabet.indexOf(byte)] ?? pairOf(byte)),
    ...others.map((stream) => stream.map((byte) => DIGITS[byte] ?? pairOf(byte))),
  ].map((digits) => digits.join(""));
  const starts = texts.map((_, i) => texts.slice(0, i).join("").length);
  return [texts.join(""), starts, alphabet, OPERANDS, bytes.length, flagsAt];
}

const EXPORT_SECTION = 7;

const leb128 = (value) => (value < 128 ? [value] : [128 | (value & 127), ...leb128(value >> 7)]);

/** The module with each export that `names` has under its new name. */
export function renameExports(bytes, names) {
  let at = 8;
  function readNumber() {
    const byte = bytes[at++];
    return byte < 128 ? byte : (byte & 127) | (readNumber() << 7);
  }
  while (bytes[at++] !== EXPORT_SECTION) {
    const size = readNumber();
    at += size;
  }
  const before = bytes.subarray(0, at);
  readNumber();
  const count = readNumber();
  const section = leb128(count);
  for (let i = 0; i < count; i++) {
    const length = readNumber();
    const old = bytes.toString("latin1", at, (at += length));
    const name = Object.hasOwn(names, old) ? names[old] : old;
    const kind = bytes[at++];
    section.push(...leb128(name.length), ...Buffer.from(name), kind, ...leb128(readNumber()));
  }
  const sized = Buffer.from([...leb128(section.length), ...section]);
  return Buffer.concat([before, sized, bytes.subarray(at)]);
}
