// A run's results as Markdown tables.

import type { Result } from "../figures.js";
import type { Run, Verdict } from "./judge.js";

/** A figure is given as a range once the middle half of its turns differ by this much. */
const SWING = 1.25;

const digits = (value: number, count = 3) =>
  value >= 1000 ? Math.round(value).toLocaleString("en") : String(+value.toPrecision(count));

function duration(ms: number): string {
  if (ms >= 0.1) return `${digits(ms)} ms`;
  return ms >= 1e-3 ? `${digits(ms * 1e3)} µs` : `${digits(ms * 1e6)} ns`;
}

export function table(head: string[], lines: string[][]): string {
  if (lines.length === 0) return "";
  const widths = head.map((_, i) => Math.max(...[head, ...lines].map((line) => line[i].length)));
  const format = (line: string[]) =>
    `| ${line.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |\n`;
  return [head, widths.map((width) => "-".repeat(width)), ...lines].map(format).join("");
}

export function describeFigure({ kind, value, range: [low, high] }: Verdict, count = 3): string {
  if (kind === "bytes") return `${digits(value)} B`;
  const swings = high > SWING * low;
  return swings ? `${digits(low, 2)} to ${digits(high, 2)}×` : `${digits(value, count)}×`;
}

function describeResult({ value, p99Ms }: Result): [string, string] {
  return p99Ms === undefined ? [digits(value), ""] : [duration(value), duration(p99Ms)];
}

export function describeMachine({ cpu, cores, system, versions }: Run["machine"]): string {
  const software = Object.entries(versions).map((pair) => pair.join(" "));
  return `${cpu}, ${cores} cores, ${system}; ${software.join(", ")}.\n`;
}

export function terminalReport({ machine, rows }: Run): string {
  const times = rows.flatMap(({ id, host, results }) =>
    Object.entries(results).map(([label, result], i) => [
      i === 0 ? `${id}, in ${host}` : "",
      label,
      ...describeResult(result),
    ]),
  );
  const figures = rows.flatMap(({ host, figures }) =>
    figures.map((figure) => [figure.name, host, describeFigure(figure)]),
  );
  const leftOut = rows.flatMap(({ id, leftOut }) =>
    Object.entries(leftOut).map(([label, problem]) => [`${id}, ${label}`, problem]),
  );
  const sections = [
    describeMachine(machine),
    table(["Row", "Job", "Median", "p99"], times),
    table(["Figure", "In", "Measured"], figures),
    table(["Left out", "Because"], leftOut),
  ];
  return sections.filter(Boolean).join("\n");
}
