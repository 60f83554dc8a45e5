// The ways in which a rig that plays "walk" can mix "run" in, for as long as a benchmark lasts.

import type { Rig, RigOptions, RotationMode, Scene, Space } from "worldmatrix";

/** Seconds. No run gets to the end of the second half. */
const LONG_FADE = 1e5;

type AnyScene = Scene<Space, RotationMode>;
type Start = (scene: AnyScene, rig: Rig, nodes: Uint32Array, time: Float64Array) => void;

const shareOf = (i: number) => 0.05 + ((i * 0.37) % 0.9);

const onLayer: Start = (_, rig, nodes, time) => {
  const weight = Float32Array.from(nodes, shareOf);
  rig.play(nodes, "run", { layer: "over", time, weight });
};

export const MIXES = {
  "a fade": (_, rig, nodes, time) => {
    rig.play(nodes, "run", { fade: LONG_FADE, time });
    rig.advance(LONG_FADE / 2);
  },
  "a blend": (scene, rig, nodes, time) => {
    scene.setEach(nodes, { columns: { pace: Float32Array.from(nodes, shareOf) } });
    rig.play(nodes, "move", { time });
  },
  "a layer": onLayer,
  "an additive layer": onLayer,
} satisfies Record<string, Start>;

export type Mix = keyof typeof MIXES;

/** What the Rig needs for that. */
export function mixingOptions(scene: AnyScene, mix?: Mix): Partial<RigOptions> {
  if (!mix || mix === "a fade") return {};
  if (mix !== "a blend") return { layers: { over: { additive: mix === "an additive layer" } } };
  return {
    blends: { move: { by: scene.column("pace", Float32Array), clips: { walk: 0, run: 1 } } },
  };
}
