// Rewrites the bytes of a compiled module for the bundle.

/** `local.get`, `local.set` and `local.tee`. */
const takesLocal = (byte) => byte >= 0x20 && byte <= 0x22;

const digitsOf = (code) => "~".repeat(code / 91) + String.fromCharCode(35 + (code % 91));

/**
 * Every code, best first. A minifier names its variables after the commonest letters of a file, so these
 * are those of the JavaScript. What it may have to escape goes with the codes of two characters.
 */
const CODES = [
  ...new Set([
    ...Array.from("etnrisoalcudfhpmgybvwxk", (letter) => letter.charCodeAt(0) - 35),
    ...[...Array(256).keys()].filter((code) => !/[\\`]/.test(digitsOf(code))),
    ...Array(256).keys(),
  ]),
];

/** The text that `bytesOf` in src/kernel/module.ts reads and explains. */
export function asText(bytes) {
  const [rest, locals] = [[], []];
  for (let i = 0; i < bytes.length; i++) {
    rest.push(bytes[i]);
    if (takesLocal(bytes[i]) && ++i < bytes.length) locals.push(bytes[i]);
  }
  const counts = Array(256).fill(0);
  for (const byte of rest) counts[byte]++;
  const alphabet = [];
  for (const [rank, byte] of [...counts.keys()].sort((a, b) => counts[b] - counts[a]).entries())
    alphabet[CODES[rank]] = byte;
  const codes = rest.map((byte) => alphabet.indexOf(byte));
  return [...alphabet, ...locals, ...codes.reverse()].map(digitsOf).join("");
}
