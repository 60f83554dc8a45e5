// Compares a Rig with three.js's mixer, on each skinned glTF file in a folder that has several clips:
// npm run conformance:rigs -- FOLDER

import { join } from "node:path";
import { gltfFilesIn, loadGltf } from "../support/gltf.js";
import { compareMixing, TOLERANCE } from "./mixer.js";

const folder = process.argv[2];
let [compared, failures] = [0, 0];
for (const file of gltfFilesIn(folder)) {
  const { scene, animations } = await loadGltf(join(folder, file));
  if (animations.length < 2 || !scene.getObjectByProperty("isSkinnedMesh", true)) continue;
  const { poses, ...gaps } = compareMixing(scene, animations);
  const agrees = Object.values(gaps).every((gap) => gap <= TOLERANCE);
  const worst = Object.entries(gaps).map(([kind, gap]) => `${kind} ${gap.toPrecision(2)}`);
  console.log(`${file} ${agrees ? "agrees" : "DIFFERS"} in ${poses} poses: ${worst.join(", ")}`);
  compared++;
  if (!agrees) failures++;
}
if (compared === 0) {
  console.error(
    "Name a folder with a skinned model of several clips: npm run conformance:rigs -- FOLDER",
  );
  process.exit(2);
}
console.log(`${compared - failures} of ${compared} files agree with three.js within ${TOLERANCE}`);
process.exitCode = failures > 0 ? 1 : 0;
