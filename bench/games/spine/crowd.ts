// A crowd of one skeleton, each at its own time, taken to quads with their colours and frames.

import * as spine from "@esotericsoftware/spine-core";
import { Rig, Scene } from "worldmatrix";
import { fromSpine } from "worldmatrix/spine";
import type { Task } from "../../row.js";

export interface Crowd {
  data: spine.SkeletonData;
  skin?: string;
  count: number;
}

const STEP = 1 / 60;
const startOf = (i: number): number => (i * 0.618034) % 1;
const placeOf = (i: number) => ({ x: 100 * (i % 50), y: 100 * Math.floor(i / 50) });

/** The evidence of both is two opposite corners of each quad, after one frame. */
export function withLibrary({ data, skin, count }: Crowd): Task<number[]> {
  const scene = new Scene();
  const columns = [scene.column("frame", Uint16Array)];
  const { prefab, clips, events } = fromSpine(data, { skin, yDown: false });
  const rig = new Rig(scene, { name: "walker", prefab, clips, events });
  const units = rig.spawn(count);
  units.forEach((unit, i) => scene.node(unit).set(placeOf(i)));
  rig.play(units, "walk", { time: Array.from(units, (_, i) => startOf(i)) });
  const options = { colors: true, columns, reuse: true };
  const run = () => {
    rig.advance(STEP);
    return scene.pack(options);
  };
  const { count: quads, matrices } = run();
  const evidence = Array.from({ length: quads }, (_, i) => {
    const [a, b, c, d, x, y] = matrices.subarray(6 * i, 6 * i + 6);
    return [x, y, x + a + c, y + b + d];
  });
  return { run, evidence: evidence.flat() };
}

/** It applies the animation directly, which is quicker than an AnimationState. */
export function withSpine({ data, skin, count }: Crowd): Task<number[]> {
  const walk = data.findAnimation("walk") as spine.Animation;
  const times = Float64Array.from({ length: count }, (_, i) => startOf(i));
  const skeletons = Array.from(times, (_, i) => {
    const skeleton = Object.assign(new spine.Skeleton(data), placeOf(i));
    if (skin) skeleton.setSkinByName(skin);
    return skeleton;
  });
  const corners = new Float32Array(8 * count * data.slots.length);
  const colors = new Uint8Array(corners.length / 2);
  const frames = new Float32Array(corners.length / 8);
  const run = () => {
    let quads = 0;
    for (let i = 0; i < count; i++) {
      const skeleton = skeletons[i];
      const time = (times[i] += STEP);
      walk.apply(skeleton, time, time, true, [], 1, spine.MixBlend.setup, spine.MixDirection.mixIn);
      skeleton.updateWorldTransform(spine.Physics.none);
      for (const slot of skeleton.drawOrder) {
        const { attachment, color } = slot;
        if (!(attachment instanceof spine.RegionAttachment)) continue;
        attachment.computeWorldVertices(slot, corners, 8 * quads, 2);
        colors[4 * quads] = 255 * color.r * attachment.color.r;
        colors[4 * quads + 1] = 255 * color.g * attachment.color.g;
        colors[4 * quads + 2] = 255 * color.b * attachment.color.b;
        colors[4 * quads + 3] = 255 * color.a * attachment.color.a;
        frames[quads++] = attachment.uvs[0];
      }
    }
    return quads;
  };
  const evidence = Array.from({ length: run() }, (_, i) =>
    [0, 1, 4, 5].map((at) => corners[8 * i + at]),
  );
  return { run, evidence: evidence.flat() };
}
