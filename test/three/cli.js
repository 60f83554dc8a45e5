// Compares every glTF file in a folder with three.js: npm run conformance:gltf -- FOLDER

import { join } from "node:path";
import { gltfFilesIn, loadGltf } from "../support/gltf.js";
import { compareFades, compareWithThree } from "./compare.js";

/** Of a matrix's largest entry, or of 1 if that is more. */
const TOLERANCE = 1e-4;
/** A blend of quaternions is within 1e-3 radians of slerp, at each joint of a chain. */
const FADE_TOLERANCE = 2e-3;

const folder = process.argv[2];
const files = gltfFilesIn(folder);
if (files.length === 0) {
  console.error("Name a folder that holds .gltf or .glb files: npm run conformance:gltf -- FOLDER");
  process.exit(2);
}

const results = [];
let failures = 0;
for (const file of files) {
  try {
    const { scene, animations } = await loadGltf(join(folder, file));
    const result = { ...compareWithThree(scene, animations), ...compareFades(scene, animations) };
    const { world, palette, fade, reach, cullRadius } = result;
    results.push({ ...result, file, slack: reach > 0 ? cullRadius / reach : 1 });
    if (!(Math.max(world, palette) <= TOLERANCE))
      throw new Error(`world matrices differ by ${world}, and palettes by ${palette}`);
    if (!(fade <= FADE_TOLERANCE)) throw new Error(`a cross-fade differs by ${fade}`);
    if (!(reach <= cullRadius)) throw new Error(`a vertex at ${reach} is beyond ${cullRadius}`);
  } catch (error) {
    failures++;
    console.error(`${file}: ${error.message}`);
  }
}

const total = (count) => results.reduce((sum, result) => sum + count(result), 0);
console.log(
  `${files.length - failures} of ${files.length} files agree with three.js within ${TOLERANCE}: ` +
    `${total(({ model }) => model.clips.length)} clips, ${total(({ poses }) => poses)} poses, ` +
    `and within ${FADE_TOLERANCE} in ${total(({ fades }) => fades)} cross-fades`,
);
for (const [name, label] of [
  ["world", "Worst error of a world matrix"],
  ["palette", "Worst error of a palette"],
  ["fade", "Worst error in a cross-fade"],
  ["slack", "Largest cullRadius over the farthest vertex"],
]) {
  const [worst] = results.toSorted((a, b) => b[name] - a[name]);
  console.log(`${label}: ${worst?.[name].toPrecision(2)} (${worst?.file})`);
}
process.exitCode = failures > 0 ? 1 : 0;
