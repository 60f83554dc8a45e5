// The built package where there is only the language and WebAssembly, as in a worklet, or only the
// language and a host, as in a mini-game.

import { readFileSync } from "node:fs";
import { createContext, runInContext } from "node:vm";
import { buildSync, transformSync } from "esbuild";
import { expect, test } from "vitest";
import { PINNED_HASHES } from "../engines/hashes.js";

const PACKAGE = 'export * from "./dist/index.js"; export * from "./dist/worker.js";';

/** Runs `code` after the package, which is `wm`, in a context that has none of a host's globals. */
function runBare(code, globals = {}, contents = PACKAGE, prelude = "") {
  const stdin = { contents, resolveDir: "." };
  const [{ text }] = buildSync({ stdin, bundle: true, globalName: "wm", write: false }).outputFiles;
  const context = createContext(globals);
  const missing = "[typeof TextDecoder, typeof atob, typeof performance].join()";
  expect(runInContext(missing, context)).toBe("undefined,undefined,undefined");
  return runInContext(prelude + text + code, context);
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

/** Runs `code` where WebAssembly exists only as a `host` that loads the kernel by its path. */
function runOnHost(code, contents) {
  const platform = `
    const host = ((wasm) => ({
      Memory: wasm.Memory,
      instantiate: (imports) => wasm.instantiate(readFile("dist/core.wasm"), imports),
    }))(WebAssembly);
    delete globalThis.WebAssembly;
    delete globalThis.SharedArrayBuffer;
    delete globalThis.Atomics;
    delete globalThis.FinalizationRegistry;
    delete globalThis.WeakRef;
    // Looking up a global of a context is very slow.
    const { Math, Number } = globalThis;`;
  return runBare(
    `(async () => { ${code} })()`,
    { readFile: readFileSync, setTimeout },
    contents,
    platform,
  );
}

test("on a host with no WebAssembly, the pinned hashes hold", async () => {
  const contents = 'export * from "./test/engines/hashes.js";';
  const code = "return JSON.stringify(await wm.hashesWith({ host, threads: 2 }));";
  expect(JSON.parse(await runOnHost(code, contents))).toEqual({
    hashes: PINNED_HASHES,
    threads: "1",
  });
});

test("there, so does all that those hashes leave out", async () => {
  const code = `
    const codeOf = (action) => (async () => action())().catch((error) => error.code);
    const [scene, solid] = await Promise.all(
      ["2d", "3d"].map((space) => wm.Scene.create({ capacity: 50, space, host })),
    );
    const hp = scene.column("hp ♥", Uint8Array);
    scene.createNode({ name: "飞船", x: 30, width: 8, height: 8, columns: { "hp ♥": 9 } });
    const saved = scene.snapshot();
    scene.root.destroyAllChildren();
    scene.restore(saved);
    const ship = scene.root.getChildByName("飞船");
    const twin = ship.clone({ y: 40 });
    twin.lookAt({ x: 30, y: 0 });
    solid.instantiate(new wm.Prefab([{ z: -5, width: 2, height: 2 }]), 1);
    const size = { width: 100, height: 100 };
    const viewport = new wm.Viewport({ designSize: size, frameSize: size, policy: "show-all" });

    const listeners = [[], []];
    const [here, there] = [0, 1].map((side) => ({
      postMessage: (data) => Promise.resolve().then(() => listeners[1 - side][0]({ data })),
      addEventListener: (type, listener) => type === "message" && listeners[side].push(listener),
      removeEventListener() {},
    }));
    const reader = new wm.FrameReader(there);
    new wm.FramePublisher(scene, here).publish();
    return JSON.stringify([
      hp.values[twin.index],
      twin.getWorldAngle(),
      scene.pick({ x: 31, y: 1 }) === ship,
      scene.queryRect({ x: 0, y: 0, ...size }).length,
      scene.root.getSubtreeBounds().height,
      solid.raycast({ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: -1 }).distance,
      viewport.visibleRect.width,
      (await reader.next()).matrices[6 * twin.index + 5],
      scene.validate().length,
      await codeOf(() => scene.reserve(51)),
      await codeOf(() => new wm.Scene()),
      await codeOf(() => wm.Scene.create()),
      await codeOf(() => wm.Scene.create({ capacity: 1, threads: 2 })),
      await codeOf(() => (scene.dispose(), ship.x)),
    ]);`;
  expect(JSON.parse(await runOnHost(code))).toEqual([
    ...[9, -90, true, 2, 48, 5, 100, 40, 0, "CAPACITY"],
    ...["WASM_UNAVAILABLE", "WASM_UNAVAILABLE", "WASM_UNAVAILABLE", "DISPOSED"],
  ]);
});

test("core.wasm exports no global, which WeChat lacks on iOS", () => {
  const module = new WebAssembly.Module(readFileSync("dist/core.wasm"));
  const kinds = new Set(WebAssembly.Module.exports(module).map(({ kind }) => kind));
  expect([...kinds].sort()).toEqual(["function", "memory"]);
});

// The loader reads a string of more than 192 characters in another way.
test.each(["out of range", "é".repeat(3000)])("the loader decodes abort %# there", (message) => {
  const code = `
    let env;
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
      construct: (Instance, [module, imports]) => ((env = imports.env), new Instance(module, imports)),
    });
    new wm.Scene({ wasm: new WebAssembly.Module(kernel) });

    // An AssemblyScript string is UTF-16, after its length in bytes.
    const { buffer } = env.memory;
    new Uint32Array(buffer)[3] = 2 * message.length;
    new Uint16Array(buffer, 16).set([...message].map((letter) => letter.charCodeAt(0)));
    env.abort(16, 16, 3, 4);`;
  expect(() => runBare(code, { message, kernel: readFileSync("dist/core.wasm") })).toThrow(
    `abort: ${message} at ${message}:3:4`,
  );
});

test.each(["index", "worker"])("%s.js has no syntax beyond the documented browsers", (entry) => {
  const code = readFileSync(`dist/${entry}.js`, "utf8");
  const loweredFor = (target) => transformSync(code, { target }).code;
  expect(loweredFor(["chrome115", "safari16.4", "firefox90"]) === loweredFor("esnext")).toBe(true);
});
