// What each engine is asked for.

import { Scene } from "worldmatrix";
import { ARMIES, marchArmies, PINNED_ARMY_HASH } from "./army.js";
import { PINNED_GAME_HASH, PLAYED, playGames } from "./game.js";
import { PINNED_HASH, simulate, SIMULATED } from "./simulation.js";
import { PINNED_TROOP_HASH, playTroops, TROOPS } from "./troop.js";

export const PINNED_HASHES = `${PINNED_HASH} ${PINNED_GAME_HASH} ${PINNED_ARMY_HASH} ${PINNED_TROOP_HASH}`;

export function hashes() {
  const [armies, troops] = [ARMIES, TROOPS].map((all) => all.map((options) => new Scene(options)));
  return `${simulate()} ${playGames()} ${marchArmies(armies)} ${playTroops(troops)}`;
}

/** The same hashes through `Scene.create`, and the thread counts that its scenes ended with. */
export async function hashesWith(extra) {
  const threads = new Set();
  const hashOf = async (play, kinds) => {
    const create = (options) => Scene.create({ capacity: 5000, ...options, ...extra });
    const scenes = await Promise.all(kinds.map(create));
    const hash = play(scenes);
    for (const scene of scenes) {
      threads.add(scene.threads);
      scene.dispose();
    }
    return hash;
  };
  const all = [
    await hashOf(simulate, SIMULATED),
    await hashOf(playGames, PLAYED),
    await hashOf(marchArmies, ARMIES),
    await hashOf(playTroops, TROOPS),
  ];
  return { hashes: all.join(" "), threads: [...threads].join() };
}
