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
type Sample = Timing & {
  mainMs: number;
  /** What was switched to just before this frame. */ switchedTo?: string;
};

const LENGTH = 200;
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

  #switchedTo: string | undefined;
  readonly #onFigures: () => void;

  /** `onFigures` is called whenever the figures change. */
  constructor(onFigures: () => void) {
    this.#onFigures = onFigures;
    const style = getComputedStyle(document.documentElement);
    for (const name of [
      ...STACK.map(([, colour]) => colour),
      "--amber",
      "--dim",
      "--line",
      "--text",
    ]) {
      this.#colours[name] = style.getPropertyValue(name);
    }
  }

  add({ animateMs, transformMs, drawMs, workerMs, intervalMs }: Timing): void {
    const mainMs = animateMs + transformMs + drawMs;
    const sample = {
      animateMs,
      transformMs,
      drawMs,
      workerMs,
      mainMs,
      intervalMs,
      switchedTo: this.#switchedTo,
    };
    this.#switchedTo = undefined;
    if (this.#samples.push(sample) > LENGTH) this.#samples.shift();
    this.#recent.push(sample);
    this.#writeFigures();
    this.#draw();
  }

  /** Draws a labelled line before the next frame. The figures start afresh, to mix no two engines. */
  markSwitch(label: string): void {
    this.#switchedTo = label;
    this.#recent = [];
  }

  #writeFigures(): void {
    const recent = this.#recent;
    const sum = (name: keyof Timing | "mainMs") =>
      recent.reduce((total, sample) => total + sample[name], 0);
    if (sum("intervalMs") < WINDOW_MS) return;
    for (const name of FIGURES) {
      write(`#${name}`, `${(sum(name) / recent.length).toFixed(2)} ms`);
    }
    const rate = (1000 * recent.length) / sum("intervalMs");
    write("#rate", `${rate.toFixed(rate < 10 ? 1 : 0)} fps`);
    this.#recent = [];
    this.#onFigures();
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
    for (const share of [1, 0.5])
      this.#label(`${ceilingMs * share} ms`, 2, height * (1 - share), "--dim");
    this.#drawSwitches(width, height);
  }

  #drawSwitches(width: number, height: number): void {
    const context = this.#context;
    const labels: string[] = [];
    this.#samples.forEach(({ switchedTo }, i) => {
      if (switchedTo === undefined) return;
      const x = Math.floor(width * (1 - (this.#samples.length - i) / LENGTH));
      context.fillStyle = this.#colours["--text"];
      context.fillRect(x, 0, 1, height);
      // Labels take turns among three rows, as switches may come close together.
      const top = 16 * (labels.length % 3);
      const left = Math.min(x + 1, width - context.measureText(switchedTo).width - 8);
      this.#label(switchedTo, left, top, "--text");
      labels.push(switchedTo);
    });
    const switches = labels.length > 0 ? `, with switches to ${labels.join(", then ")}` : "";
    context.canvas.setAttribute("aria-label", `Time spent in recent frames${switches}`);
  }

  #label(text: string, left: number, top: number, colour: string): void {
    const context = this.#context;
    context.clearRect(left, top + 2, context.measureText(text).width + 8, 15);
    context.fillStyle = this.#colours[colour];
    context.fillText(text, left + 4, top + 14);
  }
}
