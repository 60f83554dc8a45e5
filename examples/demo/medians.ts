// Each engine's median time to transform and pack. It stays on show while another engine runs.

import { find, write } from "../shared/dom.js";
import { ENGINE_NAMES, type EngineName } from "./engines.js";

const KEPT_FRAMES = 200;
/** Culling saves work, so two times compare only if about the same share of nodes was in view. */
const SAME_VIEW = 0.1;
/** A time of fewer steps of the clock than this is too rough for a ratio. */
const LEAST_STEPS = 10;

interface Sample {
  ms: number;
  shareInView: number;
  /** The engine has threads, which had nothing to do. */
  isIdle: boolean;
}

function medianOf(samples: Sample[] = []): Sample | undefined {
  if (samples.length === 0) return undefined;
  const middle = (name: "ms" | "shareInView") =>
    samples.map((sample) => sample[name]).sort((a, b) => a - b)[samples.length >> 1];
  return { ...samples[0], ms: middle("ms"), shareInView: middle("shareInView") };
}

/** The step of the browser's clock, in ms: from 0.005 with isolation headers to 1 or more without. */
function measureClockStep(): number {
  const steps = Array.from({ length: 5 }, () => {
    const start = performance.now();
    for (let reads = 0; reads < 1e6; reads++) {
      const step = performance.now() - start;
      // A clock that has moved by the very next read is as fine as can be told.
      if (step > 0) return reads === 0 ? 0 : step;
    }
    return Infinity;
  });
  return steps.sort((a, b) => a - b)[2];
}
const CLOCK_STEP_MS = measureClockStep();

/** A ratio of speeds, or the reason why there is none. */
function compare(own: Sample, baseline?: Sample): number | string {
  if (own.isIdle) return "not shared";
  if (!baseline) return "try JavaScript";
  if (Math.abs(own.shareInView - baseline.shareInView) > SAME_VIEW) return "another view";
  if (Math.min(own.ms, baseline.ms) <= LEAST_STEPS * CLOCK_STEP_MS) return "too brief";
  return Number((baseline.ms / own.ms).toFixed(1));
}

export class Medians {
  #samples: Partial<Record<EngineName, Sample[]>> = {};

  add(engine: EngineName, sample: Sample): void {
    const samples = (this.#samples[engine] ??= []);
    if (samples.push(sample) > KEPT_FRAMES) samples.shift();
  }

  clear(): void {
    this.#samples = {};
    this.show();
  }

  show(): void {
    const baseline = medianOf(this.#samples.baseline);
    for (const engine of ENGINE_NAMES) {
      const own = medianOf(this.#samples[engine]);
      write(`#median-${engine}`, own ? `${own.ms.toFixed(2)} ms` : "not run");
      const ratio = own ? compare(own, baseline) : "";
      const isRatio = typeof ratio === "number";
      write(`#ratio-${engine}`, isRatio ? `${ratio.toFixed(1)}× speed` : ratio);
      const { classList } = find(`#ratio-${engine}`, HTMLElement);
      classList.toggle("gain", isRatio && ratio > 1);
      classList.toggle("loss", isRatio && ratio < 1);
    }
  }
}
