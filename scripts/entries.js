// The entry points beside the main one, as package.json exports them. `worldmatrix/NAME` is built
// from src/NAME/index.ts, and has its own API report.

import { readFileSync } from "node:fs";

const { exports } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url)));

export const ENTRIES = Object.keys(exports)
  .filter((path) => path !== "." && exports[path].types)
  .map((path) => path.slice("./".length));
