// Joins the parts of the demo, and runs its frames.

import { find } from "../shared/dom.js";
import { Camera } from "./camera.js";
import { openEngine, type Engine, type EngineName } from "./engines.js";
import { Graph } from "./graph.js";
import { listenForInput } from "./input.js";
import { showMarks } from "./marks.js";
import { Medians } from "./medians.js";
import {
  bindPanel,
  ENGINE_LABELS,
  readSettings,
  showDrawn,
  showEngine,
  showFailure,
} from "./panel.js";
import { Renderer } from "./renderer.js";
import type { Marks, State } from "./simulation.js";

/** A tab that was hidden carries on from where it was. */
const MAX_STEP_SECONDS = 0.1;

const canvas = find("#sprites", HTMLCanvasElement);
const renderer = new Renderer(canvas);
const settings = readSettings(renderer.isSoftware);
const medians = new Medians();
const graph = new Graph(() => medians.show());
export const camera = new Camera(canvas, settings.policy);
/** What was last drawn. Only a worker's frames have a tick. */
export let shown: { engine: EngineName; count: number; tick?: number; marks: Marks } | null = null;

/** It is `null` while the galaxy is between two engines. */
let running: { engine: Engine; name: EngineName; count: number } | null = null;
/** The galaxy that the next engine takes over. */
let state: State = { count: settings.count };
let startsOver = false;
let switching = Promise.resolve();
let previousTime: number | undefined;

async function applySettings(): Promise<void> {
  const { engine: name, count } = settings;
  const isNewGalaxy = startsOver || count !== state.count;
  const old = running;
  if (old?.name === name && !isNewGalaxy) return;
  startsOver = false;
  running = null;
  if (old) state = await old.engine.close();
  if (isNewGalaxy) {
    state = { count };
    medians.clear();
  }
  const engine = await openEngine(name, state, onWorkerFailure);
  if (engine === null) return;
  running = { engine, name, count };
  showEngine(name, engine, count);
  graph.markSwitch(isNewGalaxy ? `${count.toLocaleString("en")} nodes` : ENGINE_LABELS[name]);
}

function requestSwitch(): void {
  switching = switching.then(applySettings);
}

function onWorkerFailure(reason: string): void {
  if (settings.engine === "worker") settings.engine = "worldmatrix";
  showFailure(reason, settings.engine);
  requestSwitch();
}

function reset(): void {
  camera.reset();
  startsOver = true;
  requestSwitch();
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
    const drawMs = performance.now() - start;
    const inWorker = packed.tick !== undefined;
    // A slow worker's frame is drawn more than once, but was only made once.
    if (!inWorker || packed.tick !== shown?.tick) {
      medians.add(running.name, {
        ms: frame.transformMs,
        shareInView: packed.count / running.count,
        isIdle: running.name === "threads" && running.engine.threads === 1,
      });
    }
    graph.add({ ...frame, transformMs: inWorker ? 0 : frame.transformMs, drawMs, intervalMs });
    showMarks(marks, camera);
    showDrawn(packed.count);
    shown = { engine: running.name, count: running.count, tick: packed.tick, marks };
  }
  requestAnimationFrame(onFrame);
}

find("#software", HTMLElement).hidden = !renderer.isSoftware;
bindPanel(settings, camera, requestSwitch, reset);
listenForInput(canvas, camera, () => running?.engine);
requestSwitch();
requestAnimationFrame(onFrame);
