// Writes a run into the README and docs/performance.md, between their markers.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asPublished, PUBLISHED, PUBLISHED_ROWS, type Published } from "../rows/published.js";
import type { RowResult, Run, Verdict } from "./judge.js";
import { describeFigure, describeMachine, table } from "./report.js";

const HOSTS = ["Node", "Chromium"];
const CORNERS = { lead: "Times as fast", cost: "Times as long", bytes: "Memory" };

/** Where the results are kept, so that one row can be run again without the rest. */
const keptIn = (folder: string) => join(folder, "build/published.json");

export function keep(rows: RowResult[], folder: string): void {
  writeFileSync(keptIn(folder), JSON.stringify(rows));
}

export function readKept(folder: string): RowResult[] {
  return existsSync(keptIn(folder)) ? JSON.parse(readFileSync(keptIn(folder), "utf8")) : [];
}

/** The latest, if its row has been run again. */
function verdictOn(rows: RowResult[], host: string, id: string, name: string) {
  const row = rows.findLast((each) => each.id === id && each.host === host);
  return row?.figures.find((figure) => figure.name === name);
}

/** No more digits than the noise leaves, and a loss in bold. */
function cellOf(verdict?: Verdict): string {
  if (!verdict) return "";
  const text = describeFigure(verdict, 2);
  return verdict.kind === "lead" && +verdict.value.toPrecision(2) < 1 ? `**${text}**` : text;
}

/** A table for each kind of figure, with a column for each host that ran any of them. */
function tablesOf(entries: Published[], rows: RowResult[]): string {
  const tables = Object.entries(CORNERS).map(([kind, corner]) => {
    const lines = entries.filter(({ figure }) => figure.kind === kind);
    const cell = (host: string, { id, figure }: Published) =>
      cellOf(verdictOn(rows, host, id, figure.name));
    const hosts = HOSTS.filter((host) => lines.some((line) => cell(host, line)));
    return table(
      [corner, ...hosts],
      lines.map((line) => [line.figure.name, ...hosts.map((host) => cell(host, line))]),
    );
  });
  return tables.filter(Boolean).join("\n");
}

/** Throws, and writes nothing, unless the run has every figure. */
export function publish({ machine, rows }: Run, folder: string): void {
  const missing = PUBLISHED_ROWS.filter((row) =>
    HOSTS.some((host) =>
      asPublished(row, host)?.figures.some(({ name }) => !verdictOn(rows, host, row.id, name)),
    ),
  );
  if (missing.length > 0) {
    const ids = missing.map(({ id }) => id).join(" ");
    throw new Error(`Some rows have no results yet. Run: npm run bench -- --publish ${ids}`);
  }
  const headlines = Object.values(PUBLISHED).flatMap((all) => all.filter((one) => one.isHeadline));
  const sections = [
    ["machine", describeMachine(machine)],
    ["headline", tablesOf(headlines, rows)],
    ...Object.entries(PUBLISHED).map(([name, entries]) => [name, tablesOf(entries, rows)]),
  ];
  for (const page of ["README.md", "docs/performance.md"]) {
    let text = readFileSync(join(folder, page), "utf8");
    for (const [name, section] of sections) {
      const between = new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);
      text = text.replace(between, () => `\n\n${section}\n`);
    }
    writeFileSync(join(folder, page), text);
  }
}
