import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TypedScene } from "../../bench/baselines/typed.ts";
import { checkEvidence } from "../../bench/evidence.ts";
import { cost, lead } from "../../bench/figures.ts";
import { judge } from "../../bench/harness/judge.ts";
import { publish } from "../../bench/harness/publish.ts";
import { ours } from "../../bench/row.ts";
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
  return JSON.parse(bench("sweep-figures-1000", "--turns=1", "--json", "--against", entry).stdout)
    .rows;
}

const timed = (...turns) => ({ value: turns[0], turns, p99Ms: turns[0], samples: turns.length });

test("the benchmark runs a row beside a build that lacks an export", () => {
  const [row, ...others] = runAgainst((code) => code.replace(/(export \{[^}]*)\bDirty,/, "$1"));
  expect(others).toEqual([]);
  expect(row.leftOut).toEqual({});
  expect(Object.keys(row.results)).toHaveLength(20);
  expect(row.figures.map(({ kind, value }) => value > 0 && kind)).toEqual([
    ...Array(5).fill("lead"),
    ...Array(5).fill("cost"),
  ]);
});

test("a build whose matrices differ is not timed", () => {
  const [row] = runAgainst((code) => `${code}\nScene.prototype.update = () => 0;`);
  expect(Object.values(row.leftOut)).toEqual(Array(5).fill(expect.stringMatching(/it gives \[/)));
  expect(row.figures).toHaveLength(5);
});

test.each([["no-such-row"], ["--turns=0"], ["--against=README.md"], ["--publish", "sort"]])(
  "the benchmark refuses %s",
  (...args) =>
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

test("publishing fills the README and the manual, with ranges and losses", () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "docs/images"), { recursive: true });
  for (const page of ["README.md", "docs/performance.md"]) cpSync(page, join(folder, page));
  const results = { us: timed(2, 2, 2), steady: timed(1, 1, 1), swinging: timed(4, 6, 8) };
  const figures = ["steady", "swinging"].map((name) =>
    lead(name, "us", [name], { headline: true }),
  );
  const verdicts = judge({ jobs: {}, figures }, results);
  const row = { id: "frame-all", title: "", main: true, host: "Node", results, figures: verdicts };
  publish({ machine: { versions: {} }, rows: [row] }, folder);
  for (const page of ["README.md", "docs/performance.md"]) {
    const text = readFileSync(join(folder, page), "utf8");
    expect(text).toMatch(/steady +\| \*\*0.5×\*\* +\|\n\| swinging +\| 2 to 4×/);
  }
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
