// Installs and builds whatever is missing or out of date, so that each npm script works on its own.

import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Their output goes to standard error, which leaves standard output to the script that follows.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

if (modified("node_modules/.package-lock.json") < modified("package-lock.json") - 2000) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund");
}

const sources = ["assembly", "src", "scripts"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .concat("package.json", "asconfig.json", "tsconfig.json");
const built = Math.min(modified("build/finished"), modified("dist/index.js"));
if (sources.some((path) => modified(path) > built)) run("node scripts/build.js");
