// The rules, which need no browser.

import { Dirty, type Node, type NodeProps, type Point, SpatialIndex } from "worldmatrix";
import { FRAME } from "./art.js";
import { BLADE, BREEDS, GEM, HEART, SHOT, SPARK } from "./rigs.js";
import { actors, hero, heroes, loot, monsters, orbit, scenery, shots, sparks } from "./world.js";
import { aim, frame, gait, hp, life, pace, radius, vx, vy } from "./world.js";
import { LANDSCAPE_SIZE, MAX_HEARTS, random, scene, state } from "./world.js";

export const TICKS_A_SECOND = 30;
export const LAST_TICK = 60 * TICKS_A_SECOND;
const HERO_PACE = 6;
/** How near to the hero a monster's edge is when it attacks, and at most when its claw lands. */
const [ATTACK_RANGE, HIT_RANGE] = [26, 30];
const RADIANS = Math.PI / 180;
const REUSE = { reuse: true };

const { x, y, angle, scaleX, scaleY, alpha, tint } = scene.views;
const nearby = new SpatialIndex(scene);

export const isOver = () => state.hearts <= 0 || state.ticks >= LAST_TICK;
export const gemsToLevelUp = () => 2 + state.level * (state.level + 1);
/** How much farther than usual the player sees, and shoots, in a horde of this size. */
export const reachFor = (size: number) => Math.max(1, size / 1000) ** 0.25;

// Asking the scene, and keeping no lists, leaves nothing to mend after a rollback. The monsters have
// room of their own, since other lists are asked for while theirs is in use.
const [monsterRoom, room] = [new Uint32Array(scene.capacity), new Uint32Array(scene.capacity)];
const childrenOf = (layer: Node) => scene.childrenOf(layer, room);

/** The monsters that are not playing their deaths. */
export function living(): Uint32Array {
  const all = monsters.nodes(monsterRoom);
  let count = 0;
  for (const i of all) if (hp[i] > 0) all[count++] = i;
  return all.subarray(0, count);
}

/** Makes one node at another's place, flying at `degrees` for `ticks`. */
function launch(props: NodeProps, from: number, degrees: number, speed: number, ticks: number) {
  const [i] = scene.spawn(1, { ...props, x: x[from], y: y[from], angle: degrees });
  vx[i] = speed * Math.cos(degrees * RADIANS);
  vy[i] = speed * Math.sin(degrees * RADIANS);
  life[i] = ticks;
  return i;
}

function shoot(count: number, middle: number, apart: number, reach: number): void {
  for (let k = 0; k < count; k++) {
    const degrees = middle + apart * (k - (count - 1) / 2);
    hp[launch({ ...SHOT, parent: shots }, hero.index, degrees, 18, 20 * reach)] = 2;
  }
}

/**
 * Surrounds the hero with scenery and a horde of that size. Newcomers start out of sight, nearer and
 * fiercer as time passes.
 */
export function muster(size: number): void {
  state.size = size;
  wrapScenery();
  const progress = state.ticks / LAST_TICK;
  const near = reachFor(size) * (state.ticks === 0 ? 240 : 680);
  const far = reachFor(size) * (2200 - 1400 * progress);
  const { x: heroX, y: heroY } = hero;
  // Stragglers are replaced, so there is no running away.
  const isSpare = (i: number, k: number) =>
    k >= size || (x[i] - heroX) ** 2 + (y[i] - heroY) ** 2 > (far + 50) ** 2;
  const present = living();
  const spare = present.filter(isSpare);
  scene.despawn(spare);
  const newcomers = monsters.spawn(size - present.length + spare.length, { parent: actors });
  for (const i of newcomers) {
    const roll = random();
    const { grunt, runner, brute } = BREEDS;
    const breed =
      roll < 0.005 + 0.08 * progress ? brute : roll < 0.03 + 0.4 * progress ? runner : grunt;
    const distance = near + (far - near) * random();
    const bearing = 2 * Math.PI * random();
    x[i] = heroX + distance * Math.cos(bearing);
    y[i] = heroY + distance * Math.sin(bearing);
    scaleX[i] = scaleY[i] = breed.size;
    radius.values[i] = 11 * breed.size;
    tint[i] = breed.tint;
    hp[i] = breed.hp + Math.floor(4 * progress);
    pace[i] = breed.pace * (0.85 + 0.3 * random());
    gait.values[i] = pace[i] / 2 / breed.size;
  }
  monsters.play(newcomers, "walk", { speed: gait, time: Float32Array.from(newcomers, random) });
}

/** Scenery that the hero has left behind comes round in front. */
function wrapScenery(): void {
  const { x: heroX, y: heroY } = hero;
  for (const i of scenery) {
    const [across, down] = [(heroX - x[i]) / LANDSCAPE_SIZE, (heroY - y[i]) / LANDSCAPE_SIZE];
    if (Math.abs(across) <= 0.5 && Math.abs(down) <= 0.5) continue;
    x[i] += LANDSCAPE_SIZE * Math.round(across);
    y[i] += LANDSCAPE_SIZE * Math.round(down);
    scene.markDirty(i, 1, Dirty.Position);
  }
}

/** Each monster makes for the hero, and shoves away from those that it touches. */
function chase(horde: Uint32Array): void {
  const { count, nodes, hits } = nearby.overlaps(horde, radius, REUSE);
  for (let k = 0; k < count; k++) {
    const i = nodes[k];
    const dx = x[i] - x[hits[k]];
    const dy = y[i] - y[hits[k]];
    const shove = 2 / scaleY[i] / (Math.sqrt(dx * dx + dy * dy) + 1);
    x[i] += dx * shove;
    y[i] += dy * shove;
  }
  const { x: heroX, y: heroY } = hero;
  for (const i of horde) {
    const dx = heroX - x[i];
    const dy = heroY - y[i];
    const step = pace[i] / (Math.sqrt(dx * dx + dy * dy) + 1);
    x[i] += dx * step;
    y[i] += dy * step;
    scaleX[i] = dx < 0 ? -scaleY[i] : scaleY[i];
  }
  scene.markEach(horde, Dirty.Position | Dirty.Scale);
}

/** Moves a layer's nodes, fades them out, and destroys those whose time is up. */
function fly(layer: Node): void {
  const flying = childrenOf(layer);
  for (const i of flying) {
    x[i] += vx[i];
    y[i] += vy[i];
    alpha[i] = Math.min(1, --life[i] / 6);
  }
  scene.markEach(flying, Dirty.Position);
  scene.despawn(flying.filter((i) => life[i] <= 0));
}

function fight(horde: Uint32Array, reach: number): void {
  const target = nearby.nearest(hero, 380 * reach);
  if (target >= 0)
    aim.values[hero.index] = Math.atan2(y[target] - hero.y, x[target] - hero.x) / RADIANS;
  if (target >= 0 && state.ticks % 6 === 0)
    shoot(Math.round(state.level * reach ** 2), aim.values[hero.index], 8 / reach, reach);

  const { count, nodes, hits } = nearby.overlaps(childrenOf(shots), 5, REUSE);
  for (let k = 0; k < count; k++) {
    const [shot, monster] = [nodes[k], hits[k]];
    if (hp[shot] <= 0 || hp[monster] <= 0) continue;
    hp[monster]--;
    if (--hp[shot] === 0) life[shot] = 0;
  }
  for (const monster of nearby.overlaps(childrenOf(orbit), 16, REUSE).hits) hp[monster]--;

  // One that is attacking already carries on. The damage comes when the clip passes its event.
  monsters.play(monsters.ended("attack", room), "walk", { speed: gait, fade: 0.1 });
  monsters.play(nearby.within(hero, ATTACK_RANGE, room), "attack", { loop: false, fade: 0.05 });
  const lands = (i: number) =>
    Math.hypot(x[i] - hero.x, y[i] - hero.y) < radius.values[i] + HIT_RANGE;
  if (state.ticks > state.hurtAt + TICKS_A_SECOND && monsters.fired("hit", room).some(lands)) {
    state.hearts--;
    state.hurtAt = state.ticks;
    // A blow buys some room.
    for (const monster of nearby.within(hero, 70, room)) hp[monster] = 0;
  }

  const dead = horde.filter((i) => hp[i] <= 0);
  for (const i of dead) {
    const spark = { ...SPARK, parent: sparks, tint: tint[i] };
    for (let k = 0; k < 4; k++) launch(spark, i, 360 * random(), 3 + 4 * random(), 8);
    const roll = random() * reach ** 2;
    if (roll < 0.5) launch({ ...(roll < 0.002 ? HEART : GEM), parent: loot }, i, 0, 0, 300);
  }
  state.kills += dead.length;
  monsters.play(dead, "die", { loop: false, fade: 0.05 });
  if (state.hearts <= 0) heroes.play([hero.index], "die", { loop: false });
}

/** Loot near the hero flies to it. Each level adds a shot, and every other one a blade. */
function collect(reach: number): void {
  for (const i of childrenOf(loot)) {
    const [dx, dy] = [hero.x - x[i], hero.y - y[i]];
    const distance = Math.hypot(dx, dy);
    if (distance < 20) {
      life[i] = 0;
      if (frame.values[i] === FRAME.gem) state.gems++;
      else state.hearts = Math.min(MAX_HEARTS, state.hearts + 1);
    } else if (distance < 80 || vx[i] !== 0) {
      [vx[i], vy[i]] = [(13 * dx) / distance, (13 * dy) / distance];
    }
  }
  if (state.gems < gemsToLevelUp()) return;
  state.gems -= gemsToLevelUp();
  state.level++;
  shoot(60, 0, 6, reach);
  orbit.destroyAllChildren();
  const blades = scene.spawn(state.level >> 1, { ...BLADE, parent: orbit });
  blades.forEach((i, k) => {
    angle[i] = (360 * k) / blades.length;
    x[i] = 90 * Math.cos(angle[i] * RADIANS);
    y[i] = 90 * Math.sin(angle[i] * RADIANS);
  });
}

/** One step. `move` is no longer than 1. `lap` is told of each stage as it ends. */
export function tick(move: Point, lap: (stage: string) => void = () => {}): void {
  const reach = reachFor(state.size);
  scene.beginTick();
  hero.setPosition(hero.x + HERO_PACE * move.x, hero.y + HERO_PACE * move.y);
  if (move.x === 0 && move.y === 0) heroes.stop([hero.index], { fade: 0.1 });
  else heroes.play([hero.index], "walk", { speed: 1.5, fade: 0.1 });
  heroes.advance(1 / TICKS_A_SECOND);
  monsters.advance(1 / TICKS_A_SECOND);
  scene.despawn(monsters.ended("die", room));
  lap("animate");
  orbit.setPosition(hero.x, hero.y);
  orbit.angle += 6;
  for (const layer of [shots, sparks, loot]) fly(layer);
  collect(reach);
  lap("spawn");
  const horde = living();
  nearby.build(horde, radius);
  chase(horde);
  lap("chase");
  fight(horde, reach);
  lap("fight");
  state.ticks++;
  muster(state.size);
  lap("spawn");
}
