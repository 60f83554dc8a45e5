// Writes a run into the README and docs/performance.md, between their markers, and draws the chart.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { drawChart } from "./chart.js";
import type { Run } from "./judge.js";
import { publishedSections } from "./report.js";

export function publish(run: Run, folder: string): void {
  const sections = Object.entries(publishedSections(run));
  for (const page of ["README.md", "docs/performance.md"]) {
    let text = readFileSync(join(folder, page), "utf8");
    for (const [name, section] of sections) {
      const between = new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);
      text = text.replace(between, () => `\n\n${section}\n`);
    }
    writeFileSync(join(folder, page), text);
  }
  const [frame] = run.rows.filter(({ id }) => id === "frame-all");
  writeFileSync(join(folder, "docs/images/benchmark.svg"), drawChart(frame, run.machine));
}
