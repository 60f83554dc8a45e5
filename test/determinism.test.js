import { expect, test } from "vitest";
import { PINNED_HASH, simulate } from "./engines/simulation.js";

test("the seeded simulation gives the pinned hash", () => {
  expect(simulate()).toBe(PINNED_HASH);
});
