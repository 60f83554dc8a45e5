// 5,000 knights, all in view, that blend a walk with a run and attack with their arms. A frame is the
// CPU's work up to the upload.

import type { Knight } from "./knight.js";

export const COUNT = 5000;
export const STEP = 1 / 60;
export const ATTACK_WEIGHT = 0.8;

export const placeOf = (i: number) => ({ x: (i % 71) * 3, z: Math.floor(i / 71) * 3 });
/** The run's share of the blend, and the share of its cycle at which each clip starts. */
export const hasteOf = (i: number) => 0.05 + ((i * 0.37) % 0.9);
export const phaseOf = (i: number) => (i * 0.618) % 1;

export interface Game {
  run(): void;
  /** The world position of that knight's right hand. */
  handOf(i: number): number[];
}

/** In Node, the variable KNIGHT may name KayKit's Knight.glb, to take the place of the made-up one. */
export async function loadKnight(): Promise<Knight> {
  const path = globalThis.process?.env.KNIGHT;
  if (!path) return (await import("./knight.js")).createKnight();
  const { readFileSync } = await import("node:fs");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  // Node cannot decode images.
  const loader = new GLTFLoader().register(() => ({
    name: "none",
    loadTexture: async () => null as never,
  }));
  const gltf = await loader.parseAsync(Uint8Array.from(readFileSync(path)).buffer, "");
  const names = ["Walking_A", "Running_A", "1H_Melee_Attack_Chop"];
  return {
    object: gltf.scene,
    animations: names.flatMap((name) => gltf.animations.filter((clip) => clip.name === name)),
  };
}
