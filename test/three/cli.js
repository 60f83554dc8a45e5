// Compares every glTF file in a folder with three.js: npm run conformance:gltf -- FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { compareFades, compareWithThree } from "./compare.js";

/** Of a matrix's largest entry, or of 1 if that is more. */
const TOLERANCE = 1e-4;
/** A blend of quaternions is within 1e-3 radians of slerp, at each joint of a chain. */
const FADE_TOLERANCE = 2e-3;

// three.js's FileLoader reports progress with this, which Node lacks.
globalThis.ProgressEvent ??= class extends Event {};

/** Node cannot decode images or fetch files, so this leaves out textures and inlines the buffers. */
function load(file) {
  const bytes = readFileSync(file);
  const jsonEnd = file.endsWith(".glb") ? 20 + bytes.readUInt32LE(12) : undefined;
  const json = JSON.parse(bytes.toString("utf8", jsonEnd ? 20 : 0, jsonEnd));
  const buffers = json.buffers?.map(({ uri, byteLength }) => {
    if (uri?.startsWith("data:")) return { uri, byteLength };
    const data = uri
      ? readFileSync(join(dirname(file), decodeURIComponent(uri)))
      : bytes.subarray(jsonEnd + 8);
    return { uri: `data:application/octet-stream;base64,${data.toString("base64")}`, byteLength };
  });
  const plain = { ...json, buffers, materials: json.materials?.map(() => ({})), textures: [] };
  return new GLTFLoader().parseAsync(JSON.stringify(plain), "");
}

const folder = process.argv[2];
const files = folder
  ? readdirSync(folder, { recursive: true }).filter((name) => /\.(gltf|glb)$/.test(name))
  : [];
if (files.length === 0) {
  console.error("Name a folder that holds .gltf or .glb files: npm run conformance:gltf -- FOLDER");
  process.exit(2);
}

const results = [];
let failures = 0;
for (const file of files.sort()) {
  try {
    const { scene, animations } = await load(join(folder, file));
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
