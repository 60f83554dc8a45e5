// Lets Node 20 run TypeScript: `node --import ./scripts/typescript.js file.ts`.

import { existsSync, readFileSync } from "node:fs";
import { register } from "node:module";
import { transform } from "esbuild";

// Node loads the hooks a second time, on a thread of their own.
if (!import.meta.url.endsWith("?hooks")) register(`${import.meta.url}?hooks`);

/** A TypeScript file imports its neighbour `name.ts` as `./name.js`. */
export function resolve(specifier, context, next) {
  if (!specifier.startsWith(".")) return next(specifier, context);
  const source = new URL(specifier.replace(/\.js$/, ".ts"), context.parentURL);
  return next(existsSync(source) ? source.href : specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith(".ts")) return next(url, context);
  const options = { loader: "ts", target: "node20", sourcefile: url };
  const { code } = await transform(readFileSync(new URL(url)), options);
  return { format: "module", source: code, shortCircuit: true };
}
