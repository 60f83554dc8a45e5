// The side panel's controls, and the settings that they and the page's address give.

import type { ResolutionPolicy } from "worldmatrix";
import { find, write } from "../shared/dom.js";
import type { Camera } from "./camera.js";
import { type Engine, ENGINE_NAMES, type EngineName, LEAST_SHARED } from "./engines.js";

export interface Settings {
  count: number;
  engine: EngineName;
  policy: ResolutionPolicy;
  paused: boolean;
}

const COUNTS = [100, 1e3, 3e3, 1e4, 3e4, 1e5, 25e4, 5e5, 1e6];
const DEFAULT_COUNT = 1e5;
const SOFTWARE_COUNT = 3e3;
export const ENGINE_LABELS = {
  baseline: "JavaScript",
  worldmatrix: "worldmatrix",
  threads: "threads",
  worker: "worker",
};
const ENGINE_NOTES = {
  baseline: "Tuned pure JavaScript: typed arrays, polynomial trigonometry and one loop.",
  worldmatrix: "The WebAssembly SIMD kernel, on the main thread.",
  threads: "The kernel, with its large passes shared among the cores.",
  worker: "The main thread only draws.",
};
const TRANSPORT_NOTES = {
  shared: "Transport: shared buffers.",
  transfer: "Transport: transferred buffers, for want of isolation headers.",
};
const POLICIES = ["fixed-height", "fixed-width", "show-all", "no-border", "exact-fit"] as const;

const input = (selector: string) => find(selector, HTMLInputElement);
const button = (selector: string) => find(selector, HTMLButtonElement);
const grouped = (number: number) => number.toLocaleString("en");

/** From `?count=…&engine=…&policy=…`. What is missing or makes no sense gets its default. */
export function readSettings(isSoftware: boolean): Settings {
  const query = new URLSearchParams(location.search);
  const count = Math.floor(Number(query.get("count")));
  const defaultCount = isSoftware ? SOFTWARE_COUNT : DEFAULT_COUNT;
  const oneOf = <T>(name: string, choices: readonly T[]) =>
    choices.find((choice) => choice === query.get(name));
  return {
    count: count >= 1 ? Math.min(count, Math.max(...COUNTS)) : defaultCount,
    engine: oneOf("engine", ENGINE_NAMES) ?? "worldmatrix",
    policy: oneOf("policy", POLICIES) ?? POLICIES[0],
    paused: matchMedia("(prefers-reduced-motion: reduce)").matches,
  };
}

/** The controls write to `settings`, and call `onChange` for a new count or engine. */
export function bindPanel(
  settings: Settings,
  camera: Camera,
  onChange: () => void,
  onReset: () => void,
): void {
  const slider = input("#count");
  slider.max = String(COUNTS.length - 1);
  slider.valueAsNumber = COUNTS.findIndex((count) => count >= settings.count);
  write("#count-label", grouped(settings.count));
  slider.oninput = () => write("#count-label", grouped(COUNTS[slider.valueAsNumber]));
  slider.onchange = () => {
    settings.count = COUNTS[slider.valueAsNumber];
    onChange();
  };

  input(`[name=engine][value=${settings.engine}]`).checked = true;
  find("#engines", HTMLElement).onchange = () => {
    write("#failure", "");
    settings.engine = input("[name=engine]:checked").value as EngineName;
    onChange();
  };

  const paused = input("#paused");
  paused.checked = settings.paused;
  paused.onchange = () => (settings.paused = paused.checked);
  button("#zoom-in").onclick = () => camera.zoom(2);
  button("#zoom-out").onclick = () => camera.zoom(1 / 2);
  button("#reset").onclick = onReset;
}

function whyAlone(threads: number | undefined, count: number): string {
  if (threads !== 1) return "";
  if (!crossOriginIsolated) return ", for want of isolation headers";
  return count < LEAST_SHARED ? `, as nothing is shared below ${grouped(LEAST_SHARED)} nodes` : "";
}

export function showEngine(name: EngineName, { transport, threads }: Engine, count: number): void {
  const notes = [ENGINE_NOTES[name]];
  if (transport) notes.push(TRANSPORT_NOTES[transport]);
  if (name === "threads") notes.push(`Threads: ${threads}${whyAlone(threads, count)}.`);
  write("#engine-note", notes.join(" "));
}

export function showFailure(reason: string, fallback: EngineName): void {
  input(`[name=engine][value=${fallback}]`).checked = true;
  write(
    "#failure",
    `The worker failed (${reason}). The main thread carries on from where the worker began.`,
  );
}

export function showDrawn(count: number): void {
  write("#drawn", `${grouped(count)} drawn`);
}
