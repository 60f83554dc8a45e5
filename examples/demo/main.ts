// Joins the parts of the demo, and runs its frames.

import { find } from "../shared/dom.js";
import { Camera } from "./camera.js";
import { ENGINES, type Engine, type EngineName } from "./engines.js";
import { Graph } from "./graph.js";
import { listenForInput } from "./input.js";
import { showMarks } from "./marks.js";
import { bindPanel, readSettings, showDrawn, showEngine } from "./panel.js";
import { Renderer } from "./renderer.js";
import type { Marks } from "./simulation.js";

/** A tab that was hidden carries on from where it was. */
const MAX_STEP_SECONDS = 0.1;

const canvas = find("#sprites", HTMLCanvasElement);
const renderer = new Renderer(canvas);
const settings = readSettings(renderer.isSoftware);
const graph = new Graph();
export const camera = new Camera(canvas, settings.policy);
/** What was last drawn. Only a worker's frames have a tick. */
export let shown: { engine: EngineName; count: number; tick?: number; marks: Marks } | null = null;

/** It is `null` while the galaxy is between two engines. */
let running: { engine: Engine; name: EngineName; count: number } | null = null;
let switching = Promise.resolve();
let previousTime: number | undefined;

async function applySettings(): Promise<void> {
  const { engine: name, count } = settings;
  const old = running;
  if (old?.name === name && old.count === count) return;
  running = null;
  const state = await old?.engine.close();
  const engine = await ENGINES[name](state?.count === count ? state : { count });
  running = { engine, name, count };
  showEngine(name, engine.transport);
}

function requestSwitch(): void {
  switching = switching.then(applySettings);
}

function onFrame(time: number): void {
  const intervalMs = time - (previousTime ?? time);
  const seconds = settings.paused ? 0 : Math.min(intervalMs / 1000, MAX_STEP_SECONDS);
  previousTime = time;
  camera.followCanvas();

  const frame = running?.engine.frame(seconds, camera.node.getWorldBounds());
  if (running && frame) {
    const { packed, marks } = frame;
    const start = performance.now();
    renderer.draw(packed, camera);
    graph.add({ ...frame, drawMs: performance.now() - start, intervalMs });
    showMarks(marks, camera);
    showDrawn(packed.count);
    shown = { engine: running.name, count: running.count, tick: packed.tick, marks };
  }
  requestAnimationFrame(onFrame);
}

find("#software", HTMLElement).hidden = !renderer.isSoftware;
bindPanel(settings, camera, requestSwitch);
listenForInput(canvas, camera, () => running?.engine);
requestSwitch();
requestAnimationFrame(onFrame);
