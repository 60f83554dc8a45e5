// Writes a whole run into docs/performance.md, between its markers, and draws the chart.

import { readFileSync, writeFileSync } from "node:fs";
import { drawChart } from "./chart.js";
import { reportSections } from "./report.js";

export function publish(run) {
  const page = new URL("../docs/performance.md", import.meta.url);
  let text = readFileSync(page, "utf8");
  for (const [name, section] of Object.entries(reportSections(run))) {
    const between = new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);
    text = text.replace(between, () => `\n\n${section}\n`);
  }
  writeFileSync(page, text);
  const chart = drawChart(
    run.rows.find((row) => row.id === "frame"),
    run.machine,
  );
  writeFileSync(new URL("../docs/images/benchmark.svg", import.meta.url), chart);
}
