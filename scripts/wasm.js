// Rewrites the bytes of a compiled module for the bundle.

/** An opcode that follows the SIMD prefix counts from here. */
const SIMD = 256;
const SIMD_PREFIX = 0xfd;

/** Symbols below 256 are bytes. These stand for the next byte of another stream, and phrases follow. */
const [LOCAL, OFFSET, VECTOR, FIRST_PHRASE] = [256, 257, 258, 259];
const PHRASE_COUNT = 64;
/** An operand that stays with its opcode. */
const BYTE = -1;

/**
 * For a range of opcodes, where each byte that follows goes. This need not parse a module rightly:
 * any table gives the same bytes back, and a better one only gzips smaller.
 */
const OPERANDS = [
  // local.get, local.set and local.tee
  [0x20, 0x22, [LOCAL]],
  // Blocks, branches, call, global.get and the constants
  [0x02, 0x04, [BYTE]],
  [0x0c, 0x0d, [BYTE]],
  [0x10, 0x10, [BYTE]],
  [0x23, 0x23, [BYTE]],
  [0x41, 0x42, [BYTE]],
  [0x43, 0x43, [BYTE, BYTE, BYTE, BYTE]],
  // Loads and stores, with their alignment and offset, and any lane
  [0x28, 0x3e, [BYTE, BYTE]],
  [SIMD, SIMD + 0x0b, [BYTE, OFFSET]],
  [SIMD + 0x54, SIMD + 0x5b, [BYTE, BYTE, BYTE]],
  [SIMD + 0x5c, SIMD + 0x5d, [BYTE, BYTE]],
  // v128.const and i8x16.shuffle
  [SIMD + 0x0c, SIMD + 0x0d, Array(16).fill(VECTOR)],
  // Those that name a lane, and opcodes of two bytes
  [SIMD + 0x15, SIMD + 0x22, [BYTE]],
  [SIMD + 0x80, SIMD + 0xff, [BYTE]],
];

/** How many digits are a byte by themselves. The next digit would be a backslash, and is left out. */
const SINGLES = 90;

/** From `a`, since a minifier names its variables after the commonest letters of a file. */
const digit = (value) => String.fromCharCode(32 + ((value + 65) % 95));
const pairOf = (value) => digit(SINGLES + 1 + Math.floor(value / SINGLES)) + digit(value % SINGLES);

const DIGITS = Array.from({ length: SINGLES }, (_, value) => digit(value));
/** Where a block of gzip holds both JavaScript and kernel, the same characters should be common in each. */
const BEST_DIGITS = [...new Set([..."etnrisoal,().=cudfh", ...DIGITS])];

/** Each instruction as a string of symbols, and the streams that those refer to. */
function split(bytes) {
  const instructions = [];
  const streams = [[], [], []];
  for (let i = 0; i < bytes.length;) {
    const symbols = [bytes[i++]];
    if (symbols[0] === SIMD_PREFIX && i < bytes.length) symbols.push(bytes[i++]);
    const opcode = symbols.length > 1 ? SIMD + symbols[1] : symbols[0];
    const rule = OPERANDS.find(([first, last]) => opcode >= first && opcode <= last);
    for (const symbol of rule?.[2].slice(0, bytes.length - i) ?? []) {
      symbols.push(symbol === BYTE ? bytes[i] : symbol);
      streams[symbol - LOCAL]?.push(bytes[i]);
      i++;
    }
    instructions.push(String.fromCharCode(...symbols));
  }
  return [instructions, streams];
}

/** Byte pair encoding, within each instruction. Gives the symbols, and the two that each phrase joins. */
function joinPairs(instructions) {
  const kinds = new Map(instructions.map((text) => [text, { text, count: 0 }]));
  for (const text of instructions) kinds.get(text).count++;
  const phrases = Array.from({ length: PHRASE_COUNT }, (_, place) => {
    const counts = {};
    for (const { text, count } of kinds.values()) {
      for (let i = 2; i <= text.length; i++)
        counts[text.slice(i - 2, i)] = (counts[text.slice(i - 2, i)] ?? 0) + count;
    }
    const pair = Object.keys(counts).reduce((a, b) => (counts[b] > counts[a] ? b : a));
    const symbol = String.fromCharCode(FIRST_PHRASE + place);
    for (const kind of kinds.values()) kind.text = kind.text.replaceAll(pair, symbol);
    return pair;
  });
  const codesOf = (text) => Array.from(text, (letter) => letter.charCodeAt(0));
  return [instructions.flatMap((text) => codesOf(kinds.get(text).text)), phrases.map(codesOf)];
}

/** The `Encoded` that src/kernel/module.ts reads and explains. */
export function encode(bytes, flagsAt) {
  const [instructions, streams] = split(bytes);
  const [symbols, phrases] = joinPairs(instructions);
  const counts = Array(FIRST_PHRASE + PHRASE_COUNT).fill(0);
  for (const symbol of symbols) counts[symbol]++;
  const ranked = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const alphabet = DIGITS.map((each) => ranked[BEST_DIGITS.indexOf(each)]);
  const texts = [
    symbols.map((symbol) => DIGITS[alphabet.indexOf(symbol)] ?? pairOf(symbol)),
    ...streams.map((stream) => stream.map((byte) => DIGITS[byte] ?? pairOf(byte))),
  ].map((digits) => digits.join(""));
  const starts = texts.map((_, i) => texts.slice(0, i).join("").length);
  return [texts.join(""), starts, alphabet, phrases, bytes.length, flagsAt];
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
