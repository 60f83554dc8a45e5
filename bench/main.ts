// The command line. `npm run bench` compiles bench/ into build/bench/, and runs this from there.

import { existsSync } from "node:fs";
import { arch, cpus, type } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { readPackage, ROOT, stageOtherBuild } from "./harness/builds.js";
import { type Host, NODE } from "./harness/host.js";
import { judge, type Run } from "./harness/judge.js";
import { keep, publish, readKept } from "./harness/publish.js";
import { describeFigure, terminalReport } from "./harness/report.js";
import { measure, type Settings } from "./harness/session.js";
import type { Row } from "./row.js";
import { ROWS } from "./rows/index.js";
import { asPublished, PUBLISHED_ROWS } from "./rows/published.js";

const USAGE = `Usage: npm run bench -- [FILTER...] [OPTION...]

  FILTER          Run the rows with this id, or else those whose id contains it, such as horde.
  --all           Also run the slow rows.
  --browser       Run the main rows in Chromium. Set CHROMIUM if it is not on PATH.
  --against FILE  Also run worldmatrix's jobs on another build: FILE is its dist/index.js.
  --turns N       Take N turns in each round.
  --rounds N      Set each row up N times, in new processes.
  --json          Print the results as JSON. Use npm run -s to keep npm's own lines out.
  --list          Print the ids of the rows.
  --publish       Run the published rows, in Node and Chromium, and write their figures into the docs.
                  With a filter, run only those again, and take the rest from the last such run.`;

const PEERS = {
  PixiJS: "pixi.js",
  "three.js": "three",
  "spine-core": "@esotericsoftware/spine-core",
  "@three.ez/instanced-mesh": "@three.ez/instanced-mesh",
  "gl-matrix": "gl-matrix",
  Flatbush: "flatbush",
};

function fail(problem: string): never {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const flags = { all: flag, browser: flag, json: flag, list: flag, publish: flag, help: flag };
  try {
    const options = { ...flags, against: text, turns: text, rounds: text };
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    fail((error as Error).message);
  }
}

function readCount(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  return /^[1-9]\d*$/.test(text) ? Number(text) : fail(`${text} is not a count of 1 or more.`);
}

function readBuild(path: string): string {
  // npm runs a script in the package's folder, and says where it was called.
  const entry = resolve(process.env.INIT_CWD ?? "", path);
  if (entry.endsWith("index.js") && existsSync(entry)) return entry;
  fail(`--against needs the dist/index.js of a build, and ${entry} is not one.`);
}

function rowsFor(filter: string): Row<unknown>[] {
  const exact = offered.filter(({ id }) => id === filter);
  const rows = exact.length > 0 ? exact : offered.filter(({ id }) => id.includes(filter));
  const list = flags.publish ? "--publish --list" : "--list";
  return rows.length > 0 ? rows : fail(`No row's id contains ${filter}; see ${list}.`);
}

const since = (start: number) => `${((performance.now() - start) / 1000).toFixed(1)} s`;

async function runAll(rows: Row<unknown>[], hosts: Host[], settings: Settings): Promise<Run> {
  const versions = Object.fromEntries([
    ...hosts.map(({ name, version }) => [name, version]),
    ...Object.entries(PEERS).map(([name, id]) => [name, readPackage(`node_modules/${id}`).version]),
  ]);
  const [cpu, cores, system] = [cpus()[0].model.trim(), cpus().length, `${type()} ${arch()}`];
  const run: Run = { machine: { cpu, cores, system, versions }, rows: [] };
  const kept = flags.publish && filters.length > 0 ? readKept(ROOT) : [];
  for (const [i, whole] of rows.entries()) {
    for (const host of hosts) {
      const row = flags.publish ? asPublished(whole, host.name) : whole;
      if (!row) continue;
      const start = performance.now();
      process.stderr.write(`[${i + 1}/${rows.length}] ${row.id}: ${row.title}, in ${host.name}: `);
      const { results, leftOut } = await measure(row, host, settings);
      const figures = judge(row, results);
      run.rows.push({ id: row.id, host: host.name, results, leftOut, figures });
      if (flags.publish) keep([...kept, ...run.rows], ROOT);
      process.stderr.write(
        `${figures.map((f) => describeFigure(f)).join(", ")} (${since(start)})\n`,
      );
    }
  }
  process.stderr.write(`The whole run took ${since(0)}.\n`);
  return run;
}

const { values: flags, positionals: filters } = readArguments();
if (flags.publish && (flags.browser || flags.against)) {
  fail("--publish runs this build on both hosts: it takes no --browser or --against.");
}
const offered = flags.publish ? PUBLISHED_ROWS : ROWS;
const wantsSlow = flags.browser || flags.all || flags.publish || flags.list;
const chosen =
  filters.length > 0 ? filters.flatMap(rowsFor) : offered.filter((row) => wantsSlow || !row.slow);
const rows = ROWS.filter((row) => chosen.includes(row) && (row.main || !flags.browser));
if (rows.length === 0) fail("None of those rows runs in a browser; see --browser --list.");

if (flags.help) {
  console.log(USAGE);
} else if (flags.list) {
  for (const { id, title, slow } of rows)
    console.log(id.padEnd(24), title + (slow ? " (slow)" : ""));
} else {
  const settings = {
    turns: readCount(flags.turns),
    rounds: readCount(flags.rounds),
    against: flags.against && (await stageOtherBuild(readBuild(flags.against))),
  };
  const hosts = flags.browser ? [] : [NODE];
  if (flags.browser || flags.publish) {
    hosts.push(await (await import("./harness/chromium.js")).openChromium());
  }
  try {
    const run = await runAll(rows, hosts, settings);
    console.log(flags.json ? JSON.stringify(run, null, 2) : `\n${terminalReport(run)}`);
    if (flags.publish) publish({ ...run, rows: readKept(ROOT) }, ROOT);
  } finally {
    for (const host of hosts) await host.close?.();
  }
}
