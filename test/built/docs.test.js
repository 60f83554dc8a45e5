// Every js and ts sample in the README and docs/ is type-checked against the built package. A js
// sample that logs is also run, and must print what the comments after its console.log calls say.
// A block that is marked `continued` is a part of the sample before it.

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
function samplesOf(page) {
  const found = [];
  const blocks = readFileSync(page, "utf8").matchAll(/^```(js|ts)( continued)?\n([^]*?)^```/gm);
  for (const [, language, continued, code] of blocks) {
    if (continued) found.at(-1).code += code;
    else found.push({ language, code });
  }
  return found.map(({ language, code }, i) => {
    const path = join(FOLDER, `${basename(page, ".md")}-${i + 1}.${language}`);
    writeFileSync(path, code);
    const logs = code.matchAll(/^\s*console\.log\(.*\); \/\/ (.*)$/gm);
    return { path, output: Array.from(logs, ([, line]) => line) };
  });
}

const samples = PAGES.flatMap(samplesOf);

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

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  Array.from(readFileSync(page, "utf8").matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead to a file and a heading", (page) => {
  const links = readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g);
  const broken = [...links].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
