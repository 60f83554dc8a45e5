// Every js and ts sample in the README and docs/ is type-checked against the built package. A js
// sample that logs is also run, and must print what the comments after its console.log calls say.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync("docs")
    .filter((f) => f.endsWith(".md"))
    .map((f) => `docs/${f}`),
];
const FOLDER = "build/samples";

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
const samples = PAGES.flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^```(js|ts)\n([^]*?)^```/gm)].map(
    ([, language, code], i) => {
      const path = join(FOLDER, `${basename(page, ".md")}-${i + 1}.${language}`);
      writeFileSync(path, code);
      const output = [...code.matchAll(/^\s*console\.log\(.*\); \/\/ (.*)$/gm)].map(
        ([, line]) => line,
      );
      return { path, output };
    },
  ),
);

test("the samples pass strict type checks", () => {
  const program = ts.createProgram(
    samples.map(({ path }) => path),
    {
      ...{ strict: true, allowJs: true, checkJs: true, noImplicitAny: false, skipLibCheck: true },
      ...{
        module: ts.ModuleKind.NodeNext,
        target: ts.ScriptTarget.ES2022,
        types: ["node"],
        noEmit: true,
      },
    },
  );
  const problems = ts
    .getPreEmitDiagnostics(program)
    .map(
      ({ file, messageText }) =>
        `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`,
    );
  expect(problems).toEqual([]);
  expect(samples.length).toBeGreaterThan(10);
});

test.each(samples.filter(({ path, output }) => path.endsWith(".js") && output.length > 0))(
  "$path prints what it says",
  ({ path, output }) => {
    const env = { ...process.env, FORCE_COLOR: "0" };
    expect(
      execFileSync(process.execPath, [path], { encoding: "utf8", env }).trim().split("\n"),
    ).toEqual(output);
  },
);

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)];
  expect(
    links.map(([, target]) => join(dirname(page), target)).filter((path) => !existsSync(path)),
  ).toEqual([]);
});
