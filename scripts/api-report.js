// Writes the public surface to test/package/api/. With --check, fails if it differs instead.

import { resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { ENTRIES } from "./entries.js";

const reports = [
  ["worldmatrix", "index"],
  ...ENTRIES.map((name) => [`worldmatrix-${name.replace("/", "-")}`, `${name}/index`]),
];
const quiet = { logLevel: "none" };

for (const [name, entry] of reports) {
  const types = `dist/types/src/${entry}.d.ts`;
  // The types of a renderer need the DOM, and the others must not.
  const lib = /^(pixi|three)\//.test(entry) ? ["es2022", "dom"] : ["es2022"];
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      projectFolder: resolve("."),
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: { compilerOptions: { lib, types: [] }, files: [types] },
      },
      apiReport: {
        enabled: true,
        // Some members are on a base class that is not exported.
        includeForgottenExports: /^(index|three)/.test(entry),
        reportFileName: name,
        reportFolder: "test/package/api",
        reportTempFolder: "build/api",
      },
      messages: {
        compilerMessageReporting: { default: { logLevel: "error" } },
        extractorMessageReporting: { default: quiet },
      },
    },
  });
  const { succeeded } = Extractor.invoke(config, { localBuild: !process.argv.includes("--check") });
  if (!succeeded) process.exitCode = 1;
}
