import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const node = (...args) => spawnSync(process.execPath, args, { encoding: "utf8" });

test("the headless example prints the worked example and a frame time", () => {
  const { status, stdout } = node("--import", "./scripts/typescript.js", "examples/headless.ts");
  expect(stdout).toMatch(/s2 +\(20, 40\) +\(62, 110\) +\(-22, -30\) +\(35, 70\) +\(5, 10\)/);
  expect(stdout).toMatch(/100,000 changed nodes: [\d.]+ ms a frame/);
  expect(status).toBe(0);
});

test("the conformance command fails on a mismatch and on a missing file", () => {
  const folder = mkdtempSync(join(tmpdir(), "worldmatrix-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync("test/fixtures/viewports.json", join(folder, "viewports.json"));
  const recording = JSON.parse(readFileSync("test/fixtures/cocos2d-x-3.2.json"));
  recording.cases[1].nodes[1].world[12] += 0.1;
  writeFileSync(join(folder, "cocos2d-x-3.2.json"), JSON.stringify(recording));

  const { status, stdout } = node("test/conformance/cli.js", folder);
  expect(stdout).toMatch(
    /FAIL cocos2d-x-3.2.json.*worst error 1.0e-1[^]*FAIL real-scenes.json: not in[^]*ok +viewports/,
  );
  expect(status).toBe(1);
});
