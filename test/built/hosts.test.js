// The built package where there is only the language and WebAssembly, as in a worklet.

import { readFileSync } from "node:fs";
import { createContext, runInContext } from "node:vm";
import { buildSync, transformSync } from "esbuild";
import { expect, test } from "vitest";
import { stampedKernel } from "../../scripts/kernel.js";

/** Runs `code` after the package, which is `wm`, in a context that has none of a host's globals. */
function runBare(code, globals = {}) {
  const contents = 'export * from "./dist/index.js"; export * from "./dist/worker.js";';
  const stdin = { contents, resolveDir: "." };
  const [{ text }] = buildSync({ stdin, bundle: true, globalName: "wm", write: false }).outputFiles;
  const context = createContext(globals);
  const missing = "[typeof TextDecoder, typeof atob, typeof performance].join()";
  expect(runInContext(missing, context)).toBe("undefined,undefined,undefined");
  return runInContext(text + code, context);
}

test("a scene grows, is saved and is published with no help from the host", () => {
  const code = `
    const first = new wm.Scene();
    first.createNode({ parent: first.createNode({ y: 50, angle: 90 }), x: 10 });
    first.createNodes(5000);
    const scene = wm.Scene.fromSnapshot(first.snapshot());

    const listeners = [];
    const port = {
      postMessage: (data) => listeners.forEach((listener) => listener({ data })),
      addEventListener: (type, listener) => type === "message" && listeners.push(listener),
      removeEventListener() {},
    };
    const reader = new wm.FrameReader(port);
    new wm.FramePublisher(scene, port, { transport: "shared" }).publish();
    [scene.node(2).getWorldPosition().y, reader.latest().matrices[6 * 2 + 5]].join();`;
  expect(runBare(code)).toBe("60,60");
});

// The loader reads a string of more than 192 characters in another way.
test.each(["out of range", "é".repeat(3000)])("the loader decodes abort %# there", (message) => {
  const code = `
    let env;
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
      construct: (Instance, [module, imports]) => ((env = imports.env), new Instance(module, imports)),
    });
    new wm.Scene({ wasm: new WebAssembly.Module(debugKernel) });

    // An AssemblyScript string is UTF-16, after its length in bytes.
    const { buffer } = env.memory;
    new Uint32Array(buffer)[3] = 2 * message.length;
    new Uint16Array(buffer, 16).set([...message].map((letter) => letter.charCodeAt(0)));
    env.abort(16, 16, 3, 4);`;
  expect(() => runBare(code, { message, debugKernel: stampedKernel("debug") })).toThrow(
    `abort: ${message} at ${message}:3:4`,
  );
});

test.each(["index", "worker"])("%s.js has no syntax beyond the documented browsers", (entry) => {
  const code = readFileSync(`dist/${entry}.js`, "utf8");
  const loweredFor = (target) => transformSync(code, { target }).code;
  expect(loweredFor(["chrome115", "safari16.4", "firefox90"]) === loweredFor("esnext")).toBe(true);
});
