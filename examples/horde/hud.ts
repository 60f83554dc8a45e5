// The score, and the frame budget by stage.

import { find, write } from "../shared/dom.js";
import {
  gemsToLevelUp,
  isOver,
  LAST_TICK,
  MAX_HEARTS,
  scene,
  state,
  TICKS_A_SECOND,
} from "./game.js";
import { KEPT, past } from "./history.js";

const FRAME_MS = 1000 / 60;

const spent = new Map<string, number>();
let [lapStart, frames, shownAt] = [0, 0, 0];

/** Charges the time since the last call to a stage. */
export function lap(stage: string): void {
  const now = performance.now();
  spent.set(stage, (spent.get(stage) ?? 0) + now - lapStart);
  lapStart = now;
}

const fill = (selector: string, share: number) =>
  find(selector, HTMLElement).style.setProperty("--share", `${100 * share}%`);

/** Means over half a second, as ticks and snapshots fall in only some frames. */
function showBudget(sprites: number): void {
  frames++;
  if (lapStart < shownAt + 500) return;
  let total = 0;
  for (const { id } of document.querySelectorAll("#budget td")) {
    const ms = (spent.get(id) ?? 0) / frames;
    write(`#${id}`, `${ms.toFixed(2)} ms`);
    fill(`#${id}`, ms / FRAME_MS);
    total += ms;
  }
  write("#total", `${total.toFixed(1)} of ${FRAME_MS.toFixed(1)} ms`);
  const [nodes, drawn] = [scene.nodeCount, sprites].map((n) => n.toLocaleString("en"));
  write(
    "#counts",
    `${nodes} nodes, ${drawn} drawn, ${Math.round((1000 * frames) / (lapStart - shownAt))} frames a second.`,
  );
  spent.clear();
  [frames, shownAt] = [0, lapStart];
}

function message(isWaiting: boolean): string {
  if (isOver() && state.hearts > 0) return `You survived, and slew ${state.kills}!`;
  if (isOver()) return "Overrun! Hold R to rewind, and try another way.";
  if (!isWaiting) return "";
  return state.ticks > 1
    ? "Move to go on."
    : "Survive for a minute.\nGems make you stronger.\nMove to start.";
}

export function showHud(sprites: number, isWaiting: boolean, isRewinding: boolean): void {
  write("#hearts", "♥".repeat(state.hearts).padEnd(MAX_HEARTS, "♡"));
  write("#clock", String(Math.ceil((LAST_TICK - state.ticks) / TICKS_A_SECOND)));
  write("#score", `Level ${state.level} · ${state.kills} slain`);
  write("#message", isRewinding ? "" : message(isWaiting));
  fill("#gems", state.gems / gemsToLevelUp());
  fill("#rewind", past.length / KEPT);
  find("#again", HTMLElement).hidden = !isOver();
  find(".stage", HTMLElement).classList.toggle("rewinding", isRewinding);
  showBudget(sprites);
}
