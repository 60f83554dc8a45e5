// The builds of worldmatrix that the jobs can run on.

import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** A build is a folder laid out as this one: package.json, dist/, and the jobs in build/bench/. */
export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The label of one of our jobs on the build that `--against` names. */
export const onOtherBuild = (label: string): string => `${label} (other build)`;

export function readPackage(folder: string) {
  return JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8")) as {
    version: string;
    exports: Record<string, { default?: string }>;
  };
}

/** The modules of the package, as pairs of a specifier and a path. */
export function entryPoints(): [string, string][] {
  return Object.entries(readPackage(".").exports).flatMap(([name, { default: path }]) =>
    path ? [[`worldmatrix${name.slice(1)}`, path] as [string, string]] : [],
  );
}

/** Makes a build in which `worldmatrix` means another `entry`, and returns its folder. */
export async function stageOtherBuild(entry: string): Promise<string> {
  const folder = join(ROOT, "build/against");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  cpSync(dirname(entry), join(folder, "dist"), { recursive: true });
  for (const path of ["package.json", "build/bench"]) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  // A missing export would stop every row from loading. As `undefined`, it stops only its users.
  const loadedByAll = ["worldmatrix", "worldmatrix/worker"];
  for (const [specifier, path] of entryPoints().filter(([name]) => loadedByAll.includes(name))) {
    const original = join(dirname(entry), basename(path));
    const known = existsSync(original) ? await import(pathToFileURL(original).href) : {};
    const names = Object.keys(await import(specifier)).filter((name) => !(name in known));
    const aliases = names.map((name) => `absentExport as ${name}`);
    appendFileSync(join(folder, path), `\nlet absentExport;\nexport { ${aliases} };\n`);
  }
  return folder;
}
