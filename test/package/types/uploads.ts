// What a renderer uploads fits WebGPU's `writeBuffer`, as @webgpu/types declares its data.

import type { Viewport } from "worldmatrix";
import type { Frame } from "worldmatrix/worker";

declare function writeBuffer(data: BufferSource | SharedArrayBuffer): void;
declare const viewport: Viewport;
declare const frame: Frame;

writeBuffer(viewport.projection);
writeBuffer(frame.matrices);
writeBuffer(frame.matrices.subarray(6));
if (frame.indices) writeBuffer(frame.indices);
// @ts-expect-error An array over an unknown kind of buffer is what does not fit.
writeBuffer(frame.matrices as Float32Array);
