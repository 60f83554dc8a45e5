// Serves dist/ as it is, with no bundler, beside a page that runs one module script.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const PAGE = `<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<script type="module" src="/main.js"></script>`;

/** The headers that give a page shared memory. */
export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Returns the page's address. The server lasts until the end of the test. */
export async function servePage(script, headers = {}) {
  const built = (name) => readFileSync(new URL(`../../dist/${name}`, import.meta.url));
  const files = {
    "/": PAGE,
    "/main.js": script,
    "/dist/index.js": built("index.js"),
    "/dist/worker.js": built("worker.js"),
  };
  const server = createServer(({ url }, response) => {
    const type = url === "/" ? "text/html" : "text/javascript";
    response.writeHead(url in files ? 200 : 404, { "Content-Type": type, ...headers });
    response.end(files[url]);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}
