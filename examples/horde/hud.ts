// The score, and the frame budget by stage.

import { find, write } from "../shared/dom.js";
import { gemsToLevelUp, isOver, LAST_TICK, TICKS_A_SECOND } from "./game.js";
import { KEPT, past } from "./history.js";
import { MAX_HEARTS, scene, state } from "./world.js";

/** A game that is waiting goes on at the first move. */
export type Mode = "waiting" | "playing" | "paused" | "rewinding";

const touchOnly = matchMedia("(pointer: coarse)");
const withKey = (label: string, key: string) => (touchOnly.matches ? label : `${label} (${key})`);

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
    `${nodes} nodes, ${drawn} sprites drawn, ${Math.round((1000 * frames) / (lapStart - shownAt))} frames a second.`,
  );
  spent.clear();
  [frames, shownAt] = [0, lapStart];
}

function message(mode: Mode): string {
  if (mode === "rewinding") return "";
  if (isOver() && state.hearts > 0) return `You survived, and slew ${state.kills}!`;
  if (isOver()) return "Overrun! Rewind, and try another way.";
  if (mode !== "waiting") return mode === "paused" ? "Paused" : "";
  const move = touchOnly.matches ? "Drag anywhere" : "Press WASD or an arrow, or drag,";
  if (state.ticks > 0) return `${move} to go on.`;
  return `${move} to start.\nYour gun aims and fires by itself.\nCollect gems, and last a minute.`;
}

export function showHud(sprites: number, mode: Mode): void {
  write("#hearts", "♥".repeat(state.hearts).padEnd(MAX_HEARTS, "♡"));
  write("#clock", String(Math.ceil((LAST_TICK - state.ticks) / TICKS_A_SECOND)));
  write("#score", `Level ${state.level} · ${state.kills} slain`);
  write("#message", message(mode));
  write("#size-text", state.size.toLocaleString("en"));
  write("#pause", withKey(mode === "paused" ? "Resume" : "Pause", "P"));
  write("#rewind", withKey("Rewind", "R"));
  fill("#gems", state.gems / gemsToLevelUp());
  fill("#rewind", past.length / KEPT);
  find("#again", HTMLElement).hidden = !isOver();
  find(".stage", HTMLElement).classList.toggle("rewinding", mode === "rewinding");
  showBudget(sprites);
}
