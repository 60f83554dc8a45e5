// The loop: ticks at a fixed rate, then one blended, culled frame.

import { Application, CanvasSource, Container, Rectangle, Texture, TilingSprite } from "pixi.js";
import { SceneSprites } from "worldmatrix/pixi";
import { find } from "../shared/dom.js";
import { ACTORS, FLOOR, LANDSCAPE, paintAtlas } from "./art.js";
import * as game from "./game.js";
import { load, past, record, rewind, save } from "./history.js";
import { lap, type Mode, showHud } from "./hud.js";
import { holdsRewind, movement, take } from "./input.js";
import { frame, glow, hero, heroes, scene, state } from "./world.js";

const STEP = 1000 / game.TICKS_A_SECOND;
/** How many snapshots a tap goes back: about a second of play. */
const REWINDS_A_TAP = 8;
/** The slider goes from the least size to so many times that. */
const [LEAST_SIZE, SIZE_RANGE] = [250, 80];

function cutFrames(resource: HTMLCanvasElement): Texture[] {
  const source = new CanvasSource({ resource, autoGenerateMipmaps: true });
  const cell = resource.height;
  return Array.from(
    { length: resource.width / cell },
    (_, i) => new Texture({ source, frame: new Rectangle(cell * i, 0, cell, cell) }),
  );
}

const app = new Application();
await app.init({
  canvas: find("canvas", HTMLCanvasElement),
  resolution: Math.min(2, devicePixelRatio),
  background: "#161b2e",
  autoStart: false,
});
const textures = [paintAtlas(ACTORS, 64), paintAtlas(LANDSCAPE, 128)].flatMap(cutFrames);
const sprites = new SceneSprites({ scene, textures, frame, additive: glow });
const tile = Texture.from(paintAtlas(FLOOR, 64));
const floor = new TilingSprite({ texture: tile, tileScale: { x: 2, y: 2 } });
const camera = app.stage.addChild(new Container({ children: [floor, sprites] }));

const slider = find("#size", HTMLInputElement);
const chosenSize = () => Number((LEAST_SIZE * SIZE_RANGE ** slider.valueAsNumber).toPrecision(2));
const empty = save();
let mode: Mode = "waiting";
let [lag, rewindsOwed] = [0, 0];

function restart(): void {
  load(empty);
  state.seed = Date.now() >>> 0;
  past.length = rewindsOwed = 0;
  game.muster(chosenSize());
  mode = "waiting";
}
slider.addEventListener("input", () => (state.ticks === 0 ? restart() : game.muster(chosenSize())));
addEventListener("blur", () => mode === "playing" && (mode = "paused"));

function stepBack(): void {
  rewind();
  rewindsOwed = Math.max(0, rewindsOwed - 1);
  // The horde's size is part of the past.
  if (state.size !== chosenSize())
    slider.valueAsNumber = Math.log(state.size / LEAST_SIZE) / Math.log(SIZE_RANGE);
}

function simulate(elapsed: number): void {
  const move = movement();
  if (take("restart") || (take("enter") && game.isOver())) restart();
  if (take("pause")) mode = mode === "paused" ? "playing" : "paused";
  if (take("rewind")) rewindsOwed += REWINDS_A_TAP;
  if (holdsRewind() || rewindsOwed > 0) mode = "rewinding";
  else if (mode === "rewinding" || game.isOver()) mode = "waiting";
  else if (mode === "waiting" && (move.x !== 0 || move.y !== 0)) mode = "playing";

  // A slow machine gets a slow game, and not ever more ticks to catch up on.
  lag += Math.min(elapsed, 3 * STEP);
  if (mode === "rewinding") {
    for (; lag >= 2 * STEP; lag -= 2 * STEP) stepBack();
    return lap("history");
  }
  for (; lag >= STEP; lag -= STEP) {
    if (mode !== "playing" || game.isOver()) continue;
    record();
    lap("history");
    game.tick(move, lap);
  }
}

/** Centres the camera on the hero as displayed, and returns what it sees. */
function follow(shake: number): Rectangle {
  const { clientWidth, clientHeight } = app.canvas;
  if (clientWidth !== app.screen.width || clientHeight !== app.screen.height)
    app.renderer.resize(clientWidth, clientHeight);
  // A small screen shows less, so that things stay large enough to see.
  const diagonal = Math.min(1300, 400 + 0.7 * Math.hypot(clientWidth, clientHeight));
  const zoom = Math.hypot(clientWidth, clientHeight) / diagonal / game.reachFor(state.size);
  const [width, height] = [clientWidth / zoom, clientHeight / zoom];
  const centre = hero.getWorldPosition();
  const [x, y] = [centre.x - width / 2 + shake, centre.y - height / 2];
  camera.scale = zoom;
  camera.pivot.set(x, y);
  Object.assign(floor, { x, y, width, height, tilePosition: { x: -x, y: -y } });
  return new Rectangle(x, y, width, height);
}

function draw(elapsed: number): void {
  const isPlaying = mode === "playing" && !game.isOver();
  const fraction = isPlaying ? Math.min(1, lag / STEP) : 1;
  scene.setTickFraction(fraction);
  // The ticks have stopped, and the hero has yet to fall.
  if (state.hearts <= 0) heroes.advance(elapsed / 1000);
  const seconds = (state.ticks + fraction) / game.TICKS_A_SECOND;
  const pain = Math.max(0, 1 - (state.ticks - state.hurtAt) / game.TICKS_A_SECOND);
  const cull = follow(8 * pain ** 3 * Math.sin(70 * seconds));
  hero.tint = pain > 0 && state.ticks % 6 < 3 ? 0xff4060 : 0xffffff;
  sprites.draw({ cull });
  lap("pack");
  app.render();
  lap("render");
}

let last = performance.now();
function onFrame(now: number): void {
  lap("idle");
  const elapsed = Math.max(0, now - last);
  last = now;
  simulate(elapsed);
  draw(elapsed);
  showHud(sprites.count, mode);
  requestAnimationFrame(onFrame);
}
restart();
requestAnimationFrame(onFrame);
