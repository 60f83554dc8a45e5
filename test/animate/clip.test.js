import { describe, expect, test } from "vitest";
import { Clip, Prefab, Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded, shuffled } from "../support/random.js";
import { KINDS } from "../support/reference.js";
import {
  crowdOf,
  inputsOf,
  lerp,
  QUATERNIONS,
  randomTrack,
  sampleTrack,
  slerp,
  turnBetween,
  unit,
} from "./reference.js";

const INTERPOLATIONS = ["linear", "step", "cubic"];
const ramp = (node, property, to = 10) => ({ node, property, times: [0, 1], values: [0, to] });
const aboutZ = (degrees) => [
  0,
  0,
  Math.sin((degrees * Math.PI) / 360),
  Math.cos((degrees * Math.PI) / 360),
];

/** The worst error of any track on any top: in radians for a quaternion. */
function worstError(scene, tracks, tops, expected) {
  let worst = 0;
  for (const track of tracks) {
    tops.forEach((top, i) => {
      const [actual, wanted] = [
        inputsOf(scene, top + track.node, track.property),
        expected(track, i),
      ];
      const errors =
        wanted.length === 4
          ? [turnBetween(actual, wanted), Math.abs(Math.hypot(...actual) - 1)]
          : wanted.map((value, k) => Math.abs(value - actual[k]));
      worst = Math.max(worst, ...errors);
    });
  }
  return worst;
}

function randomTracks(random, size, properties, mostKeys) {
  const pick = (count) => Math.floor(random() * count);
  const tracks = range(0, size).flatMap((node) =>
    properties
      .filter(() => random() < 0.7)
      .map((name) => randomTrack(random, node, name, INTERPOLATIONS[pick(3)], 1 + pick(mostKeys))),
  );
  return shuffled(tracks, random);
}

describe("sampling", () => {
  const PROPERTIES = ["position", "quaternion", "scale", "alpha", "width"];

  test.each(range(0, 8))("generated skeleton %i matches float64 at any time and weight", (seed) => {
    const random = seeded(seed);
    const size = 3 + 4 * seed;
    const { scene, tops } = crowdOf(QUATERNIONS, size, 40);
    const tracks = randomTracks(random, size, PROPERTIES, 12);
    const clip = new Clip(tracks);
    const { duration } = clip;
    expect(duration).toBe(Math.max(...tracks.map(({ times }) => times.at(-1))));

    const times = Array.from(tops, () => 40 * random() - 20);
    clip.apply(scene, tops, times);
    const looped = (track, i) => sampleTrack(track, ((times[i] % duration) + duration) % duration);
    expect(worstError(scene, tracks, tops, looped)).toBeLessThan(1e-4);

    const later = Float32Array.from(tops, () => (duration + 2) * random() - 1);
    const weight = Array.from(tops, random);
    clip.apply(scene, tops, later, { weight, loop: false });
    const faded = (track, i) => {
      if (track.interpolation === "step")
        return weight[i] < 0.5 ? looped(track, i) : sampleTrack(track, later[i]);
      const blend = track.property === "quaternion" ? slerp : lerp;
      return blend(looped(track, i), sampleTrack(track, later[i]), weight[i]);
    };
    expect(worstError(scene, tracks, tops, faded)).toBeLessThan(1e-3);
  });

  test.each(KINDS)("in %o, a clip does what the setters do", (kind) => {
    const [posed, set] = [crowdOf(kind, 6, 30), crowdOf(kind, 6, 30)];
    const names = Object.keys(posed.scene.views).filter((n) => !/local|world|parent/.test(n));
    for (const [i, name] of names.entries()) {
      posed.scene.update();
      new Clip([ramp(i % 6, name, 8)]).apply(posed.scene, posed.tops, 0.25);
      set.scene.update();
      set.scene.setEach(set.scene.members(set.tops, i % 6), { [name]: 2 });
      expect(posed.scene.update()).toEqual(set.scene.update());
      expectSameBytes(posed.scene.views.world, set.scene.views.world);
    }
    posed.scene.validate();
  });

  test.each(INTERPOLATIONS)("a %s track gives each key exactly, and holds its ends", (how) => {
    const { scene, tops } = crowdOf({}, 2, 1);
    const times = range(1, 30).map((k) => k / 10);
    const keys = times.map((_, k) => Math.fround(k * k * 0.37));
    const values = keys.flatMap((key) => (how === "cubic" ? [5, key, -3] : [key]));
    const track = { node: 1, property: "x", times: Float32Array.from(times), values };
    const clip = new Clip([{ ...track, interpolation: how }, ramp(0, "x")]);
    const at = (time) => (
      clip.apply(scene, tops, time, { loop: false }),
      scene.views.x[tops[0] + 1]
    );
    expect(Array.from(track.times, at)).toEqual(keys);
    expect([-5, 0, 0.05, 3, 1e30].map(at)).toEqual([0, 0, 0, keys.at(-1), keys.at(-1)]);
  });

  test("a step comes at its key, whether the times are float32 or float64", () => {
    const { scene, tops } = crowdOf({}, 1, 1);
    const times = range(0, 30).map((k) => k / 10);
    for (const [keys, asked] of [
      [times, times.map(Math.fround)],
      [times.map(Math.fround), times],
    ]) {
      const clip = new Clip([
        { node: 0, property: "x", times: keys, values: range(0, 30), interpolation: "step" },
      ]);
      const at = (time) => (clip.apply(scene, tops, time, { loop: false }), scene.views.x[tops[0]]);
      expect(asked.map(at)).toEqual(range(0, 30));
    }
  });

  test("time wraps, also when negative or late, unless loop is false", () => {
    const { scene, tops } = crowdOf({}, 1, 6);
    const clip = new Clip([ramp(0, "angle", 720)]);
    const times = [-0.25, -3, 1, 2.5, 1e9 + 0.125, 0.75];
    const angles = () => Array.from(tops, (top) => scene.views.angle[top]);
    clip.apply(scene, tops, times);
    expect(angles()).toEqual([540, 0, 0, 360, 90, 540]);
    clip.apply(scene, tops, times, { loop: false });
    expect(angles()).toEqual([0, 0, 720, 720, 720, 540]);
  });

  test("a clip of single keys, or of no tracks, has no duration and plays at any time", () => {
    const { scene, tops } = crowdOf({}, 1, 2);
    const still = new Clip([{ node: 0, property: "y", times: [0], values: [7] }]);
    for (const clip of [still, new Clip([])]) {
      clip.apply(scene, tops, [-3, 4]);
      expect([clip.duration, ...scene.views.y.subarray(1, 3)]).toEqual([0, 7, 7]);
    }
  });

  test("quaternions take the shorter arc at an even pace, up to 180°", () => {
    const { scene, tops } = crowdOf(QUATERNIONS, 1, 65);
    const shares = range(0, 65).map((i) => i / 64);
    for (const degrees of [0, 0.01, 28, 28.2, 56, 90, 112, 150, 179, 179.999, 180.001, 181, 300]) {
      const values = [0, 0, 0, 3, ...aboutZ(degrees)];
      const track = { node: 0, property: "quaternion", times: [0, 1], values };
      const wanted = (_, i) => aboutZ((degrees > 180 ? degrees - 360 : degrees) * shares[i]);
      const clip = new Clip([track]);
      clip.apply(scene, tops, shares, { loop: false });
      expect(worstError(scene, [track], tops, wanted)).toBeLessThan(2e-5);
      scene.setEach(tops, { quaternion: { x: 0, y: 0, z: 0, w: 1 } });
      for (const top of tops) scene.views.quaternionW[top] = 5;
      clip.apply(scene, tops, 1, { weight: shares.map((share) => share || 1e-9), loop: false });
      expect(worstError(scene, [track], tops, wanted)).toBeLessThan(2e-4);
    }
  });

  test("a fast turn late in a long clip is as exact as an early one", () => {
    const { scene, tops } = crowdOf(QUATERNIONS, 1, 50);
    const times = range(0, 60).map((k) => 3000 + k / 30);
    const values = times.flatMap((_, k) => aboutZ(170 * k));
    const track = { node: 0, property: "quaternion", times, values };
    const asked = range(0, 50).map((i) => 3000 + (9 * i + 0.4) / 240);
    new Clip([track]).apply(scene, tops, asked);
    expect(worstError(scene, [track], tops, (_, i) => sampleTrack(track, asked[i]))).toBeLessThan(
      1e-4,
    );
  });

  test("of two tracks for one input, or two entries for one top, the later wins", () => {
    const { scene, tops } = crowdOf({ space: "3d" }, 3, 1);
    const place = (node, x) => ({ node, property: "position", times: [0], values: [x, 1, 1] });
    const tracks = [
      ramp(0, "x"),
      place(1, 3),
      ramp(1, "x"),
      ramp(2, "x"),
      place(2, 3),
      place(2, 4),
    ];
    new Clip(tracks).apply(scene, [tops[0], tops[0]], [0.25, 0.5]);
    expect([...scene.views.x.subarray(1, 4)]).toEqual([5, 5, 4]);
  });

  test("position and scale play in 2D, as long as they leave z alone", () => {
    const { scene, tops } = crowdOf({}, 2, 1);
    const track = (property, values) => ({ node: 1, property, times: [0, 1], values });
    const tracks = [track("position", [0, 0, 0, 4, 8, 0]), track("scale", [1, 1, 1, 3, 5, 1])];
    new Clip(tracks).apply(scene, tops, 0.5);
    scene.update();
    expect([...scene.views.world.subarray(12, 18)].map((x) => x + 0)).toEqual([2, 0, 0, 3, 2, 4]);
  });
});

describe("what a clip writes", () => {
  test("nothing but its tracks' inputs, and nothing at weight 0", () => {
    const { scene, tops } = crowdOf({}, 5, 3, false);
    scene.update();
    const expected = scene.views.x.slice();
    new Clip([ramp(1, "x"), ramp(3, "x")]).apply(scene, tops, 0.5, { weight: [1, 0, 0.5] });
    Object.assign(expected, { 2: 5, 4: 5, 12: 3, 14: 3 });
    expect(scene.views.x).toEqual(expected);
    expect(scene.update()).toBe(4);
  });

  test("alpha, which changes no matrix", () => {
    const { scene, tops } = crowdOf({}, 3, 1);
    scene.setNodes(tops[0], 3, { width: 1, height: 1 });
    scene.update();
    new Clip([ramp(1, "alpha", 1)]).apply(scene, tops, 0.2);
    expect(scene.update()).toBe(0);
    expect([...scene.pack({ colors: true }).colors].filter((_, i) => i % 4 === 3)).toEqual([
      255, 51, 51,
    ]);
  });

  test("a column, in steps, from a weight of a half", () => {
    const { scene, tops } = crowdOf({}, 2, 5);
    const frame = scene.column("frame", Uint8Array);
    const clip = new Clip([
      { node: 1, column: "frame", times: [0.1, 0.2, 0.4], values: [7, 8, 9] },
    ]);
    const frames = () => Array.from(tops, (top) => frame.values[top + 1]);
    clip.apply(scene, tops, [0, 0.19, 0.2, -0.01, 0.4]);
    expect(frames()).toEqual([7, 7, 8, 8, 7]);
    clip.apply(scene, tops, 1, { loop: false, weight: [0, 0.49, 0.5, 1, 1] });
    expect(frames()).toEqual([7, 7, 9, 9, 9]);
  });

  test("no destroyed member, even once its slot holds another node", () => {
    const { scene, tops } = crowdOf({}, 6, 3, false);
    const frame = scene.column("frame", Int32Array);
    scene.despawn([tops[0] + 2, tops[0] + 3, tops[0] + 5, tops[1]]);
    const [pair] = scene.instantiate(new Prefab([{}, {}]), 1);
    const single = scene.createNode().index;
    expect([pair, single]).toEqual([tops[0] + 2, tops[0] + 5]);
    const tracks = range(0, 6).flatMap((node) => [
      ramp(node, "y"),
      { node, column: "frame", times: [0], values: [5] },
    ]);
    new Clip(tracks).apply(scene, [...tops, -1], [0.5, NaN, 0.5, NaN]);
    const expected = [0, 5, 5, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 5, 5, 5, 5, 5, 5];
    expect([...scene.views.y.subarray(0, 19)]).toEqual(expected);
    expect([...frame.values.subarray(0, 19)]).toEqual(expected);
    scene.validate();
  });

  test("nothing for a list of free slots, however far its tracks reach", () => {
    const scene = new Scene({ capacity: 3000 });
    const before = scene.snapshot();
    new Clip([ramp(3_999_999, "x")]).apply(scene, [...new Array(15).fill(-1), 3000], 0.5);
    expectSameBytes(scene.snapshot(), before);
  });

  test("any node, if only offset 0 is used, and the members of a clone", () => {
    const scene = new Scene();
    const [a, b] = [scene.createNode(), scene.createNode()];
    new Clip([ramp(0, "x")]).apply(scene, [a.index, 0], 0.5);
    expect([a.x, b.x, scene.root.x]).toEqual([5, 0, 5]);
    a.addChild(b);
    const copy = a.clone();
    new Clip([ramp(1, "x")]).apply(scene, [copy.index], 0.5);
    expect(copy.children[0].x).toBe(5);
  });

  test("the current pose of an interpolated node", () => {
    const { scene, tops } = crowdOf({}, 1, 1);
    scene.setEach(tops, { interpolated: true });
    scene.beginTick();
    new Clip([ramp(0, "x")]).apply(scene, tops, 0.8);
    scene.setTickFraction(0.25);
    scene.update();
    expect([scene.views.x[1], scene.views.world[10]]).toEqual([8, 2]);
  });
});

describe("arguments", () => {
  test("time and weight may be Columns, or views that the clip writes", () => {
    const { scene, tops } = crowdOf({}, 2, 2);
    const [time, weight] = ["time", "weight"].map((name) => scene.column(name, Float32Array));
    time.values.set([0, 0.5, 0, 0.25]);
    weight.values.set([0, 1, 0, 0.5]);
    const clip = new Clip([ramp(0, "y", 1)]);
    clip.apply(scene, tops, time, { weight });
    expect([...scene.views.y.subarray(1, 4)]).toEqual([0.5, 0, 0.125]);
    clip.apply(scene, [2, 3], scene.views.y.subarray(1, 3));
    expect([...scene.views.y.subarray(1, 4)]).toEqual([0.5, 0.5, 0]);
  });

  test("a clip keeps its own copy of the keys, and plays in any scene and through growth", () => {
    const track = ramp(1, "y");
    const clip = new Clip([track]);
    track.values[1] = 99;
    const crowds = [crowdOf({}, 2, 1), crowdOf(QUATERNIONS, 2, 1)];
    for (const time of [0.25, 0.5]) {
      for (const { scene, tops } of crowds) {
        clip.apply(scene, tops, time);
        expect(scene.views.y[2]).toBe(10 * time);
        scene.reserve(2 * scene.capacity);
      }
    }
  });

  test("a getter that applies a clip in its turn disturbs nothing", () => {
    const { scene, tops } = crowdOf({}, 1, 2);
    const clip = new Clip([ramp(0, "x")]);
    const list = {
      length: 1,
      get 0() {
        clip.apply(scene, [2], [0.75]);
        return 1;
      },
    };
    clip.apply(scene, list, [0.25]);
    expect(Array.from(tops, (top) => scene.views.x[top])).toEqual([2.5, 7.5]);
  });

  test("a clip far larger than its scene's memory plays, as does a list far longer", () => {
    const random = seeded(9);
    const { scene, tops } = crowdOf({ ...QUATERNIONS, capacity: 1200 }, 60, 20);
    const tracks = randomTracks(random, 60, ["position", "quaternion", "scale", "skewX"], 60);
    const clip = new Clip(tracks);
    const list = Uint32Array.from({ length: 6000 }, (_, i) => tops[i % 20]);
    const times = Float32Array.from(list, () => random() * clip.duration);
    clip.apply(scene, list, times);
    const expected = (track, i) => sampleTrack(track, times[5980 + i]);
    expect(worstError(scene, tracks, tops, expected)).toBeLessThan(1e-4);
  });

  test("a quaternion that is written as zero still blends to one that is finite", () => {
    const { scene, tops } = crowdOf(QUATERNIONS, 1, 1);
    scene.views.quaternionW[1] = 0;
    const clip = new Clip([{ node: 0, property: "quaternion", times: [0], values: aboutZ(90) }]);
    clip.apply(scene, tops, 0, { weight: 0.5 });
    expectClose(unit(inputsOf(scene, 1, "quaternion")), aboutZ(90));
  });
});

describe("refusals", () => {
  const good = ramp(0, "x");
  const turn = { property: "quaternion", values: [0, 0, 0, 1, 0, 0, 0, 1] };

  test.each([
    [{ times: [1, 1] }, /times must rise/],
    [{ times: [1, 0.5] }, /times must rise/],
    [{ times: [-1, 1] }, /0 or later/],
    [{ times: [0, NaN] }, /entry 1 of the times.*NaN/],
    [{ times: [], values: [] }, /no keys/],
    [{ times: undefined }, /the times/],
    [{ values: [1, 2, 3] }, /has 3 values, and 2 keys of 1 need 2/],
    [{ interpolation: "cubic" }, /2 keys of 3 need 6/],
    [{ values: [NaN, 1] }, /entry 0 of the values.*NaN/],
    [{ values: [0, "1"] }, /entry 1 of the values/],
    [{ values: [0, 1e39] }, /finite in float32/],
    [{ values: [-3e38, 3e38] }, /too far apart/],
    [{ ...turn, values: [0, 0, 0, 1, 0, 0, 0, 0] }, /zero quaternion at key 1/],
    [{ node: -1 }, /the node/],
    [{ node: 1.5 }, /the node/],
    [{ property: "opacity" }, /the property/],
    [{ property: "tint", values: [0, 0.5] }, /0xffffff/],
    [{ property: "tint", interpolation: "cubic" }, /'linear', 'step'/],
    [{ property: "visible", values: [0, 2] }, /true, false, 0 or 1/],
    [{ property: "zIndex", interpolation: "linear" }, /'step'/],
    [{ property: "constructor" }, /the property/],
    [{ property: undefined }, /either a property or a column/],
    [{ column: "frame" }, /either a property or a column/],
    [{ property: undefined, column: 3 }, /the column/],
    [{ property: undefined, column: "frame", interpolation: "cubic" }, /'step'/],
    [{ interpolation: "smooth" }, /the interpolation/],
  ])("a track with %o is named", (fault, message) => {
    const error = expectRefusal("INVALID_ARGUMENT", () => new Clip([good, { ...good, ...fault }]));
    expect(error.message).toMatch(message);
    expect(error.message).toMatch(/^new Clip: .*track 1/);
  });

  test("tracks that are not an array of objects", () => {
    for (const tracks of [undefined, good, [null], new Array(1)])
      expectRefusal("INVALID_ARGUMENT", () => new Clip(tracks));
  });

  test.each([
    [{}, ramp(3, "x"), "INVALID_ARGUMENT", /offset 3/],
    [{}, { node: 1, column: "frame", times: [0], values: [1] }, "INVALID_ARGUMENT", /no column/],
    [{}, ramp(1, "z"), "NEEDS_3D", /'3d'/],
    [{}, { ...good, property: "position", values: [0, 0, 0, 0, 0, 1] }, "NEEDS_3D", /'3d'/],
    [{}, { ...good, ...turn }, "NEEDS_3D", /'3d'/],
    [{ space: "3d" }, { ...good, ...turn }, "INVALID_ARGUMENT", /rotationMode: 'quaternion'/],
    [QUATERNIONS, ramp(1, "angle"), "INVALID_ARGUMENT", /rotationMode: 'euler'/],
  ])("in %o, %o is named and nothing changes", (options, track, code, message) => {
    const { scene, tops } = crowdOf(options, 3, 2);
    const before = scene.snapshot();
    const clip = new Clip([ramp(0, "alpha"), track]);
    const error = expectRefusal(code, () => clip.apply(scene, tops, 0.5));
    expect(error.message).toMatch(message);
    expect(error.message).toMatch(/^apply: .*track 1/);
    expectSameBytes(scene.snapshot(), before);
  });

  test("a bad argument of apply changes nothing", () => {
    const { scene, tops } = crowdOf({}, 2, 2);
    const plain = scene.createNode().index;
    const clip = new Clip([ramp(1, "y")]);
    const before = scene.snapshot();
    for (const args of [
      [{}, tops, 0.5],
      [scene, [1, plain], 0.5],
      [scene, [1, 2], 0.5],
      [scene, [1, 1e7], 0.5],
      [scene, tops],
      [scene, new Int32Array(9000).fill(1), new Float32Array(9000).fill(0.5).fill(NaN, 8999)],
      [scene, tops, [0.5]],
      [scene, tops, [0.5, NaN]],
      [scene, tops, Float32Array.of(0.5, Infinity)],
      [scene, tops, 0.5, { weight: [1, 1.1] }],
      [scene, tops, 0.5, { weight: -0.1 }],
      [scene, tops, 0.5, { weight: null }],
      [scene, tops, 0.5, { loop: 1 }],
      [scene, tops, 0.5, { speed: 2 }],
    ])
      expectRefusal("INVALID_ARGUMENT", () => clip.apply(...args));
    expectSameBytes(scene.snapshot(), before);
    scene.dispose();
    expectRefusal("DISPOSED", () => clip.apply(scene, tops, 0));
  });
});
