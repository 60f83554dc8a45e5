// The modules that work on a memory beside its kernel. Each is made on first use, and a bundler drops its
// text with its last user.

import type { Animate, Kernel, Rig, Spatial } from "./exports.js";
import { instantiate, type Origin, originOf } from "./instance.js";
import { compileNow, type Encoded, isThisKernel } from "./module.js";

// The build replaces these.
declare const ANIMATE_MODULE: Encoded;
declare const RIG_MODULE: Encoded;
declare const SPATIAL_MODULE: Encoded;

function extension<T extends object>(encoded: Encoded) {
  const instances = new WeakMap<Kernel, T>();
  return (call: string, kernel: Kernel): T => {
    let exports = instances.get(kernel);
    if (exports) return exports;
    // worldmatrix/core.wasm has every module in it.
    if (isThisKernel(kernel)) return kernel as object as T;
    const { imports } = originOf(kernel) as Origin;
    const isShared = !(imports.env.memory.buffer instanceof ArrayBuffer);
    exports = instantiate<T>(call, compileNow(call, encoded, isShared), imports);
    instances.set(kernel, exports);
    return exports;
  };
}

export const animateKernel = /* @__PURE__ */ extension<Animate>(ANIMATE_MODULE);
export const rigKernel = /* @__PURE__ */ extension<Rig>(RIG_MODULE);
export const spatialKernel = /* @__PURE__ */ extension<Spatial>(SPATIAL_MODULE);
