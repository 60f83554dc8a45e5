// The loop: ticks at a fixed rate, then one blended, culled frame.

import { Application, CanvasSource, Container, Rectangle, Texture, TilingSprite } from "pixi.js";
import { SceneSprites } from "worldmatrix/pixi";
import { find, write } from "../shared/dom.js";
import { CELL, FRAME, paintAtlas } from "./art.js";
import * as game from "./game.js";
import { load, past, record, rewind, save } from "./history.js";
import { lap, showHud } from "./hud.js";
import { isRewinding, movement } from "./input.js";
import { WALK } from "./rigs.js";

const { scene, frame, hero, state } = game;
const STEP = 1000 / game.TICKS_A_SECOND;
const STILL = { x: 0, y: 0 };
const seenRoom = new Uint32Array(scene.capacity);
const phases = new Float32Array(scene.capacity);

const app = new Application();
await app.init({
  canvas: find("canvas", HTMLCanvasElement),
  resolution: Math.min(2, devicePixelRatio),
  background: "#161b2e",
  autoStart: false,
});
const source = new CanvasSource({ resource: paintAtlas(), autoGenerateMipmaps: true });
const textures = Object.values(FRAME).map(
  (i) => new Texture({ source, frame: new Rectangle(CELL * i, 0, CELL, CELL) }),
);
// Without mipmaps, which would leave seams between the tiles.
const tile = new Texture({
  source: new CanvasSource({ resource: paintAtlas() }),
  frame: textures[FRAME.floor].frame,
});
const floor = new TilingSprite({ texture: tile, tileScale: { x: 2, y: 2 } });
const solids = new SceneSprites({ scene, textures, frame });
const lights = new SceneSprites({ scene, textures, frame });
lights.blendMode = "add";
const camera = app.stage.addChild(new Container({ children: [floor, solids, lights] }));

const slider = find("#size", HTMLInputElement);
const hordeSize = () => Number((250 * 80 ** slider.valueAsNumber).toPrecision(2));
const empty = save();
let isWaiting = true;
let lag = 0;

function restart(): void {
  load(empty);
  state.seed = Date.now() >>> 0;
  past.length = 0;
  game.tick(STILL, hordeSize());
  isWaiting = true;
}
slider.addEventListener("input", () => state.ticks <= 1 && restart());
// Hands the arrow keys back to the game.
slider.addEventListener("pointerup", () => slider.blur());
find("#again", HTMLElement).addEventListener("click", restart);
addEventListener("keydown", ({ code }) => code === "Enter" && game.isOver() && restart());

function simulate(elapsed: number): void {
  const move = movement();
  if (move.x !== 0 || move.y !== 0) isWaiting = false;
  // A slow machine gets a slow game, and not ever more ticks to catch up on.
  lag += Math.min(elapsed, 3 * STEP);
  if (isRewinding()) {
    for (; lag >= 2 * STEP; lag -= 2 * STEP) rewind();
    isWaiting = true;
    return lap("history");
  }
  for (; lag >= STEP; lag -= STEP) {
    if (isWaiting || game.isOver()) continue;
    record();
    lap("history");
    game.tick(move, hordeSize(), lap);
  }
}

/** Centres the camera on the hero as displayed, and returns what it sees. */
function follow(shake: number): Rectangle {
  const { clientWidth, clientHeight } = app.canvas;
  if (clientWidth !== app.screen.width || clientHeight !== app.screen.height)
    app.renderer.resize(clientWidth, clientHeight);
  // A small screen shows less, so that things stay large enough to see.
  const diagonal = Math.min(1300, 400 + 0.7 * Math.hypot(clientWidth, clientHeight));
  const zoom = Math.hypot(clientWidth, clientHeight) / diagonal / game.reachFor(hordeSize());
  const [width, height] = [clientWidth / zoom, clientHeight / zoom];
  const centre = hero.getWorldPosition();
  const [x, y] = [centre.x - width / 2 + shake, centre.y - height / 2];
  camera.scale = zoom;
  camera.pivot.set(x, y);
  Object.assign(floor, { x, y, width, height, tilePosition: { x: -x, y: -y } });
  return new Rectangle(x, y, width, height);
}

function draw(): void {
  const isPlaying = !isWaiting && !game.isOver();
  const fraction = isPlaying ? Math.min(1, lag / STEP) : 1;
  scene.setTickFraction(fraction);
  const seconds = (state.ticks + fraction) / game.TICKS_A_SECOND;
  const pain = Math.max(0, 1 - (state.ticks - state.hurtAt) / game.TICKS_A_SECOND);
  const cull = follow(8 * pain ** 3 * Math.sin(70 * seconds));
  hero.tint = pain > 0 && state.ticks % 6 < 3 ? 0xff4060 : 0xffffff;

  // Only what is in view is animated, each monster at a phase of its own.
  const seen = scene.inView(cull, { under: game.horde, out: seenRoom });
  for (let k = 0; k < seen.length; k++) phases[k] = seconds + 0.037 * seen[k];
  WALK.apply(scene, seen, phases.subarray(0, seen.length));
  const { x, y } = movement();
  WALK.apply(scene, [hero.index], isPlaying && (x !== 0 || y !== 0) ? 1.5 * seconds : 0.125);
  lap("animate");
  solids.draw({ cull, under: game.solids });
  lights.draw({ cull, under: game.lights });
  lap("pack");
  app.render();
  lap("render");
}

let last = performance.now();
function onFrame(now: number): void {
  lap("idle");
  simulate(Math.max(0, now - last));
  last = now;
  draw();
  write("#size-text", hordeSize().toLocaleString("en"));
  showHud(solids.count + lights.count, isWaiting, isRewinding());
  requestAnimationFrame(onFrame);
}
restart();
requestAnimationFrame(onFrame);
