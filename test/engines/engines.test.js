// The pinned hashes on V8, SpiderMonkey and JavaScriptCore.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../../bench/harness/find-browser.ts";
import { PINNED_HASHES } from "./hashes.js";

const simulation = fileURLToPath(new URL("hashes.js", import.meta.url));

async function hashOnPage(browser) {
  onTestFinished(() => browser.close());
  const { outputFiles } = await build({
    entryPoints: [simulation],
    bundle: true,
    write: false,
    globalName: "game",
  });
  const page = await browser.newPage();
  console.log(await browser.version());
  return page.evaluate(`(() => { ${outputFiles[0].text}; return game.hashes(); })()`);
}

test("Chromium", async () => {
  const executablePath = findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
  });
  expect(await hashOnPage(browser)).toBe(PINNED_HASHES);
});

test("Firefox", async () => {
  const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
  expect(await hashOnPage(browser)).toBe(PINNED_HASHES);
});

test("Bun", () => {
  const bun = (...args) =>
    execFileSync(findBrowser("BUN", ["bun"]), args, { encoding: "utf8" }).trim();
  console.log(`Bun ${bun("--version")}`);
  const code = `console.log((await import(${JSON.stringify(simulation)})).hashes())`;
  expect(bun("--no-install", "--eval", code)).toBe(PINNED_HASHES);
});
