// The frame-time graph, and the figures under it.

import { context2D, find, write } from "../shared/dom.js";

export interface Timing {
  animateMs: number;
  transformMs: number;
  drawMs: number;
  workerMs: number;
  /** Since the frame before. */
  intervalMs: number;
}
type Sample = Timing & { mainMs: number };

const LENGTH = 100;
/** The figures are means over this long, and change this often, so that they can be read. */
const WINDOW_MS = 400;
const STACK = [
  ["transformMs", "--teal"],
  ["animateMs", "--pink"],
  ["drawMs", "--violet"],
] as const;
const FIGURES = [...STACK.map(([name]) => name), "mainMs", "workerMs"] as const;

export class Graph {
  readonly #context = context2D(find("#graph", HTMLCanvasElement));
  readonly #colours: Record<string, string> = {};
  readonly #samples: Sample[] = [];
  #recent: Sample[] = [];

  constructor() {
    const style = getComputedStyle(document.documentElement);
    for (const name of [...STACK.map(([, colour]) => colour), "--amber", "--dim", "--line"]) {
      this.#colours[name] = style.getPropertyValue(name);
    }
  }

  add({ animateMs, transformMs, drawMs, workerMs, intervalMs }: Timing): void {
    const mainMs = animateMs + transformMs + drawMs;
    const sample = { animateMs, transformMs, drawMs, workerMs, mainMs, intervalMs };
    if (this.#samples.push(sample) > LENGTH) this.#samples.shift();
    this.#recent.push(sample);
    this.#writeFigures();
    this.#draw();
  }

  #writeFigures(): void {
    const recent = this.#recent;
    const sum = (name: keyof Sample) => recent.reduce((total, sample) => total + sample[name], 0);
    if (sum("intervalMs") < WINDOW_MS) return;
    for (const name of FIGURES) {
      write(`#${name}`, `${(sum(name) / recent.length).toFixed(2)} ms`);
    }
    const rate = (1000 * recent.length) / sum("intervalMs");
    write("#rate", `${rate.toFixed(rate < 10 ? 1 : 0)} fps`);
    this.#recent = [];
  }

  /** The top of the scale. A few spikes may run off it, so that they do not flatten the rest. */
  #ceilingMs(): number {
    const peaks = this.#samples.map((s) => Math.max(s.mainMs, s.workerMs)).sort((a, b) => a - b);
    const high = peaks[Math.floor(0.9 * (peaks.length - 1))];
    return 2 ** Math.ceil(Math.log2(Math.max(1, 1.15 * high)));
  }

  #draw(): void {
    const context = this.#context;
    const { canvas } = context;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);

    const ceilingMs = this.#ceilingMs();
    const perMs = height / ceilingMs;
    const barWidth = width / LENGTH;
    context.fillStyle = this.#colours["--line"];
    context.fillRect(0, height / 2, width, 1);
    this.#samples.forEach((sample, i) => {
      const x = width - (this.#samples.length - i) * barWidth;
      let y = height;
      for (const [name, colour] of STACK) {
        y -= sample[name] * perMs;
        context.fillStyle = this.#colours[colour];
        context.fillRect(x, y, barWidth, sample[name] * perMs);
      }
      context.fillStyle = this.#colours["--amber"];
      if (sample.workerMs > 0) context.fillRect(x, height - sample.workerMs * perMs, barWidth, 2);
    });

    context.font = "11px sans-serif";
    for (const share of [1, 0.5]) {
      const label = `${ceilingMs * share} ms`;
      const top = height * (1 - share) + 2;
      context.clearRect(2, top, context.measureText(label).width + 8, 15);
      context.fillStyle = this.#colours["--dim"];
      context.fillText(label, 6, top + 12);
    }
  }
}
