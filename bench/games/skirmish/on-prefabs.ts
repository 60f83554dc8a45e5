// The skirmish as instances of prefabs. The game keeps the clocks, and poses only what is in view.

import type { Packed } from "worldmatrix";
import * as game from "./game.js";

/** Covers each kind in every pose. */
const CULL_RADIUS = 36;

export function onPrefabs({ count, shown }: game.Settings): () => Packed {
  const { FRAMES_A_CLIP, FRAMES_A_FADE, STEP, PART_COUNTS } = game;
  const capacity = PART_COUNTS.reduce((sum, parts) => sum + count * (parts + 1), 0);
  const { scene, parent, cull, scatter, move, pack } = game.createField(capacity, shown);
  const [kindOf, headStart] = ["kind", "start"].map(
    (name) => scene.column(name, Uint8Array).values,
  );
  const kinds = PART_COUNTS.map((parts, kind) => {
    const { prefab, clips } = game.createKind(parts, CULL_RADIUS);
    const tops = scatter(scene.instantiate(prefab, count, { parent, columns: { kind } }));
    tops.forEach((top, i) => (headStart[top] = i % (2 * FRAMES_A_CLIP)));
    return { tops, clips };
  });
  // Four for each kind: who plays either clip in full, and who is fading either in.
  const batches = kinds.flatMap(({ clips }) =>
    [...clips, ...clips].map((clip) => ({
      clip,
      size: 0,
      tops: new Uint32Array(count),
      times: new Float32Array(count),
      weights: new Float32Array(count),
    })),
  );
  const inViewOptions = { out: new Uint32Array(kinds.length * count) };

  function add(number: number, top: number, frames: number) {
    const batch = batches[number];
    batch.tops[batch.size] = top;
    batch.times[batch.size] = frames * STEP;
    batch.weights[batch.size++] = frames / FRAMES_A_FADE;
  }
  let frame = 0;
  return () => {
    frame++;
    for (const { tops } of kinds) move(tops, frame);
    const seen = scene.inView(cull, inViewOptions);
    for (let i = 0; i < seen.length; i++) {
      const top = seen[i];
      const clock = (frame + headStart[top]) % (2 * FRAMES_A_CLIP);
      const clip = +(clock >= FRAMES_A_CLIP);
      const frames = clock - clip * FRAMES_A_CLIP;
      const isFading = frames < FRAMES_A_FADE;
      if (isFading) add(4 * kindOf[top] + 1 - clip, top, frames + FRAMES_A_CLIP);
      add(4 * kindOf[top] + clip + (isFading ? 2 : 0), top, frames);
    }
    batches.forEach((batch, number) => {
      const { clip, size, tops, times, weights } = batch;
      const weight = number & 2 ? weights.subarray(0, size) : 1;
      clip.apply(scene, tops.subarray(0, size), times.subarray(0, size), { weight });
      batch.size = 0;
    });
    return pack();
  };
}
