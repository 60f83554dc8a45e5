import { expect, test } from "vitest";
import { randomRig } from "../three/rigs.js";
import { compareMixing, TOLERANCE } from "./mixer.js";

test.each([1, 2, 3])("model %i fades, masks and adds as three.js's mixer does", (seed) => {
  // Every such model has the same names. Its first clip is linear: three.js would blend steps.
  const animations = [0, 10, 20].map((more) => randomRig(seed + more).animations[0]);
  const { poses, ...gaps } = compareMixing(randomRig(seed).object, animations);
  expect(poses).toBe(90);
  expect(Object.entries(gaps).filter(([, gap]) => !(gap <= TOLERANCE))).toEqual([]);
});
