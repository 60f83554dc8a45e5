// The module that the bundle holds. Workers have it too, which worldmatrix/core.wasm never needs to serve.

import { getInt } from "../abi/access";
import { shared } from "../abi/layout";
import { poseChunk } from "./steps";

export * from "./exports";

/** Each thread's own `shared.list` has the address of the job, and the number of the thread. */
export function runChunk(chunk: i32): void {
  poseChunk(getInt(shared.list, 0), chunk, getInt(shared.list, 1));
}
