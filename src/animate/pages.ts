// Cuts curves into the pages of assembly/abi/curves.ts.

import {
  HEAD_PIECES,
  HEAD_RATES,
  HEAD_RESTS,
  HEAD_WORDS,
  PIECES_A_WINDOW,
} from "../../assembly/abi/curves.js";
import { allocateValues } from "../store/user-columns.js";
import type { Curve } from "./curves.js";

export interface Pages {
  /** When each window starts. The first starts at 0, and the last never ends. */
  readonly starts: Float32Array;
  /** As words, which are copied bit for bit. */
  readonly pages: readonly Int32Array[];
}

/** A curve's pieces in one window: from `first` to `last`. */
interface Stretch {
  first: number;
  last: number;
}

/** Keeps the rate of the shortest piece finite. */
const MAX_RATE = 1e38;

/** The time, as the kernel compares it, at which a piece takes over from the one before. */
function takeover({ starts }: Curve, piece: number): number {
  return piece < starts.length ? Math.fround(starts[piece]) : Infinity;
}

/** Makes each window as long as it can be, and calls `visit` with the pieces that it has. */
function eachWindow(curves: Curve[], visit: (start: number, stretches: Stretch[]) => void): void {
  const stretches = curves.map(() => ({ first: 0, last: 0 }));
  for (let start = 0, end; start < Infinity; start = end) {
    end = Infinity;
    for (const [i, stretch] of stretches.entries()) {
      while (takeover(curves[i], stretch.first + 1) <= start) stretch.first++;
      end = Math.min(end, takeover(curves[i], stretch.first + PIECES_A_WINDOW));
    }
    for (const [i, stretch] of stretches.entries()) {
      stretch.last = stretch.first;
      while (takeover(curves[i], stretch.last + 1) < end) stretch.last++;
    }
    visit(start, stretches);
  }
}

function wordsOf(curves: Curve[], stretches: Stretch[]): number {
  return stretches.reduce(
    (sum, { first, last }, i) => sum + HEAD_WORDS + (last - first + 1) * curves[i].pieceWords,
    0,
  );
}

function fillPage(words: Int32Array, curves: Curve[], stretches: Stretch[]): void {
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  let at = curves.length * HEAD_WORDS;
  stretches.forEach(({ first, last }, i) => {
    const { starts, pieces, pieceWords } = curves[i];
    const head = i * HEAD_WORDS;
    floats.fill(Infinity, head, head + PIECES_A_WINDOW);
    words[head + HEAD_PIECES] = 4 * (at - head);
    for (let piece = first, k = 0; piece <= last; piece++, k++) {
      const length = (starts[piece + 1] ?? Infinity) - starts[piece];
      floats[head + k] = starts[piece];
      floats[head + HEAD_RESTS + k] = starts[piece] - floats[head + k];
      floats[head + HEAD_RATES + k] = Math.min(1 / length, MAX_RATE);
    }
    floats.set(pieces.subarray(first * pieceWords, (last + 1) * pieceWords), at);
    at += (last + 1 - first) * pieceWords;
  });
}

export function paginate(curves: Curve[]): Pages {
  let total = 0;
  eachWindow(curves, (_, stretches) => (total += wordsOf(curves, stretches)));
  const words = allocateValues<Int32Array>("new Clip", Int32Array, total);
  const starts: number[] = [];
  const pages: Int32Array[] = [];
  let at = 0;
  eachWindow(curves, (start, stretches) => {
    const page = words.subarray(at, (at += wordsOf(curves, stretches)));
    fillPage(page, curves, stretches);
    starts.push(start);
    pages.push(page);
  });
  return { starts: Float32Array.from(starts), pages };
}

/** The last of some rising times that is not after `time`, or the first. */
export function lastStarted(starts: Float32Array, time: number): number {
  let low = 0;
  // Without a branch on the outcome, which no processor could predict.
  for (let size = starts.length; size > 1; size -= size >> 1) {
    low += (size >> 1) & -Number(starts[low + (size >> 1)] <= time);
  }
  return low;
}
