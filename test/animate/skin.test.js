import { Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { Clip, Scene, Skin } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded, shuffled } from "../support/random.js";
import { crowdOf, inputsOf, QUATERNIONS, randomTrack } from "./reference.js";

/** Its inverse bind matrices are not affine, so that every entry counts. */
function randomSkin(random, joints) {
  const binds = Float32Array.from({ length: 16 * joints.length }, () => 2 * random() - 1);
  return { joints, binds, skin: new Skin({ joints, inverseBindMatrices: binds }) };
}

/** From the inputs alone, by three.js in float64. */
function worldOf(scene, index) {
  if (index < 0) return new Matrix4();
  const local = new Matrix4().compose(
    new Vector3(...inputsOf(scene, index, "position")),
    new Quaternion(...inputsOf(scene, index, "quaternion")).normalize(),
    new Vector3(...inputsOf(scene, index, "scale")),
  );
  return worldOf(scene, scene.views.parent[index]).multiply(local);
}

function expectedPalettes(scene, tops, { joints, binds }) {
  return Array.from(tops).flatMap((top) =>
    joints.flatMap((joint, j) => {
      const [member] = scene.members([top], joint);
      if (member < 0) return new Array(16).fill(0);
      return worldOf(scene, member).multiply(new Matrix4().fromArray(binds, 16 * j)).elements;
    }),
  );
}

const turns = (random, size) =>
  new Clip(range(0, size).map((node) => randomTrack(random, node, "quaternion", "linear", 4)));

test.each([1, 30, 600])(
  "the palettes of %i of 600 are fresh, and so is the rest later",
  (count) => {
    const random = seeded(count);
    const { scene, prefab, tops } = crowdOf(QUATERNIONS, 7, 600);
    const skinned = randomSkin(random, [4, 0, 2, 2, 5]);
    const clip = turns(random, 7);
    const pick = () => tops[Math.floor(random() * tops.length)];
    const groups = range(0, 3).map(() => scene.createNode({ scaleX: -1 }));
    tops.forEach((top, i) => i % 4 < 3 && scene.setNodes(top, 1, { parent: groups[i % 4] }));
    for (let frame = 0; frame < 6; frame++) {
      const listed = shuffled(tops, random).slice(0, count);
      groups[frame % 3].x += 1;
      clip.apply(scene, frame % 2 ? listed : tops, random());
      // A joint goes to another parent, one is replaced by a prop, and an instance by a new one.
      scene.setEach(scene.members([listed[0]], 4), { parent: groups[(frame + 1) % 3] });
      scene.despawn(scene.members([pick(), listed.at(-1)], 5));
      scene.spawn(1, { parent: groups[0], y: 2 });
      const gone = tops.indexOf(pick());
      if (!listed.includes(tops[gone])) {
        scene.despawn([tops[gone]]);
        tops[gone] = scene.instantiate(prefab, 1)[0];
      }
      expectClose(skinned.skin.palettes(scene, listed), expectedPalettes(scene, listed, skinned));
      if (frame % 3 === 0) continue;
      scene.update();
      scene.validate();
      expectSameBytes(
        scene.views.world.subarray(0, 16 * 4000),
        freshWorld(scene).subarray(0, 16 * 4000),
      );
    }
  },
);

function freshWorld(scene) {
  const copy = Scene.fromSnapshot(scene.snapshot(), QUATERNIONS);
  copy.update();
  return copy.views.world;
}

test("instances that are not listed are not computed, and update() reports all", () => {
  const { scene, tops } = crowdOf(QUATERNIONS, 5, 200);
  const { skin } = randomSkin(seeded(1), [1, 2]);
  scene.update();
  scene.root.y = 3;
  skin.palettes(scene, tops.subarray(0, 20));
  const heights = () => Array.from(tops, (top) => scene.views.world[16 * (top + 2) + 13]);
  expect(heights()).toEqual(range(0, 200).map((i) => (i < 20 ? 3 : 0)));
  expect(scene.update()).toBe(1001);
  expect(scene.views.world[16 * (tops[0] + 4) + 13]).toBe(3);
  expect(heights()).toEqual(new Array(200).fill(3));
});

test("palettes are fresh under a chain too tangled to sweep", () => {
  const { scene, tops } = crowdOf(QUATERNIONS, 3, 20);
  const skinned = randomSkin(seeded(2), [1, 2]);
  const chain = range(0, 40).map(() => scene.createNode({ x: 1 }));
  chain.slice(1).forEach((node, i) => node.addChild(chain[i]));
  scene.setEach(tops, { parent: chain[0] });
  expectClose(skinned.skin.palettes(scene, [tops[3]]), expectedPalettes(scene, [tops[3]], skinned));
});

test("what is destroyed, and −1, give zeros", () => {
  const { scene, tops } = crowdOf({ space: "3d" }, 3, 2, false);
  const identities = range(0, 3).flatMap(() => new Matrix4().elements);
  const skin = new Skin({ joints: [0, 1, 2], inverseBindMatrices: identities });
  skin.palettes(scene, [...tops, ...tops]);
  scene.despawn([tops[0] + 1, tops[1]]);
  expect(scene.createNode().index).toBe(tops[0] + 1);
  const palettes = skin.palettes(scene, [...tops, -1]);
  const sums = range(0, 9).map((j) =>
    palettes.subarray(16 * j, 16 * j + 16).reduce((a, b) => a + Math.abs(b)),
  );
  expect(sums).toEqual([4, 0, 5, 0, 0, 0, 0, 0, 0]);
});

test("a result is the caller's, unless it goes to out or is lent", () => {
  const random = seeded(3);
  const { scene, tops } = crowdOf(QUATERNIONS, 4, 200);
  const [a, b] = [randomSkin(random, [1, 3]), randomSkin(random, [2])];
  const first = a.skin.palettes(scene, tops);
  const kept = first.slice();
  turns(random, 4).apply(scene, tops, 0.3);
  b.skin.palettes(scene, tops);
  scene.pack();
  scene.reserve(10_000);
  const out = new Float32Array(kept.length + 16).fill(7);
  expect(a.skin.palettes(scene, tops, out).buffer).toBe(out.buffer);
  expectClose(out, [...expectedPalettes(scene, tops, a), ...new Array(16).fill(7)]);
  expectSameBytes(first, kept);
  const lent = a.skin.palettes(scene, tops, { reuse: true });
  const again = lent.slice();
  turns(random, 4).apply(scene, tops, 0.6);
  a.skin.palettes(scene, tops);
  expectSameBytes(lent, again);
  expect(a.skin.palettes(scene, tops, { reuse: true }) === lent).toBe(true);
  expectClose(lent, expectedPalettes(scene, tops, a));
  expectRefusal("INVALID_ARGUMENT", () => a.skin.palettes(scene, tops, { reuse: 1 }));
});

test.each([
  [700, 3],
  [1, 5000],
  [0, 2],
  [2, 0],
])("%i joints and a list of %i fit in a scene of six nodes", (jointCount, length) => {
  const random = seeded(4);
  const { scene, tops } = crowdOf({ ...QUATERNIONS, capacity: 6 }, 3, 2);
  const skinned = randomSkin(
    random,
    range(1, jointCount + 1).map((j) => j % 3),
  );
  turns(random, 3).apply(scene, tops, [0.1, 0.4]);
  const list = range(0, length).map(() => tops[Math.floor(2 * random())]);
  expectClose(skinned.skin.palettes(scene, list), expectedPalettes(scene, list, skinned));
});

test("bad skins and bad calls are refused", () => {
  const inverseBindMatrices = new Matrix4().elements;
  for (const options of [
    undefined,
    { joints: [1] },
    { joints: [-1], inverseBindMatrices },
    { joints: [0.5], inverseBindMatrices },
    { joints: [1, 2], inverseBindMatrices },
    { joints: [1], inverseBindMatrices: inverseBindMatrices.with(3, NaN) },
  ])
    expectRefusal("INVALID_ARGUMENT", () => new Skin(options));
  const skin = new Skin({ joints: [2], inverseBindMatrices });
  const [flat, small, good] = [
    crowdOf({}, 3, 1),
    crowdOf(QUATERNIONS, 2, 1),
    crowdOf(QUATERNIONS, 3, 1),
  ];
  expectRefusal("NEEDS_3D", () => skin.palettes(flat.scene, flat.tops));
  const error = expectRefusal("INVALID_ARGUMENT", () => skin.palettes(small.scene, small.tops));
  expect(error.message).toMatch(/offset 2, which joint 0 needs/);
  expectRefusal("INVALID_ARGUMENT", () =>
    skin.palettes(good.scene, good.tops, new Float32Array(15)),
  );
  good.scene.dispose();
  expectRefusal("DISPOSED", () => skin.palettes(good.scene, good.tops));
});
