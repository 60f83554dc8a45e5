// An animated crowd, by worldmatrix or by stock three.js. instanced-crowd.ts is the part to copy.

import * as THREE from "three";
import { find, write } from "../shared/dom.js";
import { type Cast, castOf, readGlb, release } from "./cast.js";
import { buildCharacter } from "./character.js";
import { type Crowd, Herd } from "./herd.js";
import { InstancedCrowd } from "./instanced-crowd.js";
import { camera, canvas, renderer, ring, stage, sun } from "./set.js";
import { StockCrowd } from "./stock-crowd.js";

const KEPT_FRAMES = 60;

const input = (id: string) => find(`#${id}`, HTMLInputElement);
const [count, fade, file] = ["count", "fade", "file"].map(input);
const [from, to] = ["#from", "#to"].map((id) => find(id, HTMLSelectElement));
count.value = new URLSearchParams(location.search).get("count") ?? count.value;

let cast: Cast;
export let herd: Herd;
let instanced: InstancedCrowd | undefined;
/** Made on demand, as thousands of clones take seconds. */
let stock: StockCrowd | undefined;
let selected = -1;
const samples = { instanced: [] as number[], stock: [] as number[], gaps: [] as number[] };

/** Times compare only while both crowds do the same work. */
function forgetTimes(): void {
  for (const each of Object.values(samples)) each.length = 0;
}

function select(index: number): void {
  selected = index;
  write("#selection", index < 0 ? "No one is selected" : `Character ${index} is selected`);
}

/** Changes nothing if it throws. */
function gather(next: Cast): void {
  const nextHerd = new Herd(count.valueAsNumber, next.lift);
  const crowd = new InstancedCrowd(next, nextHerd);
  instanced?.dispose();
  stock?.dispose();
  [cast, herd, instanced, stock] = [next, nextHerd, crowd, undefined];
  if (selected >= herd.count) select(-1);
  forgetTimes();
}

function recast(name: string, next: Cast): void {
  const old: Cast | undefined = cast;
  gather(next);
  if (old) [old.object, old.sword].forEach(release);
  const names = next.animations.map((clip, i) => clip.name || `Clip ${i + 1}`);
  for (const menu of [from, to]) menu.replaceChildren(...names.map((each) => new Option(each)));
  from.selectedIndex = Math.max(
    0,
    names.findIndex((each) => /walk/i.test(each)),
  );
  to.selectedIndex = (from.selectedIndex + 1) % names.length;
  const { skipped } = next.model;
  const notes = [
    names.length === 0 && "It has no animations, so it keeps its pose.",
    skipped.length > 0 && `${skipped.length} left out, such as ${skipped[0]}.`,
  ];
  write("#model-name", name);
  write("#message", notes.filter(Boolean).join(" "));
}

const report = (start: string, error: unknown) =>
  write("#message", `${start} ${error instanceof Error ? error.message : error}`);

async function open(given?: File): Promise<void> {
  if (!given) return;
  try {
    recast(given.name, castOf(await readGlb(given)));
  } catch (error) {
    report(`${given.name} cannot be used.`, error);
    find("#message", HTMLElement).scrollIntoView({ block: "nearest" });
  }
}

recast("built in", castOf(buildCharacter()));

count.addEventListener("change", () => {
  try {
    gather(cast);
  } catch (error) {
    count.valueAsNumber = herd.count;
    report("That is too many of this model.", error);
  }
});
for (const control of [fade, from, to, ...["cull", "props", "shadows"].map(input)])
  control.addEventListener("input", forgetTimes);
file.addEventListener("change", () => open(file.files?.[0]).then(() => (file.value = "")));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer?.files[0]);
});

const pressed = new THREE.Vector2();
canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => pressed.set(offsetX, offsetY));
canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  // The end of a drag is not a click.
  if (Math.hypot(offsetX - pressed.x, offsetY - pressed.y) > 5) return;
  const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), camera);
  select(instanced?.pick(raycaster.ray) ?? -1);
});

/** Adds a sample, if there is one, and returns the median of the latest. */
function median(kept: number[], sample?: number): number | undefined {
  if (sample !== undefined && kept.push(sample) > KEPT_FRAMES) kept.shift();
  return [...kept].sort((a, b) => a - b).at(kept.length >> 1);
}

const still = matchMedia("(prefers-reduced-motion: reduce)");
const view = new THREE.Matrix4();
let [last, seconds, walked, drawnBefore] = [performance.now(), 0, 0, 0];

renderer.setAnimationLoop(() => {
  const now = performance.now();
  const gap = now - last;
  const step = still.matches ? 0 : Math.min(gap / 1000, 0.1);
  const share = fade.valueAsNumber / 100;
  [last, seconds, walked] = [now, seconds + step, walked + 1.4 * step * (1 - share)];
  herd.move(seconds, walked);
  ring.visible = selected >= 0;
  if (ring.visible) ring.position.fromArray(herd.positions, 3 * selected).setY(0.03);
  sun.castShadow = input("shadows").checked;
  camera.updateMatrixWorld();
  view.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);

  const engine = input("use-stock").checked ? "stock" : "instanced";
  const crowd = (engine === "stock" ? (stock ??= new StockCrowd(cast, herd)) : instanced) as Crowd;
  const shot = {
    ...{ from: from.selectedIndex, to: to.selectedIndex, fade: share },
    ...{ hasProps: input("props").checked, view: input("cull").checked ? view : undefined },
  };
  stage.add(crowd.object);
  const start = performance.now();
  const drawn = crowd.pose(shot);
  renderer.render(stage, camera);
  const spent = performance.now() - start;
  stage.remove(crowd.object);

  if (Math.abs(drawn - drawnBefore) > 0.1 * drawnBefore + 3) {
    drawnBefore = drawn;
    forgetTimes();
  }
  for (const name of ["stock", "instanced"] as const) {
    const time = median(samples[name], name === engine ? spent : undefined);
    write(`#${name}-time`, time === undefined ? "not run" : `${time.toFixed(1)} ms`);
  }
  write("#rate", `${Math.round(1000 / (median(samples.gaps, gap) ?? gap))} fps`);
  write("#drawn", `${drawn} in ${renderer.info.render.calls} calls`);
  write("#count-label", count.value);
  write("#fade-label", `${fade.value}%`);
});
