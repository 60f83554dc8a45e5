// The package as its users get it: installed outside the checkout, from a tarball and from git.

import { spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { kernelDefines, MODULES } from "../../scripts/kernel.js";

const scratch = mkdtempSync(join(tmpdir(), "worldmatrix-"));
const tool = (name) => resolve("node_modules/.bin", name);
// The settings that npm passes to this script are those of the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|config_local)/.test(name)),
);

function run(cwd, command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return stdout.trim();
}

/** TypeScript's own declarations would take most of the time. */
function expectToCompile(folder, options, ...files) {
  const always = ["--strict", "--noEmit", "--skipDefaultLibCheck", "--target", "es2022"];
  expect(run(folder, tool("tsc"), ...always, ...options.split(" "), ...files)).toBe("");
}

function projectWith(name, ...sources) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", "install", "--no-audit", "--no-fund", ...sources);
  return folder;
}

const IMPORTS = `import { Scene, SceneError } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";`;
const USE = `
const scene = new Scene();
const gun = scene.createNode({ parent: scene.createNode({ x: 100, y: 50, angle: 90 }), x: 10 });
try { new FramePublisher(scene, null); }
catch (error) { console.log(String([gun.getWorldPosition().y, error instanceof SceneError])); }`;
const PRINTED = "60,true";

function runFile(folder, name, code) {
  writeFileSync(join(folder, name), code);
  return run(folder, process.execPath, name);
}

let tarball;
let project;

beforeAll(() => {
  const name = run(
    ".",
    "npm",
    "pack",
    "--ignore-scripts",
    "--silent",
    "--pack-destination",
    scratch,
  );
  tarball = join(scratch, name);
  project = projectWith("from-tarball", tarball);
  writeFileSync(join(project, "main.js"), IMPORTS + USE);
});
afterAll(() => rmSync(scratch, { recursive: true }));

test("it brings no dependency, and works by import and by require", () => {
  expect(readdirSync(join(project, "node_modules")).filter((name) => name[0] !== ".")).toEqual([
    "worldmatrix",
  ]);
  expect(run(project, process.execPath, "main.js")).toBe(PRINTED);
  const requires = IMPORTS.replace(/import (.*) from (.*);/g, "const $1 = require($2);");
  expect(runFile(project, "main.cjs", requires + USE)).toBe(PRINTED);
});

test("importing it compiles nothing, and core.wasm can take the inlined kernel's place", () => {
  const code = `import { readFileSync } from "node:fs";
    const wasm = new WebAssembly.Module(readFileSync(new URL(import.meta.resolve("worldmatrix/core.wasm"))));
    WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: () => process.exit(1) });
    const { Scene } = await import("worldmatrix");
    console.log(String(new Scene({ wasm }).createNode({ x: 7 }).getWorldMatrix()[12]));`;
  expect(runFile(project, "module.js", code)).toBe("7");
});

async function bundle(contents) {
  const stdin = { contents, resolveDir: project };
  return (await esbuild.build({ stdin, bundle: true, minify: true, write: false })).outputFiles[0]
    .text;
}

const bundleOf = (name) => bundle(`import { ${name} } from "worldmatrix"; console.log(${name});`);
const gzippedKB = (code) => gzipSync(code, { level: 9 }).length / 1000;

test("esbuild bundles it with no plugin, and drops the kernel if no Scene is used", async () => {
  expect(runFile(scratch, "esbuild.mjs", await bundle(IMPORTS + USE))).toBe(PRINTED);
  expect(gzippedKB(await bundleOf("Viewport"))).toBeLessThan(10);
});

test("a program that imports only Scene gets no other class, and stays within its size", async () => {
  const code = await bundleOf("Scene");
  const others = ["Clip", "Skin", "SpatialIndex", "Prefab", "Viewport"];
  const whole = await bundleOf(["Scene", ...others].join());
  for (const name of others) {
    expect(
      [whole, code].map((each) => each.includes(`"${name}"`)),
      name,
    ).toEqual([true, false]);
  }
  console.log(`Scene alone is ${gzippedKB(code).toFixed(1)} KB, minified and gzipped`);
  expect(gzippedKB(code)).toBeLessThanOrEqual(78);
});

const EXTENSIONS = Object.keys(MODULES).filter((name) => name !== "core");

test.each(EXTENSIONS)("a program that imports only Scene gets no %s kernel", async (name) => {
  const shortNames = JSON.parse(readFileSync("build/short-names.json", "utf8"));
  const [text] = JSON.parse(kernelDefines("release", shortNames)[`${name.toUpperCase()}_MODULE`]);
  // The longest stretch that a minifier has no reason to escape.
  const [stretch] = text.split(/[\\'"`$<]/).sort((a, b) => b.length - a.length);
  const bundles = [
    await bundle('import * as all from "worldmatrix"; console.log(all);'),
    await bundleOf("Scene"),
  ];
  expect(bundles.map((code) => code.includes(stretch))).toEqual([true, false]);

  const [own, core] = [name, "core"].map((each) =>
    WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(`build/${each}.release.wasm`)))
      .filter(({ kind }) => kind === "function")
      .map((entry) => entry.name),
  );
  // Every module that threads can work in has a `runChunk` of its own.
  expect(own.filter((each) => each !== "runChunk" && core.includes(each))).toEqual([]);
});

test("Vite bundles it with no plugin", async () => {
  const build = { write: false, rollupOptions: { input: join(project, "main.js") } };
  const { output } = await vite.build({
    root: project,
    configFile: false,
    logLevel: "error",
    build,
  });
  expect(runFile(scratch, "vite.mjs", output[0].code)).toBe(PRINTED);
});

test("a bundled and minified program starts its workers, and builds with no warning", async () => {
  const input = join(project, "threads.js");
  const code = `import { Scene } from "worldmatrix";
    Scene.create({ capacity: 100_000, threads: 3 }).then((scene) => {
      scene.createNodes(100_000);
      console.log([scene.update(), scene.threads].join());
    });`;
  writeFileSync(input, code);
  for (const options of [
    { platform: "browser", keepNames: true, target: "es2020" },
    { platform: "node", format: "cjs" },
  ]) {
    const { warnings, outputFiles } = await esbuild.build({
      ...{ entryPoints: [input], bundle: true, minify: true, write: false },
      ...options,
    });
    expect(warnings).toEqual([]);
    expect(runFile(scratch, "threads.cjs", outputFiles[0].text)).toBe("100000,3");
  }
  const customLogger = { ...vite.createLogger("silent"), warn: vi.fn(), warnOnce: vi.fn() };
  const build = { write: false, minify: true, rollupOptions: { input } };
  const { output } = await vite.build({ root: project, configFile: false, customLogger, build });
  expect([...customLogger.warn.mock.calls, ...customLogger.warnOnce.mock.calls]).toEqual([]);
  expect(output).toHaveLength(1);
  expect(runFile(scratch, "threads.mjs", output[0].code)).toBe("100000,3");
});

test("its types need neither the DOM nor Node, and know a 3D scene's views", () => {
  writeFileSync(
    join(project, "typed.ts"),
    `${IMPORTS}
    const solid = new Scene({ space: "3d", onGrow: (views) => views.z.length });
    export const used: [Float32Array, Scene, unknown] = [solid.views.z, solid, [SceneError, FramePublisher]];
    // @ts-expect-error A 2D scene has no z.
    new Scene().views.z.length;
    // @ts-expect-error The slot is private.
    solid.root._slot;`,
  );
  expectToCompile(project, "--module nodenext --lib es2022", "typed.ts");
});

test.each([
  "--module nodenext",
  "--module esnext --moduleResolution bundler",
  "--module esnext --moduleResolution node10 --ignoreDeprecations 6.0",
])("the programs in types/ compile with %s", (resolution) => {
  cpSync("test/package/types", join(project, "types"), { recursive: true });
  const files = readdirSync("test/package/types").map((name) => `types/${name}`);
  expectToCompile(project, `--lib es2022,dom ${resolution}`, ...files);
});

test("without three.js, only worldmatrix/three fails to load, and it names what is missing", () => {
  const code = 'await import("worldmatrix/three").catch((error) => console.log(error.message));';
  expect(runFile(project, "no-three.js", code)).toContain("Cannot find package 'three'");
});

test("with three.js, worldmatrix/three runs, shares the classes of both, and has types", () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const peers = ["three", "@types/three"].map((name) => `${name}@${devDependencies[name]}`);
  const folder = projectWith("with-three", tarball, ...peers);
  const code = `import { BoxGeometry, Group, Mesh } from "three";
    import { Scene, SceneError } from "worldmatrix";
    import { fromObject3D, InstancedModel } from "worldmatrix/three";
    const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
    const model = fromObject3D(new Mesh(new BoxGeometry()));
    const boxes = new InstancedModel(scene, model);
    boxes.draw(scene.instantiate(model.prefab, 3));
    const [mesh] = new Group().add(boxes, new InstancedModel(new Scene({ space: "3d" }), model)).children[0].children;
    try { boxes.draw([0.5]); }
    catch (error) { console.log(String([mesh instanceof Mesh, mesh.visible, error instanceof SceneError])); }`;
  expect(runFile(folder, "main.js", code)).toBe("true,true,true");
  writeFileSync(join(folder, "typed.ts"), code);
  expectToCompile(folder, "--skipLibCheck --module nodenext", "typed.ts");
});

test("without PixiJS, only worldmatrix/pixi fails to load, and it names what is missing", () => {
  const code = 'await import("worldmatrix/pixi").catch((error) => console.log(error.message));';
  expect(runFile(project, "no-pixi.js", code)).toContain("Cannot find package 'pixi.js'");
});

test("with PixiJS, worldmatrix/pixi runs, shares the classes of both, and has types", () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const folder = projectWith("with-pixi", tarball, `pixi.js@${devDependencies["pixi.js"]}`);
  const code = `import { Container, DOMAdapter, Texture } from "pixi.js";
    import { Scene, SceneError } from "worldmatrix";
    import { SceneSprites } from "worldmatrix/pixi";
    DOMAdapter.set({ ...DOMAdapter.get(), createCanvas: () => Object({ getContext: () => null }) });
    const scene = new Scene();
    scene.createNode({ width: 30, height: 10 });
    const frame = scene.column("frame", Uint8Array);
    const sprites = new Container().addChild(new SceneSprites({ scene, textures: [Texture.WHITE], frame }));
    sprites.draw({ under: scene.root });
    try { sprites.draw(Object({ cul: 1 })); }
    catch (error) { console.log(String([sprites.width, error instanceof SceneError])); }`;
  writeFileSync(join(folder, "main.js"), code);
  writeFileSync(join(folder, "typed.ts"), code);
  // PixiJS reads `navigator` as it loads, and Node 20 has none.
  const start = 'globalThis.navigator ??= { userAgent: "" }; await import("./main.js");';
  expect(runFile(folder, "start.js", start)).toBe("30,true");
  expectToCompile(folder, "--skipLibCheck --module nodenext", "typed.ts");
});

test("publint and arethetypeswrong find nothing", () => {
  expect(run(".", tool("publint"), "--strict", tarball)).toContain("All good");
  const report = run(
    ".",
    tool("attw"),
    tarball,
    "--profile",
    "esm-only",
    "--exclude-entrypoints",
    "core.wasm",
  );
  expect(report).toContain("worldmatrix/worker");
});

test("the public surface is the one in the API reports, which `npm run api` rewrites", () => {
  run(".", process.execPath, "scripts/api-report.js", "--check");
  const exported = runFile(
    project,
    "names.js",
    'console.log(Object.keys(await import("worldmatrix")).join())',
  );
  const report = readFileSync("test/package/api/worldmatrix.api.md", "utf8");
  const reported = report.matchAll(/^export (?:class|const|function) (\w+)/gm);
  expect(exported.split(",")).toEqual(Array.from(reported, ([, name]) => name).sort());
});

test("the last commit installs from a git URL", () => {
  const folder = projectWith("from-git", `git+${pathToFileURL(resolve("."))}`);
  expect(runFile(folder, "main.js", IMPORTS + USE)).toBe(PRINTED);
});
