// InstancedModel's pixels against three.js's own. THREE_FOLDER may name another copy of three.js.
/* global THREE, TSL, CSM, MATERIALS, forWebGL, forWebGPU */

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
        "three/webgpu": join(THREE_FOLDER, "build/three.webgpu.js"),
        "three/tsl": join(THREE_FOLDER, "build/three.tsl.js"),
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
function expectSame({ covered, differing }, name) {
  expect(covered, name).toBeGreaterThan(0.03);
  expect(differing / covered, name).toBeLessThan(0.005);
}

test.each([
  { rigged: true },
  { bindMode: "detached", material: "phong" },
  { lamp: "point", material: "cutOut" },
  { threads: 2, rigged: true, material: "tinted" },
  { material: "shader" },
  { backEnd: "WebGPU", rigged: true, threads: 2 },
  { backEnd: "WebGPU", bindMode: "detached", material: "nodes" },
  { backEnd: "WebGL", rigged: true, material: "nodes" },
])("skinned, rigid and mirrored meshes and their shadows match with %j", async (options) => {
  const stages = await open(options);
  expectSame(await stages.evaluate((s) => s.add(2, { mirrorEvery: 3 }).draw().compare()));
});

test.each([
  ["WebGLRenderer", ["basic", "normal", "backSide", "bumpy", "objectSpace"]],
  ["WebGPU", ["normal", "cutOut"]],
])("under %s, a mesh takes any other material, a clone and an override", async (backEnd, names) => {
  const stages = await open({ backEnd, material: "basic", shadows: false });
  await stages.evaluate((s) => s.add(2, { mirrorEvery: 3 }).draw().compare());
  for (const name of names) {
    const result = await stages.evaluate((s, kind) => {
      const material = MATERIALS[kind]();
      return s.edit((mesh) => (mesh.material = material)).compare();
    }, name);
    expectSame(result, name);
  }
  expectSame(
    await stages.evaluate((s) => s.edit((m) => (m.material = m.material.clone())).compare()),
  );
  await stages.evaluate((s) => void (s.stage.overrideMaterial = MATERIALS.normal()));
  expectSame(await stages.evaluate((s) => s.compare()));
});

test("hooks work as on any mesh, and reach no other crowd", async () => {
  const stages = await open({ material: "basic", shadows: false });
  const results = await stages.evaluate(async (s) => {
    const other = new s.InstancedModel(s.scene, s.model);
    s.stage.add(other);
    other.draw(
      s
        .add(2)
        .draw()
        .members.map(({ top }) => top),
    );
    const plain = await s.compare(other);
    let compiled;
    const hook = (shader) => {
      (compiled = shader).uniforms.red = { value: 0 };
      const text = shader.fragmentShader.replace(
        "#include <color_fragment>",
        "diffuseColor.r = red;",
      );
      shader.fragmentShader = `uniform float red;\n${text}`;
    };
    for (const { material } of s.instanced.children)
      for (const each of [material].flat()) each.onBeforeCompile = hook;
    const [hooked, untouched] = [await s.compare(), await s.compare(other)];

    const shared = Object.assign(new THREE.MeshBasicMaterial(), { onBeforeCompile: hook });
    s.edit((mesh) => Object.assign(mesh, { material: shared, onBeforeRender: () => {} }));
    await s.compare();
    compiled.uniforms.red.value = 0.5;
    const updated = await s.compare();

    const csm = new CSM({ camera: s.camera, parent: s.stage, cascades: 2, shadowMapSize: 64 });
    const lit = new THREE.MeshLambertMaterial();
    csm.setupMaterial(lit);
    csm.update();
    s.renderer.shadowMap.enabled = true;
    s.stage.children[0].removeFromParent();
    s.stage.children[0].material = lit;
    const cascaded = await s.edit((mesh) => (mesh.material = lit)).compare();
    return { plain, hooked, untouched, updated, cascaded };
  });
  const { hooked, ...others } = results;
  expect(hooked.differing).toBeGreaterThan(0.5 * hooked.covered);
  for (const [name, result] of Object.entries(others)) expectSame(result, name);
});

test.each(["WebGLRenderer", "WebGPU", "WebGL"])(
  "under %s, instances have their own tint, alpha and Columns, and glass is sorted",
  async (backEnd) => {
    const stages = await open({ backEnd, material: "glass", rigged: true });
    const results = await stages.evaluate(async (s) => {
      const { members } = s.add(1).add(2, { y: 1 }).add(3, { y: 2 });
      const dress = (make) =>
        members.forEach(({ twin }, i) => twin.traverse((each) => (each.material &&= make(i))));
      const shown = (mesh) => mesh.layers.set(mesh.name === "box" ? 0 : 1);
      const tintOf = (i) => [0xff8040, 0x4080ff, 0x80ff80][i % 3];
      const glass = (color, opacity) =>
        new THREE.MeshBasicMaterial({ color, opacity, transparent: true });

      s.edit(shown).edit((mesh) =>
        Object.assign(mesh, { material: glass("white", 0.9), castShadow: false }),
      );
      members.forEach(({ node }, i) => Object.assign(node, { tint: tintOf(i), alpha: 0.8 }));
      dress((i) => glass(tintOf(i), 0.72));
      const front = await s.draw().compare();
      s.camera.position.z *= -1;
      s.camera.lookAt(0, 1, 0);
      const back = await s.compare();

      const byTeam = new THREE.MeshBasicMaterial();
      byTeam.colorNode = TSL.vec3(TSL.attribute("team").div(16), 0, 0);
      byTeam.onBeforeCompile = (shader) => {
        const vertex = shader.vertexShader.replace("#include <fog_vertex>", "red = team / 16.0;");
        const fragment = shader.fragmentShader.replace(
          "#include <color_fragment>",
          "diffuseColor.rgb *= vec3(red, 0, 0);",
        );
        shader.vertexShader = `attribute float team; varying float red;\n${vertex}`;
        shader.fragmentShader = `varying float red;\n${fragment}`;
      };
      s.edit((mesh) => (mesh.material = byTeam));
      members.forEach(
        ({ node, top }, i) => (
          Object.assign(node, { tint: 0xffffff, alpha: 1 }),
          (s.team.values[top] = i)
        ),
      );
      dress((i) => new THREE.MeshBasicMaterial({ color: new THREE.Color(i / 16, 0, 0) }));
      const teams = await s.draw().compare();

      s.scene.root.alpha = 0.5;
      const faded = await s.draw().compare();
      const unseen = new THREE.MeshBasicMaterial({ colorWrite: false, depthWrite: false });
      const shadows = await s
        .edit((mesh) => Object.assign(mesh, { material: unseen, castShadow: true }))
        .compare();
      return { front, back, teams, faded, shadows };
    });
    for (const name of ["front", "back", "teams"]) expectSame(results[name], name);
    for (const name of ["faded", "shadows"]) {
      expect(results[name].strength, name).toBeGreaterThan(0.3);
      expect(results[name].strength, name).toBeLessThan(0.7);
    }
  },
);

test.each(["WebGLRenderer", "WebGPU"])(
  "under %s, levels follow the camera that renders",
  async (backEnd) => {
    const stages = await open({ backEnd, material: "normal", hasLevels: true });
    const [near, far] = await stages.evaluate(async (s) => {
      // Shadows must not choose levels for themselves.
      s.stage.children[0].position.multiplyScalar(5);
      const first = await s.add(2).draw().compare();
      const counts = () =>
        s.instanced.children.map(({ geometry }) => geometry.instanceCount).join();
      const before = counts();
      s.camera.position.z += 4;
      s.stage.children[0].castShadow = false;
      return [
        { ...first, counts: before },
        { ...(await s.compare()), counts: counts() },
      ];
    });
    expect([near.counts, far.counts]).toEqual(["4,4,2,2", "4,4,0,4"]);
    expectSame(far);
  },
);

test.each(["WebGLRenderer", "WebGPU"])("%s refuses the other's class", async (backEnd) => {
  const stages = await open({ backEnd, material: "basic", shadows: false });
  const attempt = stages.evaluate((s) => {
    const { InstancedModel } = s.renderer.isWebGPURenderer ? forWebGL : forWebGPU;
    const wrong = new InstancedModel(s.scene, s.model);
    wrong.draw([s.add(1).members[0].top]);
    s.renderer.render(new THREE.Scene().add(wrong), s.camera);
  });
  await expect(attempt).rejects.toThrow(/import it from worldmatrix\/three/);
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

test.each(["WebGLRenderer", "WebGPU", "WebGL"])(
  "under %s, it follows a growing scene and a shrinking list",
  async (backEnd) => {
    const stages = await open({ backEnd, material: "normal", shadows: false });
    expectSame(await stages.evaluate((s) => s.add(1).draw().compare()));
    expectSame(await stages.evaluate((s) => s.add(17, { y: 3 }).draw().compare()));
    expect(await stages.evaluate((s) => s.scene.capacity)).toBeGreaterThan(3000);
    const fewer = await stages.evaluate((s) => {
      for (const { twin } of s.members.splice(0, 150)) twin.removeFromParent();
      return s.draw().compare();
    });
    expectSame(fewer);
  },
);

test("it leaves out what is hidden, detached or destroyed, and its shadow", async () => {
  const stages = await open({ material: "phong" });
  const result = await stages.evaluate(async (s) => {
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
    const stale = await s.compare();
    return { stale, fresh: await s.draw().compare() };
  });
  expect(result.stale.differing, "the comparison can fail").toBeGreaterThan(0.03);
  expectSame(result.fresh);
});

test("its own transform and shadow flags apply to the whole crowd", async () => {
  const stages = await open({ material: "phong" });
  const result = await stages.evaluate(async (s) => {
    for (const each of [s.instanced, s.stock]) each.translateX(1).rotateY(1).scale.set(-1, 1, 1);
    for (const mesh of s.instanced.children) mesh.castShadow = false;
    const unshadowed = await s.add(2, { mirrorEvery: 2 }).draw().compare();
    s.instanced.castShadow = true;
    return { unshadowed, shadowed: await s.compare() };
  });
  expect(result.unshadowed.differing).toBeGreaterThan(0.01);
  expectSame(result.shadowed);
});

test("it comes back from a lost context, with or without another draw", async () => {
  const stages = await open({ material: "phong" });
  await stages.evaluate((s) => s.add(3, { mirrorEvery: 2 }).draw().compare());
  await stages.evaluate((s) => s.loseContext());
  expectSame(await stages.evaluate((s) => s.compare()));
  await stages.evaluate((s) => s.add(2, { y: 3 }).draw().loseContext());
  expectSame(await stages.evaluate((s) => s.compare()));
});

test("dispose() gives back every geometry, texture and program that it took", async () => {
  const stages = await open({ shadows: false });
  const [before, during, after] = await stages.evaluate(async (s) => {
    const { memory, programs } = s.renderer.info;
    const held = async () => (await s.compare(), { ...memory, programs: programs.length });
    s.add(2).add(2, { mirrorEvery: 2 });
    const counts = [await held()];
    s.instanced.draw([s.members[0].top]);
    await held();
    s.draw();
    counts.push(await held());
    s.instanced.dispose();
    return [...counts, await held()];
  });
  expect(during.geometries).toBeGreaterThan(before.geometries);
  expect(after).toEqual(before);
});
