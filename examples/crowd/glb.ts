// Reads a .glb, or says in plain words why it cannot.

import { type AnimationClip, LoadingManager, type Object3D } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export interface Source {
  scene: Object3D;
  animations: AnimationClip[];
}

const HEADER_BYTES = 12;

const draco = new DRACOLoader();

export async function readGlb(file: File): Promise<Source> {
  if ((await file.slice(0, 4).text()) !== "glTF")
    throw new Error("It is not a .glb file. Export it as binary glTF, with everything embedded.");
  const bytes = await file.arrayBuffer();
  const length = file.size < HEADER_BYTES ? HEADER_BYTES : new DataView(bytes).getUint32(8, true);
  if (file.size < length)
    throw new Error(
      `It is cut short, at ${file.size} of ${length} bytes. Copy or export it again.`,
    );
  const manager = new LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/.test(url)) return url;
    throw new Error(`It needs another file, ${url}. Export it with everything embedded.`);
  });
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(draco);
  const gltf = await loader.parseAsync(bytes, "").catch((error: Error & { error?: string }) => {
    if (/KTX2/.test(error.message))
      throw new Error("This page has no decoder for KTX2 textures. Export it without them.");
    if (error instanceof RangeError)
      throw new Error("It is damaged: its data is shorter than it says.");
    throw new Error(`three.js could not read it: ${error.message ?? error.error}`);
  });
  if (!gltf.scene) throw new Error("It has no scene.");
  return gltf;
}
