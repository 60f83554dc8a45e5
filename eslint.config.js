import { join, relative, sep } from "node:path";
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** `@inline` on a function is AssemblyScript, and a syntax error to the TypeScript parser. */
const assemblyParser = {
  meta: { name: "assemblyscript" },
  parseForESLint: (code, options) =>
    typescript.parser.parseForESLint(code.replaceAll("@inline", "       "), options),
};

/** The parts of each tree, lowest first. A part may import only from those in the rows above its own. */
const LAYERS = {
  assembly: [
    ["abi"],
    ["math"],
    ["local"],
    ["propagate"],
    ["derive", "graph", "snapshot"],
    ["animate", "draw", "pose", "spatial"],
    ["rig"],
    ["core"],
    ["index"],
  ],
  src: [
    ["dirty", "errors", "types"],
    ["checks"],
    ["algebra", "kernel", "threads"],
    ["schema"],
    ["store"],
    ["graph"],
    ["snapshot", "spaces"],
    ["draw"],
    ["node"],
    ["prefab"],
    ["scene"],
    ["animate", "spatial"],
    ["rig"],
    ["index"],
    ["pixi", "spine", "three", "worker"],
  ],
  bench: [
    ["evidence", "figures", "random"],
    ["row", "workload"],
    ["baselines"],
    ["contenders"],
    ["actions", "games"],
    ["node"],
    ["rows"],
    ["harness"],
    ["main"],
  ],
};

/** The tree that a path is in, its part of that tree, and that part's row, or −1. */
function placeOf(path) {
  const [tree, name = ""] = relative(import.meta.dirname, path).split(sep);
  const part = name.replace(/\.[jt]s$/, "");
  return { tree, part, level: LAYERS[tree]?.findIndex((row) => row.includes(part)) };
}

/** Imports go one way: those of types, re-exports and `import()` too. */
const oneWay = {
  create(context) {
    const from = placeOf(context.filename);
    const check = ({ source }) => {
      if (!source?.value?.startsWith(".")) return;
      const to = placeOf(join(context.filename, "..", source.value));
      if (to.tree !== from.tree || to.part === from.part || to.level < from.level) return;
      context.report({ node: source, message: `${from.part} may not import ${to.part}.` });
    };
    return {
      Program(node) {
        if (from.level < 0) context.report({ node, message: `Add ${from.part} to LAYERS.` });
      },
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      TSImportType: check,
    };
  },
};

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
  {
    files: Object.keys(LAYERS).map((tree) => `${tree}/**/*.ts`),
    plugins: { layers: { rules: { "one-way": oneWay } } },
    rules: { "layers/one-way": "error" },
  },
];
