// Runs jobs in Chromium, each in a page with a process of its own.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import { chromium } from "playwright-core";
import { entryPoints, ROOT } from "./builds.js";
import { findChromium } from "./find-browser.js";
import type { Host } from "./host.js";

/** The packages that jobs import, as modules that a browser can load. */
const PACKAGES = {
  "gl-matrix": "/node_modules/gl-matrix/esm/index.js",
  "pixi.js": "/node_modules/pixi.js/dist/pixi.mjs",
  "pixi.js/events": "/node_modules/pixi.js/dist/pixi.mjs",
  three: "/node_modules/three/build/three.module.js",
  tinybench: "/node_modules/tinybench/dist/index.js",
};

/** An isolated page has a clock of 5 µs, and not of 100. */
const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Serves the project's modules, and for each build's folder a page that resolves their imports. */
const serve: RequestListener = async ({ url = "/" }, response) => {
  const { pathname } = new URL(url, "http://localhost");
  const imports = { ...PACKAGES, ...Object.fromEntries(entryPoints()) };
  const page = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`;
  const isModule = /\.m?js$/.test(pathname);
  const body = isModule ? await readFile(join(ROOT, pathname)).catch(() => undefined) : page;
  const type = isModule ? "text/javascript" : "text/html";
  response.writeHead(body ? 200 : 404, { "Content-Type": type, ...ISOLATION }).end(body);
};

export async function openChromium(): Promise<Host> {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--js-flags=--expose-gc"],
  });
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    name: "Chromium",
    version: browser.version(),
    async start(build) {
      const page = await browser.newPage();
      await page.goto(new URL(join(relative(ROOT, build), "index.html"), origin).href);
      const script = new URL("build/bench/harness/runner.js", page.url()).href;
      return {
        ask: (request) =>
          page.evaluate(async ({ script, request }) => (await import(script)).answer(request), {
            script,
            request,
          }),
        end: () => page.close(),
      };
    },
    async close() {
      await browser.close();
      server.close().closeAllConnections();
    },
  };
}
