import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/engines/*.test.js"], testTimeout: 180_000 },
});
