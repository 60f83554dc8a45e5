import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { docs } from "./site/docs.js";
import { layout } from "./site/layout.js";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** A page gets `SharedArrayBuffer` only with these. `npm run demo -- --mode plain` leaves them out. */
const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export default defineConfig(({ mode }) => ({
  root: here("."),
  appType: "mpa",
  plugins: [layout, docs],
  resolve: {
    alias: {
      "worldmatrix/three/webgpu": here("../dist/three-webgpu.js"),
      "worldmatrix/three": here("../dist/three.js"),
      "worldmatrix/pixi": here("../dist/pixi.js"),
      "worldmatrix/worker": here("../dist/worker.js"),
      worldmatrix: here("../dist/index.js"),
    },
  },
  // A dependency that Vite discovers late makes it reload the open pages.
  optimizeDeps: { noDiscovery: true, include: ["three", "three/webgpu", "three/tsl", "pixi.js"] },
  server: { host: "127.0.0.1", headers: mode === "plain" ? {} : ISOLATION },
}));
