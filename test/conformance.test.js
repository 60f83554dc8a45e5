import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { replayMatrices, replayViewports } from "./conformance/replay.js";
import { xy } from "./support/shapes.js";

const fixture = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}`, import.meta.url)));

test.each([
  ["cocos2d-x-3.2.json", replayMatrices],
  ["cocos2d-x-3.17.2.json", replayMatrices],
  ["viewports.json", replayViewports],
])("%s replays within its tolerances", (name, replay) => {
  const { count, mismatches } = replay(fixture(name));
  expect(mismatches).toEqual([]);
  expect(count).toBeGreaterThan(2000);
});

test("the replay notices the wrong convention", () => {
  const recording = { ...fixture("cocos2d-x-3.2.json"), convention: "cocos2d-x" };
  expect(replayMatrices(recording).mismatches.length).toBeGreaterThan(0);
});

test.each(["cocos2d-x", "cocos2d-x-3.2"])("the worked example holds under %s", (convention) => {
  const scene = new Scene({ convention });
  const size = { width: 27, height: 40 };
  const s1 = scene.createNode({ ...size, x: 20, y: 40, anchorX: 0, anchorY: 0 });
  const s2 = scene.createNode({ ...size, x: -15, y: -30, anchorX: 1, anchorY: 1 });
  const row = (node, point) => [
    ...xy(node.convertToNodeSpace(point)),
    ...xy(node.convertToWorldSpace(point)),
    ...xy(node.convertToNodeSpaceAR(point)),
    ...xy(node.convertToWorldSpaceAR(point)),
  ];
  expect(row(s1, { x: -15, y: -30 })).toEqual([-35, -70, 5, 10, -35, -70, 5, 10]);
  expect(row(s2, { x: 20, y: 40 })).toEqual([62, 110, -22, -30, 35, 70, 5, 10]);
});
