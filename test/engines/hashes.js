// What each engine is asked for.

import { PINNED_GAME_HASH, playGames } from "./game.js";
import { PINNED_HASH, simulate } from "./simulation.js";

export const PINNED_HASHES = `${PINNED_HASH} ${PINNED_GAME_HASH}`;

export const hashes = () => `${simulate()} ${playGames()}`;
