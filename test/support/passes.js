import { onTestFinished } from "vitest";

/** Counts the sparse and the dense passes of the scenes that the current test goes on to make. */
export function countPasses() {
  const counts = { sparse: 0, dense: 0 };
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports);
    const refresh = (...args) => counts[exports.refresh(...args) ? "dense" : "sparse"]++;
    return { exports: { ...exports, refresh } };
  };
  onTestFinished(() => void (WebAssembly.Instance = Instance));
  return counts;
}
