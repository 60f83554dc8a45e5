import { ESLint } from "eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({ ruleFilter: ({ ruleId }) => ruleId === "layers/one-way" });

async function complaints(filePath, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map(({ message }) => message);
}

test.each([
  ["src/store/a.ts", 'import { a } from "../graph/a.js";', "store may not import graph."],
  ["src/store/a.ts", 'import type { A } from "../node/a.js";', "store may not import node."],
  ["src/store/a.ts", 'type A = import("../index.js").A;', "store may not import index."],
  ["src/errors.ts", 'export { a } from "./checks.js";', "errors may not import checks."],
  ["src/three/webgpu/a.ts", 'import "../../pixi/a.js";', "three may not import pixi."],
  ["assembly/local/a.ts", 'export * from "../propagate/a";', "local may not import propagate."],
  ["assembly/draw/a.ts", 'import { a } from "../pose/a";', "draw may not import pose."],
  ["bench/rows/a.ts", 'await import("../harness/a.js");', "rows may not import harness."],
  ["src/unlisted/a.ts", "", "Add unlisted to LAYERS."],
])("the linter refuses, in %s, %s", async (file, code, message) => {
  expect(await complaints(file, code)).toEqual([message]);
});

test("the linter lets a part import from itself and from those below it", async () => {
  const code = 'import "./b.js"; import "../store/a.js"; import "../../assembly/abi/a.js";';
  expect(await complaints("src/graph/a.ts", code)).toEqual([]);
});
