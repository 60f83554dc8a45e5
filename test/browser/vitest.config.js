import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("../..", import.meta.url)),
    include: ["test/browser/*.test.js"],
    globalSetup: "test/browser/global-setup.js",
    // Software WebGL takes every core that it can get, so parallel pages only slow each other.
    fileParallelism: false,
    // Generous, as only a failing test waits for them.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
