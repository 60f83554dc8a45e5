// InstancedModel's pixels against three.js's own. THREE_FOLDER may name another copy of three.js.

import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { openPage } from "./pages.js";
import { ISOLATION, servePage } from "./static-server.js";

const { THREE_FOLDER } = process.env;
const { outputFiles } = await build({
  entryPoints: ["test/browser/twin-stages.js"],
  bundle: true,
  format: "esm",
  write: false,
  alias: THREE_FOLDER
    ? {
        three: join(THREE_FOLDER, "build/three.module.js"),
        "three/addons": join(THREE_FOLDER, "examples/jsm"),
      }
    : {},
});

async function open(options) {
  const page = await openPage(await servePage(outputFiles[0].text, ISOLATION), {
    width: 200,
    height: 200,
  });
  return page.evaluateHandle((given) => window.TwinStages.create(given), options);
}

/** A few pixels on edges may round the other way. */
function expectSame({ covered, differing }) {
  expect(covered).toBeGreaterThan(0.03);
  expect(differing / covered).toBeLessThan(0.005);
}

test.each([
  ...[
    "standard",
    "phong",
    "basic",
    "normal",
    "backSide",
    "cutOut",
    "bumpy",
    "tinted",
    "shader",
  ].map((material) => ({ material })),
  { bindMode: "detached" },
  { lamp: "point" },
  { threads: 2 },
])("skinned, rigid and mirrored meshes and their shadows match with %j", async (options) => {
  const stages = await open(options);
  expectSame(await stages.evaluate((s) => s.add(2, { mirrorEvery: 3 }).draw().compare()));
});

test("it takes one call for each mesh and material, with mirrored instances too", async () => {
  const stages = await open({ shadows: false });
  for (const mirrorEvery of [undefined, 2]) {
    const result = await stages.evaluate(
      (s, n) => s.add(3, { mirrorEvery: n }).draw().compare(),
      mirrorEvery,
    );
    expect(result.calls).toBe(4);
  }
});

test("it follows growth of the scene and of the palettes, over many rows, and a shrinking list", async () => {
  const stages = await open({ shadows: false });
  expectSame(await stages.evaluate((s) => s.add(1).draw().compare()));
  expectSame(await stages.evaluate((s) => s.add(17, { y: 3 }).draw().compare()));
  expect(await stages.evaluate((s) => s.scene.capacity)).toBeGreaterThan(3000);
  const fewer = await stages.evaluate((s) => {
    for (const { twin } of s.members.splice(0, 150)) twin.removeFromParent();
    return s.draw().compare();
  });
  expectSame(fewer);
});

test("it leaves out what is hidden, detached or destroyed, and its shadow", async () => {
  const stages = await open();
  const result = await stages.evaluate((s) => {
    const [hidden, limbless, detached, gone, boxless, covered] = s.add(3).draw().members;
    const member = ({ top }, name) => s.scene.node(top + s.model.prefab.offsetOf(name));
    hidden.node.visible = hidden.twin.visible = false;
    member(limbless, "left1").visible = limbless.twin.getObjectByName("left1").visible = false;
    detached.node.setParent(null);
    covered.node.setParent(s.scene.createNode({ visible: false }));
    gone.node.destroy();
    member(boxless, "box").destroy();
    for (const { twin } of [detached, gone, covered]) twin.removeFromParent();
    boxless.twin.getObjectByName("box").removeFromParent();
    const stale = s.compare();
    return { stale, fresh: s.draw().compare() };
  });
  expect(result.stale.differing, "the comparison can fail").toBeGreaterThan(0.03);
  expectSame(result.fresh);
});

test("its own transform and shadow flags apply to the whole crowd", async () => {
  const stages = await open();
  const result = await stages.evaluate((s) => {
    for (const each of [s.instanced, s.stock]) each.translateX(1).rotateY(1).scale.set(-1, 1, 1);
    for (const mesh of s.instanced.children) mesh.castShadow = false;
    const unshadowed = s.add(2, { mirrorEvery: 2 }).draw().compare();
    s.instanced.castShadow = true;
    return { unshadowed, shadowed: s.compare() };
  });
  expect(result.unshadowed.differing).toBeGreaterThan(0.01);
  expectSame(result.shadowed);
});

test("it comes back from a lost context, with or without another draw", async () => {
  const stages = await open();
  await stages.evaluate((s) => s.add(3, { mirrorEvery: 2 }).draw().compare());
  await stages.evaluate((s) => s.loseContext());
  expectSame(await stages.evaluate((s) => s.compare()));
  await stages.evaluate((s) => s.add(2, { y: 3 }).draw().loseContext());
  expectSame(await stages.evaluate((s) => s.compare()));
});

test("dispose() gives back every geometry, texture and program that it took", async () => {
  const stages = await open({ shadows: false });
  const [before, during, after] = await stages.evaluate((s) => {
    const { memory, programs } = s.renderer.info;
    const held = () => (s.compare(), { ...memory, programs: programs.length });
    s.add(2).add(2, { mirrorEvery: 2 });
    const counts = [held()];
    s.instanced.draw([s.members[0].top]);
    held();
    s.draw();
    counts.push(held());
    s.instanced.dispose();
    return [...counts, held()];
  });
  expect(during.geometries).toBeGreaterThan(before.geometries);
  expect(after).toEqual(before);
});
