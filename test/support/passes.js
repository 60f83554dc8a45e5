import { onTestFinished } from "vitest";
import { ANY_DIRTY } from "../../assembly/abi/constants.js";
import { TRAITS } from "../../src/schema/conventions.js";
import { importsOf, layOut } from "../../src/schema/layout.js";

/** Where a column is, by the `layout` that a kernel imports. */
export function addressOf(imported, column) {
  const kind = { traits: TRAITS.creator, is3d: false, usesQuaternions: false };
  const layout = layOut(0, kind, new ArrayBuffer(layOut(0, kind).byteLength));
  const imports = importsOf(kind, layout);
  const { byteOffset } = layout.columns[column];
  return imported[Object.keys(imports).find((name) => imports[name] === byteOffset)];
}

/** Lets `watch(exports, imports)` see or replace each kernel that the current test goes on to make. */
function watchKernels(watch) {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports);
    return { exports: { ...exports, ...watch(exports, imports) } };
  };
  onTestFinished(() => void (WebAssembly.Instance = Instance));
}

/** Counts the sparse and the dense passes of the scenes that the current test goes on to make. */
export function countPasses() {
  const counts = { sparse: 0, dense: 0 };
  watchKernels((exports, { env, layout }) => {
    const state = new Int32Array(env.memory.buffer, addressOf(layout, "state"));
    const refresh = () => counts[exports.refresh() ? "dense" : "sparse"]++;
    const update = () => {
      if (state[ANY_DIRTY]) refresh();
      return exports.update();
    };
    return { refresh, update };
  });
  return counts;
}

/** The `exports` and `imports` of the kernel of the scene that was last made or grown. */
export function latestKernel() {
  const latest = {};
  watchKernels((exports, imports) => void Object.assign(latest, { exports, imports }));
  return latest;
}
