// Culling: scenes that spawning has shuffled, edits in other layers, and spheres in a frustum.

import { Dirty, Scene } from "worldmatrix";
import { exactly, sampleQuads } from "../evidence.js";
import { cost, lead } from "../figures.js";
import { permutation, seeded } from "../random.js";
import { ours, rival, type Row, type Task } from "../row.js";
import { EXTENT, viewOf } from "../workload.js";

const AGEING_FRAMES = 250;
const SPHERES = 100_000;

/** One layer of sprites, of which 1% have been replaced in each of `frames`. */
function createSprites(count: number, frames: number, interpolated = false) {
  const random = seeded(5);
  const scene = new Scene({ capacity: count + 200 });
  const props = { parent: scene.createNode(), width: 12, height: 12, interpolated };
  const { x, y } = scene.views;
  const spawn = (out: Uint32Array) => {
    for (const index of scene.spawn(out.length, props, out)) {
      x[index] = (2 * random() - 1) * EXTENT;
      y[index] = (2 * random() - 1) * EXTENT;
    }
    return out;
  };
  const sprites = spawn(new Uint32Array(count));
  /** Replaces the first sprites of the list, after drawing them at random. */
  const replace = (some: Uint32Array) => {
    for (let k = 0; k < some.length; k++) {
      const other = k + Math.floor(random() * (count - k));
      const index = sprites[other];
      sprites[other] = sprites[k];
      sprites[k] = index;
    }
    scene.despawn(some);
    spawn(some);
  };
  for (let frame = 0; frame < frames; frame++) replace(sprites.subarray(0, count / 100));
  scene.update();
  const one = sprites.subarray(0, 1);
  return { scene, replaceOne: () => replace(one) };
}

function spawnAndPack(count: number, share: number): Task {
  const { scene, replaceOne } = createSprites(count, AGEING_FRAMES);
  const options = { cull: viewOf(share), reuse: true };
  const run = () => {
    replaceOne();
    return scene.pack(options);
  };
  return { run, evidence: sampleQuads(run()) };
}

function updateSprites(count: number): Task {
  const { scene } = createSprites(count, AGEING_FRAMES);
  return { before: () => scene.markAllDirty(), run: () => scene.update() };
}

function churnedRow(count: number): Row {
  const name = (shown: string) =>
    `${count.toLocaleString("en")} churned sprites, a spawn and pack() with ${shown} in view`;
  return {
    id: `cull-churned-${count}`,
    title: name("1% or 25%"),
    slow: count > 100_000,
    turns: count > 100_000 ? 3 : 9,
    jobs: {
      "1%": ours(() => spawnAndPack(count, 0.01), { work: "1%" }),
      "25%": ours(() => spawnAndPack(count, 0.25), { work: "25%" }),
      "update()": ours(() => updateSprites(count)),
    },
    figures: [cost(`${name("1%")}, over update()`, "1%", "update()")],
  };
}

/** Packs 40,000 interpolated sprites, halfway through a tick in which all have moved. */
function packMoving(share: number): Task {
  const count = 40_000;
  const { scene } = createSprites(count, 0, true);
  const { x, y, angle } = scene.views;
  angle.fill(30, 2);
  scene.markAllDirty();
  let step = 1;
  const before = () => {
    scene.beginTick();
    step = -step;
    for (let index = 2; index < 2 + count; index++) {
      x[index] += step;
      y[index] += step;
    }
    scene.markDirty(2, count, Dirty.Position);
    scene.setTickFraction(0.5);
  };
  const options = { cull: viewOf(share), reuse: true };
  before();
  return { before, run: () => scene.pack(options), evidence: sampleQuads(scene.pack(options)) };
}

/** Packs each of some moving layers of 220 sprites by itself. */
function packLayers(count: number): Task {
  const scene = new Scene({ capacity: 221 * count });
  const layers = Array.from({ length: count }, () => {
    const under = scene.createNode();
    scene.spawn(220, { parent: under, width: 12, height: 12 });
    return { under, cull: viewOf(0.25), reuse: true };
  });
  const run = () => layers.reduce((sum, options) => sum + scene.pack(options).count, 0);
  return { before: () => scene.markAllDirty(), run, evidence: exactly([run()]) };
}

type Edit = "none" | "layer" | "detached";

/** Packs 100,000 sprites and a small second layer, after replacing a node away from the sprites. */
function packAfterEdit(frames: number, edit: Edit): Task {
  const { scene } = createSprites(100_000, frames);
  const [layer, detached] = [scene.root, null].map((parent) => scene.createNode({ parent }));
  const props = { parent: layer, width: 8, height: 8 };
  const others = { ...props, parent: detached };
  const [shown, unseen] = [props, others].map((each) => scene.spawn(50, each).slice(0, 1));
  const replace = (one: Uint32Array, each: typeof props) => {
    scene.despawn(one);
    scene.spawn(1, each, one);
  };
  const options = { cull: viewOf(0.25), reuse: true };
  const run = () => {
    if (edit === "layer") replace(shown, props);
    if (edit === "detached") replace(unseen, others);
    return scene.pack(options);
  };
  return { run, evidence: sampleQuads(run()) };
}

function layersRow(age: string, frames: number): Row {
  const job = (edit: Edit) => ours(() => packAfterEdit(frames, edit));
  const figure = (where: string, label: string) =>
    cost(`pack() of a ${age} layer after an edit in ${where}, over none`, label, "No edit");
  return {
    id: `cull-layers-${age}`,
    title: `pack() of a ${age} layer of 100,000, after an edit elsewhere`,
    jobs: { "No edit": job("none"), "Other layer": job("layer"), Detached: job("detached") },
    figures: [figure("another layer", "Other layer"), figure("a detached tree", "Detached")],
  };
}

/** Spheres on a lattice of whole numbers, in no order, and a camera among them. */
async function createSpheres() {
  const three = await import("three");
  const camera = new three.PerspectiveCamera(60, 16 / 9, 1, 700.5);
  const centres = Array.from(permutation(SPHERES, seeded(6)), (i) => ({
    x: 20 * (i % 100) - 1000,
    y: 20 * (Math.floor(i / 100) % 10) - 100,
    z: 20 * Math.floor(i / 1000) - 1000,
  }));
  return { three, centres, radius: 4, view: camera.projectionMatrix };
}

async function ourFrustum(): Promise<Task> {
  const { centres, radius, view } = await createSpheres();
  const scene = new Scene({ space: "3d", capacity: SPHERES });
  for (const centre of centres) scene.spawn(1, { ...centre, cullRadius: radius });
  scene.update();
  const options = { out: new Uint32Array(SPHERES) };
  const run = () => scene.inView(view.elements, options);
  return { run, evidence: exactly(run().map((index) => index - 1)) };
}

async function theirFrustum(): Promise<Task> {
  const { three, centres, radius, view } = await createSpheres();
  const spheres = centres.map(
    ({ x, y, z }) => new three.Sphere(new three.Vector3(x, y, z), radius),
  );
  const frustum = new three.Frustum();
  const found = new Uint32Array(SPHERES);
  const run = () => {
    frustum.setFromProjectionMatrix(view);
    let count = 0;
    for (let i = 0; i < SPHERES; i++) if (frustum.intersectsSphere(spheres[i])) found[count++] = i;
    return count;
  };
  return { run, evidence: exactly(found.subarray(0, run())) };
}

export const CULLING: Row[] = [
  churnedRow(100_000),
  churnedRow(1_000_000),
  {
    id: "cull-moving",
    title: "pack() of 40,000 interpolated sprites that all move",
    jobs: {
      "3%": ours(() => packMoving(0.03), { work: "3%" }),
      All: ours(() => packMoving(1), { work: "all" }),
    },
    figures: [cost("pack() of moving sprites with 3% in view, over all in view", "3%", "All")],
  },
  {
    id: "cull-under",
    title: "A pack() for each layer of 220 sprites",
    jobs: {
      "50": ours(() => packLayers(50), { work: "50" }),
      "500": ours(() => packLayers(500), { work: "500" }),
    },
    figures: [cost("A pack() for each of 500 layers, over 50", "500", "50")],
  },
  layersRow("fresh", 0),
  layersRow("churned", AGEING_FRAMES),
  {
    id: "cull-frustum",
    title: "100,000 spheres against a frustum",
    jobs: { "inView()": ours(ourFrustum), "three.js": rival(theirFrustum) },
    figures: [
      lead("inView() of 100,000 spheres: against three.js's Frustum", "inView()", ["three.js"]),
    ],
  },
];
