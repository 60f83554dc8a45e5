// A seeded game of prefabs, ticks, clips, aiming, proximity and sorted, culled packs. All that it computes
// must hash the same on every JavaScript engine, in 2D and in both 3D modes.

import { Clip, Prefab, Scene, Skin, SpatialIndex } from "worldmatrix";
import { seeded } from "../support/random.js";

/** A change to the kernel's rounding, or to the order of pairs, may change this, in a new version only. */
export const PINNED_GAME_HASH = "4a28e2ba";

const TICKS = 60;
const [SAVE_AT, ROLL_BACK_AT] = [20, 30];
const [BODY, LEG, GUN] = [1, 2, 3];
const VIEW = { x: -150, y: -100, width: 300, height: 200 };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** FNV-1a over the bits of each number, with the sign of zero dropped. */
function mix(hash, values) {
  if (values.length === 0) throw new Error("A step of the game gave nothing to hash.");
  const bits = new DataView(new ArrayBuffer(8));
  for (const value of values) {
    if (!Number.isFinite(value)) throw new Error(`The game gave ${value}.`);
    bits.setFloat64(0, value + 0);
    hash = Math.imul(hash ^ bits.getInt32(0), 16777619);
    hash = Math.imul(hash ^ bits.getInt32(4), 16777619);
    hash ^= hash >>> 15;
  }
  return hash;
}

function createClip(usesQuaternions) {
  const times = [0, 0.3, 1];
  const turn = usesQuaternions
    ? { property: "quaternion", values: [0, 0, 0, 1, 0.6, 0, 0, 0.8, 0, 0.8, 0, -0.6] }
    : { property: "angle", values: [-35, 35, -35] };
  return new Clip([
    { node: LEG, times, ...turn },
    {
      node: BODY,
      times,
      property: "y",
      interpolation: "cubic",
      values: [0, 0, 9, 1, 3, -2, 4, 0, 0],
    },
    { node: BODY, times, property: "alpha", values: [1, 0.4, 1] },
    { node: LEG, times, column: "frame", values: [1, 2, 3] },
  ]);
}

function createGame(scene) {
  const is3d = scene.space === "3d";
  const frame = scene.column("frame", Uint8Array);
  const size = scene.column("size", Float32Array);
  const layer = scene.createNode({ childOrder: "y-ascending", angle: 10, tint: 0xf0e0d0 });
  const enemy = new Prefab([
    { interpolated: true, cullRadius: 40 },
    { width: 22, height: 20, skewX: 5 },
    { parent: BODY, y: 8, width: 5, height: 10 },
    { parent: BODY, x: 3, width: 16, height: 5, tint: 0x80ff40 },
    { parent: BODY, y: -18, width: 22, height: 3, inheritRotation: false, inheritScale: false },
  ]);
  const clip = createClip(scene.rotationMode === "quaternion");
  const skin = new Skin({ joints: [LEG, GUN], inverseBindMatrices: [...IDENTITY, ...IDENTITY] });
  const nearby = new SpatialIndex(scene);
  const topsOf = () => layer.children.map(({ index }) => index);

  /** Everything that happens in a tick follows from its number. Returns a hash of what it found. */
  function tick(number) {
    const random = seeded(number);
    const between = (min, max) => min + (max - min) * random();
    scene.beginTick();
    scene.instantiate(enemy, number === 1 ? 150 : 4, { parent: layer });
    scene.despawn(topsOf().filter(() => random() < 0.02));
    const tops = topsOf();
    const each = (min, max) => tops.map(() => between(min, max));
    scene.setEach(tops, {
      x: each(-300, 300),
      y: each(-300, 300),
      angle: each(-400, 400),
      scaleX: each(0.5, 1.5).map((scale) => (random() < 0.2 ? -scale : scale)),
      tint: each(0, 0xffffff).map(Math.floor),
      ...(is3d && { z: each(-30, 30), rotationX: each(-60, 60) }),
    });
    for (const top of tops) size.values[top] = random() < 0.05 ? 90 : between(2, 12);

    nearby.build(tops, size);
    const { nodes, hits } = nearby.overlaps(tops, 6);
    const point = { x: between(-99, 99), y: between(-99, 99), z: 0 };
    const hit = nearby.raycast(point, { x: between(-1, 1), y: between(-1, 1), z: 0.01 });
    const single = [nearby.nearest(point), hit?.index ?? -1, hit?.distance ?? -1];
    return [nodes, hits, nearby.within(point, 120), nearby.nearestEach(tops), single].reduce(
      mix,
      0,
    );
  }

  function draw(time, fraction) {
    scene.setTickFraction(fraction);
    const seen = scene.inView(VIEW, { under: layer });
    clip.apply(
      scene,
      seen,
      Array.from(seen, (top) => time + top / 7),
      { weight: 0.75 },
    );
    scene.lookAtEach(scene.members(seen, GUN), { x: time, y: 20, z: is3d ? 50 : 0 });
    const { indices, matrices, colors, columns } = scene.pack({
      cull: VIEW,
      colors: true,
      columns: [frame],
    });
    const hash = [seen, indices, matrices, colors, columns[0]].reduce(mix, 0);
    const poses = is3d ? skin.palettes(scene, seen) : scene.getWorldPositions(seen);
    return mix(hash, poses);
  }

  return (number) => [tick(number), draw(number / 30, 0.25), draw(number / 29, 0.7)];
}

export const PLAYED = [{}, { space: "3d" }, { space: "3d", rotationMode: "quaternion" }];

export function playGames(scenes = PLAYED.map((options) => new Scene(options))) {
  let hash = 2166136261;
  for (const scene of scenes) {
    const step = createGame(scene);
    let saved;
    for (let number = 1; number <= TICKS; number++) {
      const outcome = step(number);
      if (number === SAVE_AT) saved = scene.snapshot();
      if (number === ROLL_BACK_AT) {
        scene.restore(saved);
        for (let again = SAVE_AT + 1; again < number; again++) step(again);
        if (`${step(number)}` !== `${outcome}`) throw new Error("The rollback gave another game.");
      }
      hash = mix(hash, outcome);
    }
  }
  return (hash >>> 0).toString(16).padStart(8, "0");
}
