import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { describe, expect, test } from "vitest";
import { fromObject3D } from "worldmatrix/three";
import { expectRefusal } from "../support/expect.js";
import { range } from "../support/random.js";
import { compareFades, compareWithThree, twins } from "./compare.js";
import { addLimb, randomRig, turn } from "./rigs.js";

const { AnimationClip, NumberKeyframeTrack, QuaternionKeyframeTrack, VectorKeyframeTrack } = THREE;

function expectAgreement(object, animations, tolerance = 5e-4) {
  const result = compareWithThree(object, animations);
  expect(result.world).toBeLessThan(tolerance);
  expect(result.palette).toBeLessThan(tolerance);
  expect(result.cullRadius).toBeGreaterThanOrEqual(result.reach);
  return result;
}

function arm() {
  const object = new THREE.Group();
  return { object, ...addLimb(object, "arm") };
}

const clipOf = (...tracks) => new AnimationClip("move", -1, tracks);
const slide = (name, times = [0, 1, 2], mode = undefined) =>
  new VectorKeyframeTrack(
    name,
    times,
    times.flatMap((_, i) => [i, (i * i) % 3, -i]),
    mode,
  );

/** A box with cubic tracks, by way of GLTFLoader, which alone makes them. */
async function cubicBox() {
  globalThis.ProgressEvent ??= class extends Event {};
  const arrays = {
    SCALAR: [0.25, 1],
    VEC3: [9, 9, 9, 1, 1, 1, 20, 0, 3, -20, 2, 0, 1, 2, 1, 9, 9, 9],
    VEC4: [0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 2, 0, 0, -1, 0, 1, 0.6, 0, 0, 0.8, 3, 3, 3, 3],
  };
  const entries = Object.entries(arrays).map(([type, array]) => [type, Float32Array.from(array)]);
  const json = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: "box" }],
    buffers: entries.map(([, { buffer, byteLength }]) => ({
      byteLength,
      uri: `data:application/octet-stream;base64,${Buffer.from(buffer).toString("base64")}`,
    })),
    bufferViews: entries.map(([, { byteLength }], buffer) => ({ buffer, byteLength })),
    accessors: entries.map(([type], i) => ({
      type,
      bufferView: i,
      componentType: 5126,
      count: i ? 6 : 2,
    })),
    animations: [
      {
        samplers: [1, 2].map((output) => ({ input: 0, output, interpolation: "CUBICSPLINE" })),
        channels: ["translation", "rotation"].map((path, sampler) => ({
          sampler,
          target: { node: 0, path },
        })),
      },
    ],
  };
  const { scene, animations } = await new GLTFLoader().parseAsync(JSON.stringify(json), "");
  scene.children[0].add(new THREE.Mesh(new THREE.BoxGeometry()));
  return { scene, animations };
}

describe("matrices and palettes are three.js's, and the cullRadius holds every vertex", () => {
  test.each(range(0, 12))("in rig %i: mirrored nodes, four skins and both bind modes", (seed) => {
    const { object, animations } = randomRig(seed);
    const { model } = expectAgreement(object, animations);
    expect(model.skipped).toEqual([]);
    expect(model.clips.map((clip) => clip.duration)).toEqual(animations.map((a) => a.duration));
  });

  test.each([1, 3, 0.7])("with cubic keys that overshoot, in a clip of %f s", async (duration) => {
    const { scene, animations } = await cubicBox();
    animations[0].duration = duration;
    const { model } = expectAgreement(scene, animations, duration < 1 ? 5e-3 : 1e-5);
    expect(model.clips[0].duration).toBe(Math.fround(duration));
  });

  test("on an arc of nearly 180°", () => {
    const values = [turn(0, 0, 0), turn(0, 0, 3.13), turn(0, 0, -0.02)].flatMap((q) => [...q]);
    const track = new QuaternionKeyframeTrack("arm1.quaternion", [0, 1, 2], values);
    expectAgreement(arm().object, [clipOf(track)]);
  });

  test.each([
    ["a bone by its name", clipOf(slide("arm.bones[arm1].position"))],
    ["a bone by its number", clipOf(slide("arm.bones[2].position"))],
    ["the object itself", clipOf(slide(".position"))],
    ["one axis", clipOf(new NumberKeyframeTrack("arm1.scale[y]", [0, 1], [1, -4]))],
    ["two keys at one time", clipOf(slide("arm1.position", [0, 0, 1, 1, 1, 2]))],
    ["keys before 0", clipOf(slide("arm1.position", [-1, 1, 2]))],
    [
      "a jump, in a clip cut short",
      new AnimationClip("", 2, [slide("arm1.position", [0, 1, 1, 3])]),
    ],
    ["a clip longer than its keys", new AnimationClip("", 5, [slide("arm1.position")])],
    ["a clip shorter than its keys", new AnimationClip("", 1.5, [slide("arm1.position")])],
  ])("for a track with %s", (_, animation) => {
    expect(expectAgreement(arm().object, [animation]).model.skipped).toEqual([]);
  });

  test("a smooth track follows three.js's own curve", () => {
    const track = slide("arm1.position", [0, 1, 2, 3], THREE.InterpolateSmooth);
    const { object, bones } = arm();
    const { model, scene, tops } = twins(object, [clipOf(track)]);
    for (const time of [0.3, 1.41, 2.77]) {
      model.clips[0].apply(scene, tops, time);
      const { y } = scene.node(tops[0] + model.offsetOf(bones[1]));
      expect(y).toBeCloseTo(track.createInterpolant().evaluate(time)[1], 2);
    }
  });

  test("with a pivot, and with fixed matrices, sheared or not", () => {
    const { object, bones, mesh } = arm();
    bones[0].pivot = new THREE.Vector3(1, 2, 3);
    bones[0].rotation.set(1, 2, 3);
    bones[1].matrixAutoUpdate = mesh.matrixAutoUpdate = false;
    bones[1].matrix.makeShear(2, 0, 0.5, 0, 0, 1).setPosition(1, 2, 3);
    mesh.matrix.makeRotationX(1).scale(new THREE.Vector3(-1, 2, 3));
    expectAgreement(object, [clipOf(slide("arm0.position"))]);
  });

  test("in every cross-fade of clips that drive different properties, step or stand still", () => {
    const bend = new QuaternionKeyframeTrack("arm1.quaternion", [0], [...turn(1, 0, 1)]);
    const { InterpolateDiscrete } = THREE;
    const still = new VectorKeyframeTrack("arm0.position", [0, 2], [4, 0, 0, 4, 0, 0]);
    const animations = [
      clipOf(slide("arm0.position"), slide("arm2.position")),
      clipOf(bend, slide("arm2.position", [0, 0.5, 1, 2], InterpolateDiscrete)),
      clipOf(still.setInterpolation(InterpolateDiscrete)),
    ];
    const { fade, fades } = compareFades(arm().object, animations);
    expect(fades).toBe(30);
    expect(fade).toBeLessThan(1e-4);
  });
});

test("a track that differs from rest only by rounding is at rest, and a small motion is kept", () => {
  const { object, bones } = arm();
  const drift = (name, y) => new VectorKeyframeTrack(`${name}.position`, [0], [0, y, 0]);
  const { model, scene, tops } = twins(object, [
    clipOf(drift("arm1", 1.000001), drift("arm2", 1.0001)),
  ]);
  model.clips[0].apply(scene, tops, 0);
  const heights = [1, 2].map((i) => scene.node(tops[0] + model.offsetOf(bones[i])).y);
  expect(heights).toEqual([1, Math.fround(1.0001)]);
});

test("clips carry their names, made unique", () => {
  const animations = ["a", "a", "a_1", "", "", "a"].map((name) => new AnimationClip(name, 2, []));
  const { clips } = fromObject3D(arm().object, animations);
  expect(clips.map(({ name }) => name)).toEqual(["a", "a_2", "a_1", "clip", "clip_1", "a_3"]);
  expect(clips[0].duration).toBe(2);
});

test("the top is new and empty, and the object is offset 1 with its own pose and names", () => {
  const { object, bones, mesh } = arm();
  object.position.x = 5;
  mesh.visible = false;
  const { model, scene, tops } = twins(object);
  const node = (each) => scene.node(tops[0] + model.offsetOf(each));
  expect([model.prefab.nodeCount, model.offsetOf(object)]).toEqual([6, 1]);
  expect([scene.node(tops[0]).x, node(object).x, node(mesh).visible]).toEqual([0, 5, false]);
  expect(model.prefab.offsetOf("arm2")).toBe(model.offsetOf(bones[2]));
  expect(model.offsetOf(new THREE.Group())).toBe(-1);
  expect([model.clips, model.rest.duration]).toEqual([[], 0]);
});

test("the cullRadius of a waving arm is near its length", () => {
  const wave = new QuaternionKeyframeTrack("arm1.quaternion", [0, 1], [0, 0, 0, 1, 1, 0, 0, 0]);
  const { cullRadius, reach } = expectAgreement(arm().object, [clipOf(wave)]);
  expect(cullRadius / reach).toBeLessThan(1.25);
});

test("it changes neither the object nor the animations", () => {
  const { object, animations } = randomRig(1);
  animations[0].duration = 9;
  const state = () => JSON.stringify([object, animations]);
  const before = state();
  fromObject3D(object, animations);
  expect(state()).toBe(before);
});

test("`skipped` names what is left out, and the clip keeps its duration", () => {
  const { object } = arm();
  object.add(Object.assign(new THREE.PointLight(), { name: "lamp" }), new THREE.Points());
  const others = ["arm.morphTargetInfluences[0]", "arm.material.opacity", "leg.position[x]", "?"];
  const tracks = others.map((name) => new NumberKeyframeTrack(name, [0, 7], [0, 1]));
  const additive = THREE.AnimationUtils.makeClipAdditive(clipOf(slide("arm2.position")));
  const model = fromObject3D(object, [clipOf(...tracks, slide("arm1.position")), additive]);
  const names = ["lamp", "Points", ...others, "additive"];
  expect(model.skipped).toEqual(names.map((name) => expect.stringContaining(name)));
  expect(model.clips[0].duration).toBe(7);
});

test.each([
  ["times that fall", slide("arm1.position", [0, 2, 1])],
  ["a wrong count", new VectorKeyframeTrack("arm1.position", [0, 1], [1, 2, 3, 4])],
  ["NaN", new VectorKeyframeTrack("arm1.position", [0, 1], [1, 2, 3, 4, NaN, 6])],
])("a track with %s is refused by name", (_, track) => {
  const animations = [clipOf(slide("arm0.position"), track)];
  const error = expectRefusal("INVALID_ARGUMENT", () => fromObject3D(arm().object, animations));
  expect(error.message).toContain('track "arm1.position" of clip "move"');
});

test("other bad input is refused, with what is wrong", () => {
  const message = (...args) =>
    expectRefusal("INVALID_ARGUMENT", () => fromObject3D(...args)).message;
  const { object, mesh, bones } = arm();
  expect(message({ scene: object })).toContain("a glTF's scene");
  expect(message(object, clipOf())).toContain("an array");
  expect(message(object, [null])).toContain("animations[0]");
  expect(message(mesh)).toContain('SkinnedMesh "arm" has bone 0 outside');
  mesh.geometry.attributes.position.setX(0, NaN);
  expect(message(object)).toContain("not finite");
  bones[1].position.x = NaN;
  expect(message(object)).toContain('Bone "arm1"');
});
