// The crowd in typed arrays.

import { placeOf, type Settings, timeOf } from "./game.js";

export function byHand({ character, count }: Settings): () => Float32Array {
  const size = character.nodes.length;
  const parents = Int32Array.from(character.nodes, (node) => node.parent);
  const joints = Int32Array.from(character.joints);
  // Tracks with equal key times share one array, and so one search.
  const tracks = character.tracks.map(({ node, property, times, values }) => ({
    at: 10 * node + { position: 0, quaternion: 3, scale: 7 }[property],
    turns: property === "quaternion",
    times: character.tracks.find((other) => other.times.join() === times.join())?.times ?? times,
    values,
  }));
  // One character at a time, so that its pose and world matrices stay in the cache.
  const pose = Float32Array.from(character.nodes.flatMap((node) => node.pose));
  const world = new Float32Array(16 * (size + 1));
  world[0] = world[5] = world[10] = 1;
  const palettes = new Float32Array(12 * joints.length * count);

  function sample(time: number) {
    let last;
    let low = 0;
    let high = 0;
    let share = 0;
    for (const { at, turns, times, values: v } of tracks) {
      if (times !== last) {
        last = times;
        low = 0;
        high = times.length - 1;
        if (time <= times[0]) high = 0;
        else if (time >= times[high]) low = high;
        while (high - low > 1) {
          const middle = (low + high) >> 1;
          if (times[middle] <= time) low = middle;
          else high = middle;
        }
        share = high === low ? 0 : (time - times[low]) / (times[high] - times[low]);
      }
      if (!turns) {
        for (let c = 0; c < 3; c++)
          pose[at + c] = v[3 * low + c] + share * (v[3 * high + c] - v[3 * low + c]);
        continue;
      }
      const a = 4 * low;
      const b = 4 * high;
      const dot = v[a] * v[b] + v[a + 1] * v[b + 1] + v[a + 2] * v[b + 2] + v[a + 3] * v[b + 3];
      let p = 1 - share;
      let q = share;
      if (Math.abs(dot) < 0.9995) {
        const arc = Math.acos(Math.abs(dot));
        p = Math.sin(p * arc);
        q = Math.sin(q * arc);
      }
      if (dot < 0) q = -q;
      for (let c = 0; c < 4; c++) pose[at + c] = p * v[a + c] + q * v[b + c];
    }
  }
  function propagate() {
    for (let k = 0; k < size; k++) {
      const o = 10 * k;
      const x = pose[o + 3];
      const y = pose[o + 4];
      const z = pose[o + 5];
      const w = pose[o + 6];
      const two = 2 / (x * x + y * y + z * z + w * w);
      const sx = pose[o + 7];
      const sy = pose[o + 8];
      const sz = pose[o + 9];
      const tx = pose[o];
      const ty = pose[o + 1];
      const tz = pose[o + 2];
      const m0 = (1 - two * (y * y + z * z)) * sx;
      const m1 = two * (x * y + w * z) * sx;
      const m2 = two * (x * z - w * y) * sx;
      const m4 = two * (x * y - w * z) * sy;
      const m5 = (1 - two * (x * x + z * z)) * sy;
      const m6 = two * (y * z + w * x) * sy;
      const m8 = two * (x * z + w * y) * sz;
      const m9 = two * (y * z - w * x) * sz;
      const m10 = (1 - two * (x * x + y * y)) * sz;
      for (
        let row = 0, from = 16 * (parents[k] + 1), to = 16 * (k + 1);
        row < 3;
        row++, from++, to++
      ) {
        const a = world[from];
        const b = world[from + 4];
        const c = world[from + 8];
        world[to] = a * m0 + b * m1 + c * m2;
        world[to + 4] = a * m4 + b * m5 + c * m6;
        world[to + 8] = a * m8 + b * m9 + c * m10;
        world[to + 12] = a * tx + b * ty + c * tz + world[from + 12];
      }
    }
  }
  function writePalette(out: number) {
    const binds = character.inverseBindMatrices;
    for (let j = 0; j < joints.length; j++, out += 8) {
      const a = 16 * (joints[j] + 1);
      const a0 = world[a];
      const a1 = world[a + 1];
      const a2 = world[a + 2];
      const a4 = world[a + 4];
      const a5 = world[a + 5];
      const a6 = world[a + 6];
      const a8 = world[a + 8];
      const a9 = world[a + 9];
      const a10 = world[a + 10];
      const a12 = world[a + 12];
      const a13 = world[a + 13];
      const a14 = world[a + 14];
      for (let b = 16 * j; b < 16 * j + 16; b += 4, out++) {
        const x = binds[b];
        const y = binds[b + 1];
        const z = binds[b + 2];
        const w = binds[b + 3];
        palettes[out] = a0 * x + a4 * y + a8 * z + a12 * w;
        palettes[out + 4] = a1 * x + a5 * y + a9 * z + a13 * w;
        palettes[out + 8] = a2 * x + a6 * y + a10 * z + a14 * w;
      }
    }
  }
  let frame = 0;
  return () => {
    frame++;
    for (let i = 0; i < count; i++) {
      ({ x: world[12], z: world[14] } = placeOf(i));
      sample(Math.fround(timeOf(i, frame, character.duration)) % character.duration);
      propagate();
      writePalette(12 * joints.length * i);
    }
    return palettes;
  };
}
