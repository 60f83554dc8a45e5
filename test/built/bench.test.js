import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check } from "prettier";
import { expect, onTestFinished, test } from "vitest";
import { TypedScene } from "../../bench/baselines/typed.ts";
import { checkEvidence } from "../../bench/evidence.ts";
import { cost, lead } from "../../bench/figures.ts";
import { judge } from "../../bench/harness/judge.ts";
import { keep, publish, readKept } from "../../bench/harness/publish.ts";
import { ours } from "../../bench/row.ts";
import { asPublished, PUBLISHED, PUBLISHED_ROWS } from "../../bench/rows/published.ts";
import { createWorkload } from "../../bench/workload.ts";

const bench = (...args) =>
  spawnSync("npm", ["run", "-s", "--ignore-scripts", "bench", "--", ...args], { encoding: "utf8" });

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "worldmatrix-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs a small row against a copy of this build, which `edit` may change. */
function runAgainst(edit) {
  const folder = scratchFolder();
  for (const path of ["dist", "package.json"])
    cpSync(path, join(folder, path), { recursive: true });
  const entry = join(folder, "dist/index.js");
  writeFileSync(entry, edit(readFileSync(entry, "utf8")));
  return JSON.parse(bench("frame-scattered", "--turns=1", "--json", "--against", entry).stdout)
    .rows;
}

const timed = (...turns) => ({ value: turns[0], turns, p99Ms: turns[0], samples: turns.length });

test("the benchmark runs a row beside a build that lacks an export", () => {
  const [row, ...others] = runAgainst((code) => code.replace(/(export \{[^}]*)\bDirty,/, "$1"));
  expect(others).toEqual([]);
  expect(row.leftOut).toEqual({});
  expect(Object.keys(row.results)).toHaveLength(4);
  expect(row.figures.map(({ kind, value }) => value > 0 && kind)).toEqual(["lead", "cost"]);
});

test("a build whose matrices differ is not timed", () => {
  const [row] = runAgainst((code) => `${code}\nScene.prototype.update = () => 0;`);
  expect(Object.values(row.leftOut)).toEqual([expect.stringMatching(/it gives \[/)]);
  expect(row.figures).toHaveLength(1);
});

test.each([
  ["no-such-row"],
  ["--turns=0"],
  ["--against=README.md"],
  ["--publish", "sort"],
  ["--publish", "--browser"],
])("the benchmark refuses %s", (...args) =>
  expect(bench(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(/Usage/) }),
);

test("a matrix's axes are checked apart from its translation", () => {
  const matrix = (a) => [{ values: [a, 0, 0, 1, 5000, 0], share: 1e-4 }];
  expect(() => checkEvidence(matrix(1.001), matrix(1))).toThrow(/it gives/);
});

test("a figure is the median of the turns' ratios, against the fastest rival", () => {
  const results = { us: timed(1, 2, 4), fast: timed(2, 6, 16), slow: timed(9, 18, 36) };
  const row = (...figures) => ({ id: "row", jobs: { us: ours(() => 0) }, figures });
  const figures = [lead("a", "us", ["slow", "fast"])];
  expect(judge(row(...figures), results)).toMatchObject([{ value: 3, range: [2, 4] }]);
  expect(() => judge(row(cost("c", "us", "typo")), results)).toThrow(/no job "typo"/);
});

const PAGES = ["README.md", "docs/performance.md"];
const machine = { cpu: "CPU", cores: 2, system: "OS", versions: { Node: "20" } };

function copyOfPages() {
  const folder = scratchFolder();
  mkdirSync(join(folder, "build"));
  for (const page of PAGES) cpSync(page, join(folder, page));
  return { folder, read: () => PAGES.map((page) => readFileSync(join(folder, page), "utf8")) };
}

/** What a run of the published rows gives if each job takes the time that `resultOf` makes up. */
const madeUp = (resultOf) =>
  PUBLISHED_ROWS.flatMap((whole) =>
    ["Node", "Chromium"].flatMap((host) => {
      const row = asPublished(whole, host);
      if (!row) return [];
      const results = Object.fromEntries(Object.keys(row.jobs).map((job) => [job, resultOf(job)]));
      return { id: row.id, host, results, figures: judge(row, results) };
    }),
  );

test("publishing shows every figure, within what a reader can take in", async () => {
  const { folder, read } = copyOfPages();
  const rows = madeUp((job) => (job === "worldmatrix" ? timed(1, 2, 3) : timed(1.5, 1.5, 1.5)));
  publish({ machine, rows }, folder);
  const [readme, page] = read();
  const figuresIn = (text) => text.match(/(×\**| B) +\|/g);
  expect(figuresIn(page)).toHaveLength(rows.flatMap(({ figures }) => figures).length);
  expect(figuresIn(page).length).toBeLessThanOrEqual(40);
  for (const { figure } of Object.values(PUBLISHED).flat()) expect(page).toContain(figure.name);
  expect(page).toContain("CPU, 2 cores, OS; Node 20.");
  expect(page.replace(/([ -])\1+/g, "$1").length).toBeLessThanOrEqual(12_000);
  expect(readme.match(/^\|.*×.*$/gm).length).toBeLessThanOrEqual(8);
  for (const text of [readme, page]) {
    expect(text).toMatch(/all in view.*\| \*\*0.5 to 1.5×\*\* +\| \*\*0.5 to 1.5×\*\* +\|/);
    expect(await check(text, { parser: "markdown", embeddedLanguageFormatting: "off" })).toBe(true);
  }
});

test("a row that is run again replaces its own figures alone", () => {
  const { folder, read } = copyOfPages();
  const again = madeUp((job) => timed(job === "worldmatrix" ? 1 : 7));
  keep([...madeUp(() => timed(1)), ...again.filter(({ id }) => id === "spine")], folder);
  publish({ machine, rows: readKept(folder) }, folder);
  for (const text of read())
    expect(text.match(/^.* 7×/gm)).toEqual([expect.stringMatching(/spine-core/)]);
});

test("a run that lacks a row publishes nothing, and names the row", () => {
  const { folder, read } = copyOfPages();
  const before = read();
  const rows = madeUp(() => timed(1)).filter((row) => row.id + row.host !== "frame-allChromium");
  expect(() => publish({ machine, rows }, folder)).toThrow(/--publish frame-all$/);
  expect(read()).toEqual(before);
});

test.each([false, true])(
  "the baseline's queue gives what its scan gives, shuffled: %s",
  (shuffle) => {
    const { count, parents, anyOrder } = createWorkload({ count: 1000, shape: "tree", shuffle });
    const [queued, scanned] = [new TypedScene(count), new TypedScene(count)];
    for (const scene of [queued, scanned]) scene.setParents(parents);
    for (const child of anyOrder.filter((i) => parents[i] >= 0)) {
      for (const i of [child, parents[child]]) {
        queued.x[i] = scanned.x[i] += 1;
        queued.angle[i] = scanned.angle[i] += 7;
        queued.mark(i);
      }
      scanned.markAll();
      for (const scene of [queued, scanned]) scene.update();
      // The scan uses a new rotation before it is rounded to float32, and the queue may do so after.
      expect(queued.world.findIndex((value, k) => Math.abs(value - scanned.world[k]) > 1e-4)).toBe(
        -1,
      );
    }
  },
);
