import { expect, test } from "vitest";
import { PINNED_GAME_HASH, playGames } from "./engines/game.js";
import { PINNED_HASH, simulate } from "./engines/simulation.js";

test("the seeded simulation gives the pinned hash", () => {
  expect(simulate()).toBe(PINNED_HASH);
});

test("the seeded games give the second pinned hash", () => {
  expect(playGames()).toBe(PINNED_GAME_HASH);
});
