// The pinned hashes on V8, SpiderMonkey and JavaScriptCore, with and without threads.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findBrowser, findChromium } from "../../bench/harness/find-browser.ts";
import { kernelDefines } from "../../scripts/kernel.js";
import { ISOLATION, servePage } from "../browser/static-server.js";
import { COUNTER, MEMORY } from "../threads/counter.js";
import { PINNED_HASHES } from "./hashes.js";
import { expectedOn } from "./threaded.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const IMPORTS = `import { Scene } from "worldmatrix";
  import { marksOfWorker } from ${JSON.stringify(here("attached.js"))};
  import { hashes } from ${JSON.stringify(here("hashes.js"))};
  import { hashesOn } from ${JSON.stringify(here("threaded.js"))};`;

/** Gives how many nodes a scene that asks for three threads has updated, and on how many. */
const UPDATE = `Scene.create({ capacity: 100_000, threads: 3 }).then((scene) =>
  (scene.createNodes(100_000), [scene.update(), scene.threads]))`;

const { WORKER_SOURCE } = kernelDefines("release");
const ATTACH = `marksOfWorker(${WORKER_SOURCE}, [${COUNTER}], ${JSON.stringify(MEMORY)})`;

const isolatedWith = (workerSources) => ({
  ...ISOLATION,
  "Content-Security-Policy": `script-src 'self' 'wasm-unsafe-eval'; worker-src ${workerSources}`,
});

const BROWSERS = {
  Chromium: () =>
    chromium.launch({
      executablePath: findChromium(),
      args: ["--disable-gpu", "--disable-quic"],
    }),
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
      timeout: 120_000,
    }),
};

describe.each(Object.keys(BROWSERS))("%s", (name) => {
  let browser;
  beforeAll(async () => {
    browser = await BROWSERS[name]();
    console.log(await browser.version());
  }, 180_000);
  afterAll(() => browser.close());

  /** The page's own script, bundled and minified, does the work: a policy exempts what a test evaluates. */
  async function onPage(expression, headers) {
    const contents = `${IMPORTS} globalThis.result = (async () => ${expression})();`;
    const stdin = { contents, resolveDir: here(".") };
    const { outputFiles } = await build({ stdin, bundle: true, minify: true, write: false });
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(await servePage(outputFiles[0].text, headers));
    return page.evaluate("result");
  }

  test("without threads", async () => {
    expect(await onPage("hashes()")).toBe(PINNED_HASHES);
  });

  test.each([2, 8])("on %i threads in an isolated page", async (threads) => {
    expect(await onPage(`hashesOn(${threads})`, ISOLATION)).toEqual(expectedOn(threads));
  });

  test("a worker takes up each attachment while the page stays busy", async () => {
    expect(await onPage(ATTACH, ISOLATION)).toEqual([11, 21, 31]);
  });

  test.each([
    ["without isolation headers", 1, {}],
    ["under worker-src 'none'", 1, isolatedWith("'none'")],
    ["under worker-src blob:", 3, isolatedWith("blob:")],
  ])("%s, a scene that asks for 3 threads runs on %i", async (_, threads, headers) => {
    expect(await onPage(UPDATE, headers)).toEqual([100_000, threads]);
  });
});

describe("Bun", () => {
  const bun = (...args) =>
    execFileSync(findBrowser("BUN", ["bun"]), args, { encoding: "utf8" }).trim();
  const inBun = (expression) =>
    JSON.parse(
      bun("--no-install", "--eval", `${IMPORTS} console.log(JSON.stringify(${expression}))`),
    );

  test("without threads", () => {
    console.log(`Bun ${bun("--version")}`);
    expect(inBun("hashes()")).toBe(PINNED_HASHES);
  });

  test("a worker takes up each attachment", () => {
    expect(inBun(`await ${ATTACH}`)).toEqual([11, 21, 31]);
  });

  test("on 3 threads", () => {
    expect(inBun("await hashesOn(3)")).toEqual(expectedOn(3));
  });
});
