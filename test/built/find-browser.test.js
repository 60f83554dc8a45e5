import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findBrowser } from "../../bench/harness/find-browser.ts";

let folder;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "worldmatrix-path-"));
  for (const name of ["second", "third"]) writeFileSync(join(folder, name), "", { mode: 0o755 });
  vi.stubEnv("PATH", folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

test("the first name that is on PATH wins", () => {
  expect(findBrowser("SOME_BROWSER", ["first", "second", "third"])).toBe(join(folder, "second"));
});

test("the setting wins over the names, as a path or as a command", () => {
  for (const value of [join(folder, "third"), "third"]) {
    vi.stubEnv("SOME_BROWSER", value);
    expect(findBrowser("SOME_BROWSER", ["second"])).toBe(join(folder, "third"));
  }
});

test("a missing browser is an error that names the setting", () => {
  expect(() => findBrowser("SOME_BROWSER", ["first"])).toThrow(/first is on PATH.*SOME_BROWSER/);
  vi.stubEnv("SOME_BROWSER", folder);
  expect(() => findBrowser("SOME_BROWSER", ["second"])).toThrow(/SOME_BROWSER.*not a program/);
});
