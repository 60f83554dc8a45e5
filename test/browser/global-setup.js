// Starts one Chromium, and the demo's own Vite server with and without isolation headers.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { createServer } from "vite";
import { findChromium } from "../../bench/harness/find-browser.ts";

const ARGS = [
  // Software WebGL gives the same pixels with and without a GPU.
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  // And a software adapter for WebGPU.
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  // Only WebGL needs that slow emulated GPU.
  "--disable-gpu-compositing",
  "--disable-accelerated-2d-canvas",
  "--disable-quic",
];

export default async function setUp(project) {
  const executablePath = findChromium();
  const browser = await chromium.launchServer({ executablePath, args: ARGS, host: "127.0.0.1" });
  project.provide("browser", browser.wsEndpoint());

  // A cache of their own makes every run start alike, and leaves a running demo alone.
  const cache = mkdtempSync(join(tmpdir(), "worldmatrix-vite-"));
  const servers = [];
  for (const [name, mode] of Object.entries({ isolated: "development", plain: "plain" })) {
    const server = await createServer({
      configFile: fileURLToPath(new URL("../../examples/vite.config.ts", import.meta.url)),
      mode,
      cacheDir: join(cache, name),
      logLevel: "error",
      // A file that changed during the run would reload pages and rename their modules. `watch: null`
      // would not do: merging with the config file drops it.
      server: { port: 0, watch: { ignored: () => true } },
    });
    servers.push(await server.listen());
    project.provide(name, server.resolvedUrls.local[0]);
  }

  return async () => {
    await Promise.all([browser, ...servers].map((each) => each.close()));
    rmSync(cache, { recursive: true, force: true });
  };
}
