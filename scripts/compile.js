// Compiles assembly/ into build/, and writes the declarations that tie it to src/.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { MODULES } from "./kernel.js";

const DATA_BYTES = 16384;
/** Binaryen would inline these for no gain in speed, or merge their loops and so lose some. */
const CALLED = [
  "clearBits",
  "composePivoted",
  "composeSlots",
  "composeSolid",
  "composeSolidSlots",
  "edgeSlack",
  "forgetLosses",
  "lossOf",
  "nextGroup",
  "slotsWhere",
  "slotsWith",
  "unlist",
  "volume",
];
const GENERATED = "// Written by scripts/compile.js.\n";

const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const hashOf = (paths) => createHash("sha256").update(paths.map(textOf).join("\0")).digest("hex");

/** Runs asc, unless every file that it read the last time is unchanged. */
async function compile(name, entry, target, flags) {
  const base = `build/${name}.${target}`;
  const last = JSON.parse(textOf(`${base}.json`) || "null");
  if (last?.hash === hashOf(last?.paths ?? []) && existsSync(`${base}.wasm`)) return;
  const paths = ["package-lock.json", "scripts/compile.js", "scripts/kernel.js"];
  const readFile = (path) => {
    if (!existsSync(path)) return null;
    paths.push(path);
    return textOf(path);
  };
  const { default: asc } = await import("assemblyscript/asc");
  const { default: binaryen } = await import("assemblyscript/binaryen");
  function afterCompile(module) {
    // With a `memoryBase`, asc forgets that the first KiB is unused, and so folds no constant into an address.
    binaryen.setLowMemoryUnused(true);
    // The wrapper checks every address, so a load that nothing uses may go.
    binaryen.setTrapsNeverHappen(target === "release");
    // An engine finds common subexpressions itself, and the locals that would hold them gzip badly.
    binaryen.addPassToSkip("local-cse");
    for (const name of CALLED) {
      binaryen.setPassArgument("no-inline", `*/${name}`);
      module.runPasses(["no-inline"]);
    }
  }
  const transforms = [{ afterCompile }];
  const command = [entry, "--target", target, "--outFile", `${base}.wasm`, ...flags];
  const { error } = await asc.main(command, { stderr: process.stderr, readFile, transforms });
  if (error) throw error;
  writeFileSync(`${base}.json`, JSON.stringify({ paths, hash: hashOf(paths) }));
}

export async function compileModules(target) {
  for (const [place, [name, entry]] of Object.entries(MODULES).entries()) {
    const limits = [
      "--memoryBase",
      1024 + place * DATA_BYTES,
      "--lowMemoryLimit",
      (place + 1) * DATA_BYTES,
    ];
    const extras = target === "debug" ? ["--bindings", "raw"] : ["-t", `build/${name}.wat`];
    await compile(name, entry, target, [...limits.map(String), ...extras]);
  }
}

export function compileWhole() {
  return compile("whole", "assembly/index.ts", "release", []);
}

/** Declares to the kernel each value that `importsOf` gives it. */
export async function declareLayout() {
  const contents = `
    import { TRAITS } from "./src/schema/conventions.js";
    import { layOut, namespacesOf } from "./src/schema/layout.js";
    const kind = { traits: TRAITS.creator, is3d: true, usesQuaternions: true };
    export default namespacesOf(kind, layOut(0, kind), 0);`;
  const options = { stdin: { contents, resolveDir: "." }, bundle: true, format: "esm" };
  const { text } = buildSync({
    ...options,
    write: false,
  }).outputFiles[0];
  const { default: namespaces } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  let source = GENERATED;
  let place = 0;
  for (const [space, values] of Object.entries(namespaces)) {
    const members = Object.entries(values).map(([name, value]) => {
      const type = { boolean: "bool", number: "i32", object: "usize" }[typeof value];
      return `  @external("_${place++}") ${space ? "" : "export declare "}const ${name}: ${type};\n`;
    });
    source += space
      ? `export declare namespace ${space} {\n${members.join("")}}\n`
      : members.join("");
  }
  writeFileSync("build/layout.ts", source);
}

/** An interface for each module. WebAssembly returns 0 or 1 for a `bool`, and takes either form. */
export function declareSignatures() {
  const interfaces = Object.keys(MODULES).map((name) => {
    const functions = textOf(`build/${name}.debug.d.ts`).matchAll(/^ +export function (.*)$/gm);
    const members = [...functions].map(([, text]) => `  ${text}\n`).join("");
    const type = name[0].toUpperCase() + name.slice(1);
    return `export interface ${type} {\n${members.replaceAll("boolean", "number | boolean")}}\n`;
  });
  writeFileSync("build/signatures.ts", GENERATED + interfaces.join(""));
}
