import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** `@inline` on a function is AssemblyScript, and a syntax error to the TypeScript parser. */
const assemblyParser = {
  meta: { name: "assemblyscript" },
  parseForESLint: (code, options) =>
    typescript.parser.parseForESLint(code.replaceAll("@inline", "       "), options),
};

/** The parts of src/, lowest first. Each may import only from those before it. */
const LAYERS = [
  ["errors.ts", "types.ts", "checks.ts", "dirty.ts"],
  ["algebra/", "kernel/"],
  ["schema/", "threads/"],
  ["store/"],
  ["graph/"],
  ["spaces/"],
  ["draw/", "snapshot/"],
  ["node/"],
  ["prefab.ts"],
  ["scene/"],
  ["animate/", "spatial/"],
  ["rig/"],
  ["index.ts"],
  ["worker/", "pixi/", "spine/", "three/"],
];

const layerRules = LAYERS.slice(0, -1).map((layer, level) => {
  const above = LAYERS.slice(level + 1).flatMap((parts) =>
    parts.map((p) => p.replace(".ts", ".js")),
  );
  const pattern = {
    regex: `^\\.\\.?/(${above.join("|").replaceAll(".", "\\.")})`,
    message: "Imports go one way: see docs/architecture.md.",
  };
  return {
    files: layer.map((part) => `src/${part.endsWith("/") ? `${part}**` : part}`),
    rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
  };
});

export default [
  { ignores: ["build", "dist"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["assembly/**/*.ts"],
    languageOptions: { parser: assemblyParser },
    // A declared namespace is how AssemblyScript groups imports, and its integers have 64 bits.
    rules: { "@typescript-eslint/no-namespace": "off", "no-loss-of-precision": "off" },
  },
  ...layerRules,
];
