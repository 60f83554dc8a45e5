// Poses as games hold them: quaternions, partial inheritance, aiming, and bodies from a physics engine.

import { Dirty, type NodeProps, Scene, type Space } from "worldmatrix";
import { sampleMatrices, timeOf, updateAll } from "../actions.js";
import { type Action, LABELS, on } from "../contenders/index.js";
import { cost, lead } from "../figures.js";
import { seeded } from "../random.js";
import { type Job, ours, type Row, type Task } from "../row.js";
import { createWorkload, RADIANS } from "../workload.js";

const NODES = 100_000;
const TURRETS = 20_000;
const BODIES = 5000;

function worldOf(scene: Scene<Space, "euler" | "quaternion">, index: number): number[] {
  const length = scene.space === "3d" ? 16 : 6;
  return [...scene.views.world.subarray(index * length, (index + 1) * length)];
}

/** Gives a scene in quaternion mode the poses of the contender's. */
const updateQuaternions: Action<"views"> = (contender, workload) => {
  const scene = new Scene({ space: "3d", rotationMode: "quaternion", capacity: workload.count });
  contender.moveAll(0);
  workload.parents.forEach((parent, i) => {
    const source = contender.scene.node(i + 1);
    const node = scene.createNode({ parent: parent + 1, quaternion: source.getQuaternion() });
    node.setPosition(source.getPosition()).setScale(source.getScale());
  });
  contender.scene.dispose();
  scene.update();
  const evidence = sampleMatrices((i) => worldOf(scene, i + 1), workload);
  return { before: () => scene.markAllDirty(), run: () => scene.update(), evidence };
};

function oneInSix(space: Space, props?: NodeProps): Job {
  const action: Action<"views"> = (contender, workload) => {
    for (let i = 6; props && i <= workload.count; i += 6) contender.scene.setNodes(i, 1, props);
    return updateAll(contender, workload);
  };
  return { ...on("views", action, { space }), work: Symbol() };
}

function inheritance(space: Space): Row {
  const name = `update() in ${space.toUpperCase()} with one node in six`;
  const variants = {
    nothing: { inheritRotation: false, inheritScale: false },
    "no rotation": { inheritRotation: false },
    "no scale": { inheritScale: false },
  };
  const jobs = Object.entries(variants).map(([label, props]) => [label, oneInSix(space, props)]);
  return {
    id: `inheritance-${space}`,
    title: `${name} not inheriting`,
    slow: space === "3d",
    jobs: { Plain: oneInSix(space), ...Object.fromEntries(jobs) },
    figures: Object.keys(variants).map((label) =>
      cost(`${name} inheriting ${label}, over none`, label, "Plain"),
    ),
  };
}

type Aim = (scene: Scene, turrets: Uint32Array, target: { x: number; y: number }) => void;

/** It knows that a turret is on a hull that is at the top level, and neither scaled nor mirrored. */
const aimByHand: Aim = (scene, turrets, target) => {
  const { x, y, angle } = scene.views;
  for (let i = 0; i < turrets.length; i++) {
    const turret = turrets[i];
    const hull = turret - 1;
    const radians = Math.atan2(target.y - y[hull], target.x - x[hull]);
    angle[turret] = radians / RADIANS - angle[hull];
  }
  scene.markEach(turrets, Dirty.Rotation);
};

/** Tanks of five nodes. Each frame moves their hulls, aims their turrets and updates. */
function tanks(aim: Aim): Task {
  const workload = createWorkload({ shape: "flat", count: TURRETS + 1 });
  const scene = new Scene({ capacity: NODES });
  const hulls = Uint32Array.from({ length: TURRETS }, () => {
    const hull = scene.createNode();
    scene.createNode({ parent: scene.createNode({ parent: hull }), x: 12 });
    for (const y of [-8, 8]) scene.createNode({ parent: hull, y });
    return hull.index;
  });
  const turrets = hulls.map((hull) => hull + 1);
  const { x, y, angle } = scene.views;
  const target = { x: 0, y: 0 };
  let frame = 0;
  const before = () => {
    const t = (target.x = timeOf(++frame));
    for (let i = 0; i < TURRETS; i++) {
      x[hulls[i]] = workload.x[i + 1] + t;
      y[hulls[i]] = workload.y[i + 1] - t;
      angle[hulls[i]] = workload.angle[i + 1] + t;
    }
    scene.markEach(hulls);
  };
  const run = () => {
    aim(scene, turrets, target);
    scene.update();
  };
  before();
  run();
  return { before, run, evidence: sampleMatrices((i) => worldOf(scene, i + 1), workload) };
}

type Place = (list: Uint32Array, positions: Float32Array, rotations: Float32Array) => void;
type AnyScene = Scene<Space, "euler" | "quaternion">;

function writeFlat(scene: Scene): Place {
  const { x, y, angle } = scene.views;
  return (list, positions, rotations) => {
    for (let i = 0; i < list.length; i++) {
      const body = list[i];
      x[body] = positions[2 * i];
      y[body] = positions[2 * i + 1];
      angle[body] = rotations[i];
    }
    scene.markEach(list);
  };
}

function writeSolid(scene: Scene<"3d", "quaternion">): Place {
  const { x, y, z, quaternionX, quaternionY, quaternionZ, quaternionW } = scene.views;
  return (list, positions, rotations) => {
    for (let i = 0; i < list.length; i++) {
      const body = list[i];
      x[body] = positions[3 * i];
      y[body] = positions[3 * i + 1];
      z[body] = positions[3 * i + 2];
      quaternionX[body] = rotations[4 * i];
      quaternionY[body] = rotations[4 * i + 1];
      quaternionZ[body] = rotations[4 * i + 2];
      quaternionW[body] = rotations[4 * i + 3];
    }
    scene.markEach(list);
  };
}

/** Only the copying is timed. The bodies are every third slot of a larger scene. */
function bodies(is3d: boolean, hasParent: boolean): Task {
  const scene: AnyScene = is3d
    ? new Scene({ space: "3d", rotationMode: "quaternion", capacity: NODES })
    : new Scene({ capacity: NODES });
  const parent = scene.createNode({ x: 40, angle: 30, rotationX: is3d ? 20 : 0 });
  const list = scene.spawn(NODES - 1).filter((_, i) => i % 3 === 0 && i < 3 * BODIES);
  if (hasParent) scene.setEach(list, { parent });
  const random = seeded(8);
  const numbers = (width: number) =>
    Float32Array.from({ length: width * BODIES }, () => 360 * random() - 180);
  const [positions, rotations] = is3d ? [numbers(3), numbers(4)] : [numbers(2), numbers(1)];
  const write = is3d ? writeSolid(scene as Scene<"3d", "quaternion">) : writeFlat(scene as Scene);
  const run = () =>
    hasParent ? scene.setWorldPoses(list, positions, rotations) : write(list, positions, rotations);
  const before = () => scene.update();
  run();
  before();
  const evidence = [...list.subarray(0, 200)].map((body) => ({
    values: worldOf(scene, body),
    share: 1e-4,
  }));
  return { before, run, evidence };
}

function placing(is3d: boolean): Row {
  const space = is3d ? "3D" : "2D";
  return {
    id: `world-poses-${space.toLowerCase()}`,
    title: `Poses of 5,000 bodies in ${space}`,
    jobs: {
      setWorldPoses: ours(() => bodies(is3d, true)),
      Views: ours(() => bodies(is3d, false)),
    },
    figures: [
      cost(
        `setWorldPoses in ${space} under a parent, over writing the views at the top level`,
        "setWorldPoses",
        "Views",
      ),
    ],
  };
}

export const POSES: Row[] = [
  {
    id: "update-quaternions",
    title: "update() alone in quaternion mode, all dirty",
    jobs: {
      Quaternions: on("views", updateQuaternions, { space: "3d" }),
      Euler: on("views", updateAll, { space: "3d" }),
      [LABELS.glMatrix]: on("glMatrix", updateAll, { space: "3d" }),
    },
    figures: [
      lead("update() in quaternion mode: against Euler mode", "Quaternions", ["Euler"]),
      lead("update() in quaternion mode: against gl-matrix", "Quaternions", [LABELS.glMatrix]),
    ],
  },
  inheritance("2d"),
  inheritance("3d"),
  {
    id: "look-at",
    title: "Aim 20,000 turrets on moving hulls, and update",
    jobs: {
      lookAtEach: ours(() => tanks((scene, turrets, target) => scene.lookAtEach(turrets, target))),
      "atan2 loop": ours(() => tanks(aimByHand)),
    },
    figures: [
      lead("lookAtEach: against an atan2 loop for that one figure", "lookAtEach", ["atan2 loop"]),
    ],
  },
  placing(false),
  placing(true),
];
