import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { PINNED_HASH } from "../engines/simulation.js";

test("the built package gives the pinned hash in a worker", async () => {
  const simulation = JSON.stringify(new URL("../engines/simulation.js", import.meta.url));
  const code = `import(${simulation}).then(({ simulate }) =>
    require("node:worker_threads").parentPort.postMessage(simulate()))`;
  expect(await once(new Worker(code, { eval: true }), "message")).toEqual([PINNED_HASH]);
});
