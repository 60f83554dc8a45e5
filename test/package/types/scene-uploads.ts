// A scene's views and results fit WebGPU's `writeBuffer`, as @webgpu/types declares its data.

import type { Packed, Scene, Views } from "worldmatrix";

declare function writeBuffer(data: BufferSource | SharedArrayBuffer): void;
declare const scene: Scene;
declare const solid: Scene<"3d">;
declare const views: Views;
declare const packed: Packed;

[scene.views.world, scene.views.parent, solid.views.z, views.local.subarray(6)].forEach(
  writeBuffer,
);
[packed.matrices, packed.indices, scene.pack().matrices].forEach(writeBuffer);
[scene.drawOrder(), scene.changedIndices(), scene.spawn(1)].forEach(writeBuffer);
writeBuffer(scene.queryRect({ x: 0, y: 0, width: 1, height: 1 }));
const matrix = scene.root.getWorldMatrix();
writeBuffer(matrix);
