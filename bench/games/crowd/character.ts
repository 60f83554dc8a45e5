// Makes up a skinned character and its walk, as plain data.

import { mat4, quat } from "gl-matrix";
import { seeded } from "../../random.js";

export interface Track {
  node: number;
  property: "position" | "quaternion" | "scale";
  times: Float32Array;
  values: Float32Array;
}

export interface Character {
  /** Node 0 is the top, and parents come first. A pose is a position, a quaternion and a scale. */
  nodes: { parent: number; pose: number[] }[];
  tracks: Track[];
  duration: number;
  joints: number[];
  inverseBindMatrices: Float32Array;
}

export interface CharacterOptions {
  /** 24 joints, or 65. */
  body?: keyof typeof BODIES;
  /** Gives each track key times of its own, as a tool that drops needless keys does. */
  ownTimes?: boolean;
  /** The clip's length in strides, each of 18 keys. */
  strides?: number;
  /** Changes the clip, and leaves the body as it is. */
  seed?: number;
}

/** Chains of joints, each as the joint that it hangs from and its length. */
type Chains = [from: number, length: number][];

const fingers = (hand: number): Chains => Array.from({ length: 5 }, () => [hand, 4]);

// prettier-ignore
const BODIES = {
  /** Two roots, a hip and a spine to the head; forelegs; a tail; hind legs. */
  fox: [[-1, 7], [4, 3], [4, 3], [2, 3], [2, 4], [2, 4]] as Chains,
  /** A hip and a spine to the crown; arms; legs; fingers. */
  human: [[-1, 7], [3, 4], [3, 4], [0, 5], [0, 5], ...fingers(10), ...fingers(14)] as Chains,
};

/** Before the joints come the top, a group and the mesh, as in a model from a file. */
const FIRST_JOINT = 3;
const KEYS_A_STRIDE = 17;
const KEYS_A_SECOND = 24;
/** The first joints only hold the others, and have no tracks. */
const STILL_JOINTS = 2;

function createNodes(chains: Chains): Character["nodes"] {
  const random = seeded(6);
  const around = (reach: number) => reach * (2 * random() - 1);
  const nodes = [-1, 0, 0].map((parent) => ({ parent, pose: [0, 0, 0, 0, 0, 0, 1, 1, 1, 1] }));
  for (const [from, length] of chains) {
    for (let k = 0; k < length; k++) {
      const first = from < 0 ? 1 : FIRST_JOINT + from;
      const rotation = quat.fromEuler(quat.create(), around(40), around(40), around(90));
      const pose = [12 + around(6), around(3), around(3), ...rotation, 1, 1, 1];
      nodes.push({ parent: k === 0 ? first : nodes.length - 1, pose });
    }
  }
  return nodes;
}

function invertRestPose(nodes: Character["nodes"], joints: number[]): Float32Array {
  const worlds: mat4[] = [];
  for (const { parent, pose } of nodes) {
    const local = mat4.fromRotationTranslation(mat4.create(), pose.slice(3, 7), pose.slice(0, 3));
    worlds.push(parent < 0 ? local : mat4.multiply(local, worlds[parent], local));
  }
  for (const world of worlds) mat4.invert(world, world);
  return Float32Array.from(joints.flatMap((joint) => [...worlds[joint]]));
}

export function createCharacter(options: CharacterOptions = {}): Character {
  const { body = "fox", ownTimes = false, strides = 1, seed = 1 } = options;
  const random = seeded(seed);
  const nodes = createNodes(BODIES[body]);
  const joints = nodes.map((_, i) => i).slice(FIRST_JOINT);
  const duration = Math.fround((strides * KEYS_A_STRIDE) / KEYS_A_SECOND);

  /** A track through `valueAt` of a wave from −1 to 1, which repeats with each stride. */
  function swing(node: number, property: Track["property"], valueAt: (wave: number) => number[]) {
    const gaps = Math.round(strides * KEYS_A_STRIDE * (ownTimes ? 0.5 + random() : 1));
    const times = Float32Array.from({ length: gaps + 1 }, (_, k) => {
      const jitter = ownTimes && k > 0 && k < gaps ? 0.8 * (random() - 0.5) : 0;
      return (duration * (k + jitter)) / gaps;
    });
    const phase = random();
    const waveAt = (time: number) => Math.sin(2 * Math.PI * ((strides * time) / duration + phase));
    const values = Float32Array.from([...times].flatMap((time) => valueAt(waveAt(time))));
    return { node, property, times, values };
  }

  const moving = joints.slice(STILL_JOINTS);
  const [x, y, z] = nodes[moving[0]].pose;
  const tracks = moving.map((node) => {
    const radians = 0.8 * random();
    const rest = nodes[node].pose.slice(3, 7);
    return swing(node, "quaternion", (wave) => [
      ...quat.rotateZ(quat.create(), rest, radians * wave),
    ]);
  });
  tracks.push(swing(moving[0], "position", (wave) => [x, y + wave, z]));
  return { nodes, tracks, duration, joints, inverseBindMatrices: invertRestPose(nodes, joints) };
}
