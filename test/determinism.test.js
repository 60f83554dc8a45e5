import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { PINNED_GAME_HASH, playGames } from "./engines/game.js";
import { PINNED_HASH, simulate } from "./engines/simulation.js";
import { PINNED_TROOP_HASH, playTroops, TROOPS } from "./engines/troop.js";

test("the seeded simulation gives the pinned hash", () => {
  expect(simulate()).toBe(PINNED_HASH);
});

test("the seeded games give the second pinned hash", () => {
  expect(playGames()).toBe(PINNED_GAME_HASH);
});

test("the seeded games on rigs give their pinned hash", () => {
  expect(playTroops(TROOPS.map((options) => new Scene(options)))).toBe(PINNED_TROOP_HASH);
});
