// A run's results as Markdown tables.

import type { Result } from "../figures.js";
import type { RowResult, Run, Verdict } from "./judge.js";

/** A figure is given as a range once the middle half of its turns differ by this much. */
const SWING = 1.25;

const digits = (value: number, count = 3) =>
  value >= 1000 ? Math.round(value).toLocaleString("en") : String(+value.toPrecision(count));

export function duration(ms: number): string {
  if (ms >= 0.1) return `${digits(ms)} ms`;
  return ms >= 1e-3 ? `${digits(ms * 1e3)} µs` : `${digits(ms * 1e6)} ns`;
}

function table(head: string[], lines: string[][]): string {
  if (lines.length === 0) return "";
  const widths = head.map((_, i) => Math.max(...[head, ...lines].map((line) => line[i].length)));
  const format = (line: string[]) =>
    `| ${line.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |\n`;
  return [head, widths.map((width) => "-".repeat(width)), ...lines].map(format).join("");
}

/** A table from its cells, each given as its line, its column and its text. */
function grid(corner: string, cells: [string, string, string][]): string {
  const [lines, columns] = [0, 1].map((k) => [...new Set(cells.map((cell) => cell[k]))]);
  const textAt = (line: string, column: string) =>
    cells.find((cell) => cell[0] === line && cell[1] === column)?.[2] ?? "";
  return table(
    [corner, ...columns],
    lines.map((line) => [line, ...columns.map((column) => textAt(line, column))]),
  );
}

export function describeFigure({ kind, value, range: [low, high] }: Verdict, count = 3): string {
  if (kind === "bytes") return `${digits(value)} B`;
  const swings = high > SWING * low;
  return swings ? `${digits(low, 2)} to ${digits(high, 2)}×` : `${digits(value, count)}×`;
}

/** For the docs: no more digits than the noise leaves, and a loss in bold. */
function publishedFigure(figure: Verdict): string {
  const text = describeFigure(figure, 2);
  return figure.kind === "lead" && figure.value < 1 ? `**${text}**` : text;
}

function describeResult({ value, p99Ms }: Result): [string, string] {
  return p99Ms === undefined ? [digits(value), ""] : [duration(value), duration(p99Ms)];
}

function describeMachine({ cpu, cores, system, versions }: Run["machine"]): string {
  const software = Object.entries(versions).map((pair) => pair.join(" "));
  return `${cpu}, ${cores} cores, ${system}; ${software.join(", ")}.\n`;
}

function figureTable(rows: RowResult[], corner: string, wanted: (figure: Verdict) => unknown) {
  const cells = rows.flatMap(({ host, figures }) =>
    figures.filter(wanted).map((figure): [string, string, string] => {
      const { line, column } = figure.cell ?? { line: figure.name, column: host };
      return [line, column, publishedFigure(figure)];
    }),
  );
  return grid(corner, cells);
}

/** The medians of the main rows, with a column for each host. */
function timeTable(rows: RowResult[]): string {
  const hosts = [...new Set(rows.map(({ host }) => host))];
  const lines = rows
    .filter(({ main, host }) => main && host === hosts[0])
    .flatMap(({ id, title, results }) =>
      Object.keys(results).map((label, i) => [
        i === 0 ? title : "",
        label,
        ...rows.filter((row) => row.id === id).map((row) => describeResult(row.results[label])[0]),
      ]),
    );
  return table(["Workload", "Contender", ...hosts], lines);
}

/** By the names of the markers that they go between. */
export function publishedSections({ machine, rows }: Run): Record<string, string> {
  return {
    machine: describeMachine(machine),
    headline: figureTable(rows, "Times as fast", ({ headline }) => headline),
    leads: figureTable(rows, "Times as fast", ({ kind, cell }) => kind === "lead" && !cell),
    costs: figureTable(rows, "Cost", ({ kind }) => kind !== "lead"),
    sweep: figureTable(rows, "Scene", ({ cell }) => cell),
    times: timeTable(rows),
  };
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
