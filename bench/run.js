import { readFileSync } from "node:fs";
import { arch, cpus, type } from "node:os";
import { parseArgs } from "node:util";
import { publish } from "./publish.js";
import { describeFigure, reportSections } from "./report.js";
import { ROWS, SWEEP } from "./rows.js";
import { Session } from "./session.js";

const USAGE = `Usage: npm run bench -- [FILTER...] [--json] [--list] [--publish]

  FILTER     Run only the rows whose id contains one of these, such as frame or sweep-chain.
  --json     Print the results as JSON. Use npm run -s to keep npm's own lines out.
  --list     Print the ids of the rows.
  --publish  Write a whole run into docs/performance.md, and draw its chart.`;

function fail(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const flag = { type: "boolean" };
  try {
    return parseArgs({
      options: { json: flag, list: flag, publish: flag, help: flag },
      allowPositionals: true,
    });
  } catch (error) {
    fail(error.message);
  }
}

function describeMachine() {
  const versionOf = (name) =>
    JSON.parse(readFileSync(new URL(`../node_modules/${name}/package.json`, import.meta.url)))
      .version;
  return {
    cpu: cpus()[0].model.trim(),
    cores: cpus().length,
    system: `${type()} ${arch()}`,
    node: process.versions.node,
    pixi: versionOf("pixi.js"),
    three: versionOf("three"),
  };
}

function judge({ name, value: compute, unit = "×", atLeast, atMost }, results) {
  const value = compute(results);
  return {
    name,
    value,
    unit,
    atLeast,
    atMost,
    met: value >= (atLeast ?? 0) && value <= (atMost ?? Infinity),
  };
}

async function measure(selected) {
  const session = new Session();
  const rows = [];
  try {
    for (const [i, { id, title, cell, group, figures }] of selected.entries()) {
      process.stderr.write(`[${i + 1}/${selected.length}] ${title}: `);
      const results = await session.measure(selected[i]);
      rows.push({
        id,
        title,
        cell,
        results,
        figures: figures.map((figure) => judge(figure, results)),
      });
      process.stderr.write(`${rows[i].figures.map(describeFigure).join(", ")}\n`);
      if (group === undefined || group !== selected[i + 1]?.group) session.end();
    }
  } finally {
    session.end();
  }
  return { machine: describeMachine(), rows };
}

const { values: flags, positionals: filters } = readArguments();
const selected = [...ROWS, ...SWEEP].filter(
  ({ id }) => filters.length === 0 || filters.some((f) => id.includes(f)),
);
if (selected.length === 0) fail(`No row's id contains ${filters.join(" or ")}; see --list.`);
if (flags.publish && filters.length > 0) fail("--publish needs a whole run, with no filter.");

if (flags.help) {
  console.log(USAGE);
} else if (flags.list) {
  for (const { id, title } of selected) console.log(id.padEnd(28), title);
} else {
  const run = await measure(selected);
  if (flags.publish) publish(run);
  const { machine, results, sweep, targets } = reportSections(run);
  const sweepSection = sweep && `Lead over the better pure JavaScript contender:\n\n${sweep}`;
  const text = ["", machine, results, sweepSection, targets].filter(Boolean).join("\n");
  console.log(flags.json ? JSON.stringify(run, null, 2) : text);
}
