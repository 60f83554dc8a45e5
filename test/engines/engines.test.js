// The pinned hashes on V8, SpiderMonkey and JavaScriptCore, with and without threads.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../../bench/harness/find-browser.ts";
import { ISOLATION, servePage } from "../browser/static-server.js";
import { PINNED_HASHES } from "./hashes.js";
import { expectedOn, THREAD_COUNTS } from "./threaded.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const IMPORTS = `import { hashes } from ${JSON.stringify(here("hashes.js"))};
  import { hashesOn } from ${JSON.stringify(here("threaded.js"))};`;

const BROWSERS = {
  Chromium: () =>
    chromium.launch({
      executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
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

  test.each(THREAD_COUNTS)("on %i threads in an isolated page", async (threads) => {
    expect(await onPage(`hashesOn(${threads})`, ISOLATION)).toEqual(expectedOn(threads));
  });

  test("without isolation headers, the same program runs on one thread", async () => {
    expect(await onPage("hashesOn(3)")).toEqual(expectedOn(1));
  });

  test.each([
    ["'none'", 1],
    ["blob:", 3],
  ])("under worker-src %s, it runs on %i", async (sources, threads) => {
    const policy = `script-src 'self' 'wasm-unsafe-eval'; worker-src ${sources}`;
    const headers = { ...ISOLATION, "Content-Security-Policy": policy };
    expect(await onPage("hashesOn(3)", headers)).toEqual(expectedOn(threads));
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

  test("on 3 threads", () => {
    expect(inBun("await hashesOn(3)")).toEqual(expectedOn(3));
  });
});
