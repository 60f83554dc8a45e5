import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("the benchmark runs a main row in Chromium", () => {
  const command = "run -s --ignore-scripts bench -- update-3d --browser --turns=1 --json";
  const [row] = JSON.parse(execFileSync("npm", command.split(" "), { stdio: "pipe" })).rows;
  expect(row.host).toBe("Chromium");
  expect(Object.values(row.results).map(({ value }) => value > 0)).toEqual([true, true]);
});
