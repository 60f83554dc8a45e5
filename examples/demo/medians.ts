// Each engine's median time to transform and pack. It stays on show while another engine runs.

import { write } from "../shared/dom.js";
import { ENGINE_NAMES, type EngineName } from "./engines.js";

const KEPT_FRAMES = 200;
/** Culling saves work, so two times compare only if about the same share of nodes was in view. */
const SAME_VIEW = 0.1;

interface Sample {
  ms: number;
  shareInView: number;
}

function medianOf(samples: Sample[] = []): Sample | undefined {
  if (samples.length === 0) return undefined;
  const middle = (name: keyof Sample) =>
    samples.map((sample) => sample[name]).sort((a, b) => a - b)[samples.length >> 1];
  return { ms: middle("ms"), shareInView: middle("shareInView") };
}

function compare(own: Sample, baseline?: Sample): string {
  if (!baseline) return "try JavaScript";
  if (Math.abs(own.shareInView - baseline.shareInView) > SAME_VIEW) return "another view";
  // Without isolation headers, a browser's clock is coarse.
  if (own.ms === 0 || baseline.ms === 0) return "too brief";
  return `${(baseline.ms / own.ms).toFixed(1)}× speed`;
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
      write(`#ratio-${engine}`, own ? compare(own, baseline) : "");
    }
  }
}
