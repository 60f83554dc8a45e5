// A run's results as Markdown, for the terminal and for docs/performance.md.

import { SHARES } from "./rows.js";

const digits = (value) =>
  value >= 1000 ? Math.round(value).toLocaleString("en") : String(+value.toPrecision(3));

export function duration(ms) {
  if (ms >= 0.1) return `${digits(ms)} ms`;
  return ms >= 1e-3 ? `${digits(ms * 1e3)} µs` : `${digits(ms * 1e6)} ns`;
}

function table(head, lines) {
  if (lines.length === 0) return "";
  const widths = head.map((_, i) => Math.max(...[head, ...lines].map((line) => line[i].length)));
  const format = (line) => `| ${line.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |\n`;
  return [head, widths.map((width) => "-".repeat(width)), ...lines].map(format).join("");
}

function targetOf({ atLeast, atMost, unit }) {
  if (atLeast !== undefined) return `at least ${atLeast}${unit}`;
  return atMost === undefined ? "none" : `at most ${atMost}${unit}`;
}

export function describeFigure({ value, unit, met }) {
  return `${digits(value)}${unit}${met ? "" : " (missed)"}`;
}

export function reportSections({ machine, rows }) {
  const main = rows.filter((row) => !row.cell);
  const figures = main.flatMap((row) => row.figures);
  const results = main.flatMap(({ title, results }) =>
    Object.entries(results).map(([label, result], i) => [
      i === 0 ? title : "",
      label,
      ...("value" in result
        ? [digits(result.value), "", ""]
        : [
            duration(result.medianMs),
            duration(result.p99Ms),
            result.nsPerNode < 0.05 ? "" : digits(result.nsPerNode),
          ]),
    ]),
  );

  const sweep = new Map();
  for (const { cell, figures } of rows.filter((row) => row.cell)) {
    const key = `${cell.shape} ${cell.count}`;
    if (!sweep.has(key))
      sweep.set(key, [cell.shape, cell.count.toLocaleString("en"), ...SHARES.map(() => "")]);
    sweep.get(key)[2 + SHARES.indexOf(cell.share)] = describeFigure(figures[0]);
  }

  return {
    machine: `${machine.cpu}, ${machine.cores} cores, ${machine.system}; Node ${machine.node}, PixiJS ${machine.pixi}, three.js ${machine.three}.\n`,
    targets: table(
      ["Figure", "Measured", "Target"],
      figures.map((f) => [f.name, describeFigure(f), targetOf(f)]),
    ),
    results: table(["Workload", "Contender", "Median", "p99", "ns a node"], results),
    sweep: table(
      ["Shape", "Nodes", ...SHARES.map((share) => `${100 * share}% moving`)],
      [...sweep.values()],
    ),
  };
}
