// A battle, drawn by worldmatrix or by stock three.js. battle.ts and instanced-crowd.ts are the parts to copy.

import * as THREE from "three";
import { find, write } from "../shared/dom.js";
import { Battle } from "./battle.js";
import { type Cast, castOf, omissionsOf, release, type Roles } from "./cast.js";
import { buildCharacter } from "./character.js";
import { readGlb } from "./glb.js";
import { InstancedCrowd } from "./instanced-crowd.js";
import { camera, createPainter, frame, ring } from "./set.js";
import { StockCrowd } from "./stock-crowd.js";
import { forgetTimes, showTimes } from "./times.js";

const input = (id: string) => find(`#${id}`, HTMLInputElement);
const [count, speed, file] = ["count", "speed", "file"].map(input);
const menus = [...document.querySelectorAll("select")];
const asked = new URLSearchParams(location.search).get("count") ?? "";
if (/^\d+$/.test(asked)) count.value = asked;

let painter = await createPainter(false);
export let battle: Battle;
let instanced: InstancedCrowd;
/** Made on demand, as thousands of clones take seconds. */
let stock: StockCrowd | undefined;
let selected: number | undefined;

function select(node?: number): void {
  selected = node;
  const number = node === undefined ? -1 : battle.numberOf(node);
  const team = number % 2 ? "Blue" : "Red";
  write("#selection", number < 0 ? "No one is selected" : `${team} fighter ${number} is selected`);
}

/** Shows that battle with the present painter. */
function show(next: Battle): void {
  const crowd = new InstancedCrowd(next, painter.Model);
  instanced?.dispose();
  stock?.dispose();
  if (battle && battle !== next) {
    battle.scene.dispose();
    if (battle.cast !== next.cast) [battle.cast.object, battle.cast.sword].forEach(release);
    select();
  }
  [battle, instanced, stock] = [next, crowd, undefined];
}

function recast(name: string, cast: Cast): void {
  show(new Battle(cast, cast.roles, count.valueAsNumber));
  const names = cast.model.clips.map((clip) => clip.name);
  for (const menu of menus) {
    menu.replaceChildren(...["none", ...names].map((each) => new Option(each)));
    menu.selectedIndex = cast.roles[menu.id as keyof Roles] + 1;
  }
  find("#clips", HTMLElement).hidden = names.length === 0;
  find("#model-name", HTMLElement).title = name;
  write("#model-name", name);
  const note = names.length === 0 ? "It has no animations, so it keeps its pose. " : "";
  write("#model-notes", note + omissionsOf(cast.model));
}

/** A failure stays on show until the next change. */
async function attempt(failure: string, change: () => unknown): Promise<void> {
  try {
    await change();
    write("#message", "");
  } catch (error) {
    count.valueAsNumber = battle.fighters.length;
    write("#message", `${failure} ${error instanceof Error ? error.message : error}`);
    find("#message", HTMLElement).scrollIntoView({ block: "nearest" });
  }
  forgetTimes();
}

async function open(given?: File): Promise<void> {
  if (given)
    await attempt(`${given.name} cannot be used.`, async () =>
      recast(given.name, castOf(await readGlb(given))),
    );
}

function regroup(): void {
  const roles = Object.fromEntries(menus.map((menu) => [menu.id, menu.selectedIndex - 1])) as Roles;
  show(new Battle(battle.cast, roles, count.valueAsNumber));
}

async function repaint(): Promise<void> {
  const isWebGPU = input("use-webgpu").checked;
  const next = await createPainter(isWebGPU);
  if (isWebGPU !== input("use-webgpu").checked) return next.dispose();
  const old = painter;
  (painter = next).start();
  show(battle);
  old.dispose();
}

painter.start();
recast("built in", castOf(buildCharacter()));

const on = (controls: HTMLElement[], failure: string, change: () => unknown) =>
  controls.forEach((each) => each.addEventListener("change", () => attempt(failure, change)));
on([count, ...menus], "That battle cannot be set up.", regroup);
on(["use-webgl", "use-webgpu"].map(input), "That renderer did not start.", repaint);
on([speed, input("shadows")], "", () => undefined);
find("aside", HTMLElement).addEventListener("input", () => write("#message", ""));
file.addEventListener("change", () => open(file.files?.[0]).then(() => (file.value = "")));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer?.files[0]);
});

const pressed = new THREE.Vector2();
frame.addEventListener("pointerdown", ({ clientX, clientY }) => pressed.set(clientX, clientY));
frame.addEventListener("click", ({ clientX, clientY }) => {
  // The end of a drag is not a click.
  if (Math.hypot(clientX - pressed.x, clientY - pressed.y) > 5) return;
  const { left, top, width, height } = frame.getBoundingClientRect();
  const point = new THREE.Vector2(
    (2 * (clientX - left)) / width - 1,
    1 - (2 * (clientY - top)) / height,
  );
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(point, camera);
  instanced.pose(camera);
  select(instanced.pick(raycaster));
});

const still = matchMedia("(prefers-reduced-motion: reduce)");
const seenFrom = new THREE.Matrix4();
let last = performance.now();

requestAnimationFrame(function loop() {
  const start = performance.now();
  const gap = start - last;
  last = start;
  battle.step(still.matches ? 0 : Math.min(gap / 1000, 0.1), speed.valueAsNumber);
  const stepped = performance.now() - start;
  ring.visible = selected !== undefined;
  if (selected !== undefined)
    ring.position.copy(battle.scene.node(selected).getWorldPosition()).setY(0.03);
  camera.updateMatrixWorld();
  if (!seenFrom.equals(camera.matrixWorld)) forgetTimes();
  seenFrom.copy(camera.matrixWorld);

  const isStock = input("use-stock").checked;
  if (isStock) (stock ??= new StockCrowd(battle)).prepare();
  const crowd = (isStock && stock) || instanced;
  const posing = performance.now();
  crowd.pose(camera);
  const calls = painter.paint(crowd.object, input("shadows").checked);
  showTimes(isStock ? "stock" : "instanced", stepped + performance.now() - posing, gap);
  write("#drawn", `${calls} calls on ${painter.name}`);
  write("#count-label", count.value);
  write("#speed-label", `${battle.groundSpeed(speed.valueAsNumber).toFixed(1)} m/s`);
  requestAnimationFrame(loop);
});
