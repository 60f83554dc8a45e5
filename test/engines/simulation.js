// One seeded game, whose world matrices must hash the same on every JavaScript engine.

import { Dirty, Scene } from "worldmatrix";
import { seeded } from "../support/random.js";

/** A change to the kernel's rounding may change this, in a new version only. */
export const PINNED_HASH = "e8225f3c";

const FRAMES = 1000;
const [SAVE_AT, ROLL_BACK_AT] = [400, 500];

/** Everything that happens in a frame follows from its number. */
function play(scene, frame) {
  const random = seeded(frame);
  const between = (min, max) => min + (max - min) * random();
  const any = () => {
    const index = Math.floor(between(0, scene.slotCount));
    return scene.isAlive(index) ? scene.node(index) : scene.root;
  };

  const depth = scene.space === "3d" ? { z: between(-9, 9), rotationX: between(0, 360) } : {};
  const content = { width: between(1, 9), anchorX: random(), scaleX: between(0.8, 1.2) };
  scene.spawn(4, { parent: any(), x: between(-99, 99), y: between(-99, 99), ...content, ...depth });
  any().set({ skewX: between(-20, 20), skewY: between(-20, 20) });
  any().rotationSkewY += between(-5, 5);
  const [doomed, moved] = [any(), any()];
  if (moved !== scene.root) moved.setParent(scene.root, { keepWorld: true });
  if (doomed !== scene.root) doomed.destroy();

  // One frame in three turns everything, so that both passes run.
  const turning = frame % 3 === 0 ? scene.slotCount : 2;
  const start = scene.slotCount - turning;
  for (let index = start; index < scene.slotCount; index++)
    scene.views.angle[index] += between(-400, 400);
  scene.markDirty(start, turning, Dirty.Rotation);
  scene.update();
}

/** FNV-1a over the bits of each float, with the sign of zero dropped. */
function hashWorld(hash, scene) {
  const { world } = scene.views;
  const bits = new Int32Array(world.buffer, world.byteOffset, world.length);
  const end = scene.slotCount * (scene.space === "3d" ? 16 : 6);
  for (let i = 0; i < end; i++) {
    if (!Number.isFinite(world[i])) throw new Error(`world[${i}] is ${world[i]}`);
    hash = Math.imul(hash ^ (world[i] === 0 ? 0 : bits[i]), 16777619);
  }
  return hash;
}

export const SIMULATED = [{}, { space: "3d", convention: "cocos2d-x" }];

export function simulate(scenes = SIMULATED.map((options) => new Scene(options))) {
  let hash = 2166136261;
  for (const scene of scenes) {
    let saved;
    for (let frame = 1; frame <= FRAMES; frame++) {
      play(scene, frame);
      if (frame === SAVE_AT) saved = scene.snapshot();
      if (frame === ROLL_BACK_AT) {
        const before = hashWorld(0, scene);
        scene.restore(saved);
        for (let again = SAVE_AT + 1; again <= frame; again++) play(scene, again);
        if (hashWorld(0, scene) !== before) throw new Error("The rollback gave other matrices.");
      }
      hash = hashWorld(hash, scene);
    }
  }
  return (hash >>> 0).toString(16).padStart(8, "0");
}
