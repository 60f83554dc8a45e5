// Decodes a Chromium screenshot: 8-bit RGB or RGBA, not interlaced.

import { inflateSync } from "node:zlib";

function paeth(left, up, corner) {
  const toLeft = Math.abs(up - corner);
  const toUp = Math.abs(left - corner);
  const toCorner = Math.abs(left + up - 2 * corner);
  if (toLeft <= toUp && toLeft <= toCorner) return left;
  return toUp <= toCorner ? up : corner;
}

/** By filter type: what a byte is stored relative to. */
const PREDICTORS = [() => 0, (left) => left, (_, up) => up, (left, up) => (left + up) >> 1, paeth];

/** Returns the width, and four bytes for each pixel. */
export function decodePng(png) {
  const width = png.readUInt32BE(16);
  const height = png.readUInt32BE(20);
  const channels = png[25] === 6 ? 4 : 3;
  const chunks = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString("latin1", at + 4, at + 8) !== "IDAT") continue;
    chunks.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }

  const stored = inflateSync(Buffer.concat(chunks));
  const data = new Uint8Array(4 * width * height);
  const row = 4 * width;
  for (let y = 0, at = 0; y < height; y++) {
    const predict = PREDICTORS[stored[at++]];
    for (let x = 0; x < width; x++) {
      for (let i = y * row + 4 * x, end = i + channels; i < end; i++) {
        const corner = x && y && data[i - row - 4];
        data[i] = stored[at++] + predict(x && data[i - 4], y && data[i - row], corner);
      }
    }
  }
  return { width, data };
}
