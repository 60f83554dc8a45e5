import { expect, test } from "vitest";
import { openPage, textOf } from "./pages.js";
import { servePage } from "./static-server.js";

// The page's own script does the work, as code that a test evaluates is exempt from the policy.
const SCRIPT = `
import { Scene, SceneError } from "/dist/index.js";
import { FrameReader } from "/dist/worker.js";

let result;
try {
  const scene = new Scene();
  const ship = scene.createNode({ x: 100, y: 50, angle: 90 });
  const position = scene.createNode({ parent: ship, x: 10 }).getWorldPosition();
  result = { position, frame: new FrameReader(new MessageChannel().port1).latest() };
} catch (error) {
  result = { isSceneError: error instanceof SceneError, code: error.code, message: error.message };
}
document.body.appendChild(document.createElement("output")).value = JSON.stringify(result);
`;
const WORKS = { position: { x: 100, y: 60, z: 0 }, frame: null };

async function resultUnder(policy) {
  const url = await servePage(SCRIPT, policy && { "Content-Security-Policy": policy });
  // Chromium logs whatever a policy blocks.
  const page = await openPage(url, { mayLogErrors: policy !== undefined });
  return JSON.parse(await textOf(page, "output"));
}

test("the built files load from a plain module script", async () => {
  expect(await resultUnder(undefined)).toEqual(WORKS);
});

test("a strict content security policy gives WASM_UNAVAILABLE, with the remedy", async () => {
  expect(await resultUnder("default-src 'none'; script-src 'self'")).toEqual({
    isSceneError: true,
    code: "WASM_UNAVAILABLE",
    message: expect.stringContaining("add 'wasm-unsafe-eval' to script-src"),
  });
});

test("the remedy is all that a strict policy needs", async () => {
  const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";
  expect(await resultUnder(policy)).toEqual(WORKS);
});
