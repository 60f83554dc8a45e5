// One page with one PixiJS renderer, for all the tests of a suite.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, inject } from "vitest";
import { ISOLATION as headers } from "./static-server.js";

/** Gives `run(script, options)`, which calls `script(twins, kit)` in the page, on new twins. */
export function pixiPage(version, preference) {
  const errors = [];
  let browser, kit;
  beforeAll(async () => {
    const { outputFiles } = await build({
      entryPoints: [fileURLToPath(new URL("pixi-twins.js", import.meta.url))],
      alias: { "pixi.js": version },
      bundle: true,
      format: "esm",
      write: false,
    });
    browser = await chromium.connect(inject("browser"));
    const page = await browser.newPage({ viewport: { width: 200, height: 200 } });
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      // Chromium reports a misuse of WebGL as a mere warning.
      if (message.type() === "error" || /INVALID_/.test(message.text()))
        errors.push(message.text());
    });
    await page.route("**/twins", (route) => route.fulfill({ headers, contentType: "text/html" }));
    await page.route("**/twins.js", (route) =>
      route.fulfill({ headers, contentType: "text/javascript", body: outputFiles[0].text }),
    );
    await page.goto(new URL("/twins", inject("isolated")).href);
    kit = await page.evaluateHandle('import("/twins.js")');
  });
  afterEach(() => expect(errors.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  return async (script, options) => {
    const twins = await kit.evaluateHandle(
      (kit, args) => kit.twins(...args),
      [preference, options],
    );
    return twins.evaluate(script, kit);
  };
}

/** An edge that passes through the centre of a pixel may fall either way in float32. */
export function expectAlike(results) {
  for (const [name, { covered, wrong }] of Object.entries(results)) {
    expect(covered, name).toBeGreaterThan(300);
    expect(wrong, name).toBeLessThanOrEqual(covered / 500);
  }
}
