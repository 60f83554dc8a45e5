// The frame times of both engines, and which is the faster.

import { write } from "../shared/dom.js";

const KEPT_FRAMES = 60;
/** The first frames compile shaders, and would decide the median of fewer. */
const LEAST_FRAMES = 5;

const samples = { instanced: [] as number[], stock: [] as number[], gaps: [] as number[] };

const median = (kept: number[]) => [...kept].sort((a, b) => a - b).at(kept.length >> 1);

/** Times compare only while both crowds do the same work. */
export function forgetTimes(): void {
  for (const each of Object.values(samples)) each.length = 0;
}

/** In milliseconds: what a frame took, and the time since the last. */
export function showTimes(engine: "instanced" | "stock", spent: number, gap: number): void {
  if (samples[engine].push(spent) > KEPT_FRAMES) samples[engine].shift();
  if (samples.gaps.push(gap) > KEPT_FRAMES) samples.gaps.shift();
  const [ours, stock] = [samples.instanced, samples.stock].map((kept) =>
    kept.length < LEAST_FRAMES ? undefined : median(kept),
  );
  write("#instanced-time", ours === undefined ? "not run" : `${ours.toFixed(1)} ms`);
  write("#stock-time", stock === undefined ? "not run" : `${stock.toFixed(1)} ms`);
  write("#rate", `${Math.round(1000 / (median(samples.gaps) ?? gap))} fps`);
  if (!ours || !stock) return write("#verdict", "Switch engines to compare them.");
  const [winner, ratio] =
    ours <= stock ? ["worldmatrix", stock / ours] : ["Stock three.js", ours / stock];
  write("#verdict", `${winner} is ${ratio.toFixed(1)}× as fast.`);
}
