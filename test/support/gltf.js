// Loads glTF files with three.js, in Node.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// three.js's FileLoader reports progress with this, which Node lacks.
globalThis.ProgressEvent ??= class extends Event {};

/** Node cannot decode images or fetch files, so this leaves out textures and inlines the buffers. */
export function loadGltf(file) {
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

/** Their paths within the folder, sorted. */
export function gltfFilesIn(folder) {
  const names = folder ? readdirSync(folder, { recursive: true }) : [];
  return names.filter((name) => /\.(gltf|glb)$/.test(name)).sort();
}
