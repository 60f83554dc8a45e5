// Compares every Spine export in a folder with spine-core: npm run conformance:spine -- FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as spine42 from "@esotericsoftware/spine-core";
import * as spine43 from "spine-core-4.3";
import { fromSpine } from "worldmatrix/spine";
import { compareWithSpine, loadSkeleton } from "./compare.js";

/** Of the skeleton's height. */
const TOLERANCE = 0.005;
/** In 255ths. */
const COLOR_TOLERANCE = 2;

const folder = process.argv[2];
const all = folder ? readdirSync(folder, { recursive: true }).sort() : [];
const files = all.filter((name) => /\.(json|skel)$/.test(name));
if (files.length === 0) {
  console.error("Name a folder of .json or .skel files: npm run conformance:spine -- FOLDER");
  process.exit(2);
}

/** The atlas beside a file, with the longest name that starts its own. */
function atlasOf(file) {
  const beside = all.filter((name) => name.endsWith(".atlas") && dirname(name) === dirname(file));
  const named = beside.filter((name) => basename(file).startsWith(basename(name, ".atlas")));
  const atlas = named.sort((a, b) => b.length - a.length)[0] ?? beside[0];
  if (!atlas) throw new Error("it has no atlas beside it");
  return new TextDecoder().decode(readFileSync(join(folder, atlas)));
}

const percent = (share) => `${(100 * share).toFixed(2)}%`;
let failures = 0;
for (const file of files) {
  try {
    const bytes = new Uint8Array(readFileSync(join(folder, file)));
    const text = new TextDecoder().decode(bytes);
    const runtime = /\d\.\d(?=\.\d)/.exec(text)?.[0] === "4.3" ? spine43 : spine42;
    const data = loadSkeleton(runtime, file.endsWith(".skel") ? bytes : text, atlasOf(file));
    for (const { name: skin } of data.skins) {
      const model = fromSpine(data, { skin, runtime });
      const height = data.height || 100;
      const { corner, mesh, color, poses } = compareWithSpine(runtime, data, model, {
        skin,
        height,
      });
      console.log(
        `${file}, skin ${skin}: ${poses} poses, corners within ${percent(corner)} of the height, ` +
          `colours within ${color.toFixed(1)} of 255, ${model.skipped.length} skipped`,
      );
      if (!(Math.max(corner, mesh) <= TOLERANCE && color <= COLOR_TOLERANCE))
        throw new Error(`too far off; meshes are ${percent(mesh)} beyond their listed errors`);
    }
  } catch (error) {
    failures++;
    console.error(`${file}: ${error.message}`);
  }
}
console.log(`${files.length - failures} of ${files.length} files agree with spine-core`);
process.exitCode = failures > 0 ? 1 : 0;
