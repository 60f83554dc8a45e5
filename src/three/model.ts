import type { AnimationClip, Object3D } from "three";
import { fail, isFloat32, refuse } from "../checks.js";
import { type Clip, Prefab } from "../index.js";
import { blame } from "./blame.js";
import { entryOf, type Joint, labelOf, readJoints } from "./joints.js";
import { type Contents, readContents } from "./parts.js";
import { reachOf } from "./reach.js";
import { readClip, restClip, uniqueNames } from "./tracks.js";

/** What `fromObject3D` makes of an object. It belongs to no scene. */
export interface Model {
  /** Its top is a new empty node, whose `cullRadius` covers the animations. The object is offset 1. */
  readonly prefab: Prefab;
  /** One for each of the animations, in their order, and under their names, made unique. */
  readonly clips: readonly Clip[];
  /** The rest value of every animated property, for the option `rest` of `apply`. */
  readonly rest: Clip;
  /** What could not be carried over, each with the reason. */
  readonly skipped: readonly string[];
  /** The place in the prefab of the object or one of its descendants, or −1 for any other. */
  offsetOf(object: Object3D): number;
}

/** The meshes behind each model's prefab. */
export const CONTENTS = /* @__PURE__ */ new WeakMap<object, Contents>();

function checkObject3D(call: string, object: unknown): void {
  if (!(object as Object3D | null)?.isObject3D)
    refuse(call, "object", "an Object3D, such as a glTF's scene", object);
}

function checkPose(joint: Joint): void {
  try {
    new Prefab([{ ...entryOf(joint), parent: undefined }]);
  } catch (error) {
    throw blame(error, `fromObject3D, ${labelOf(joint.object)}`);
  }
}

/**
 * Turns an object and its descendants, posed as they are now, into a prefab, and their animations
 * into Clips. It changes neither, and costs a pass over the keys and the vertices.
 */
export function fromObject3D(object: Object3D, animations: readonly AnimationClip[] = []): Model {
  checkObject3D("fromObject3D", object);
  if (!Array.isArray(animations)) refuse("fromObject3D", "animations", "an array", animations);
  const joints = readJoints(object);
  const byOffset = [...joints.values()];
  byOffset.forEach(checkPose);

  const skipped: string[] = [];
  const contents = readContents(joints, skipped);
  for (const [i, animation] of animations.entries()) {
    if (!Array.isArray(animation?.tracks) || !(animation.duration >= 0))
      refuse("fromObject3D", `animations[${i}]`, "an AnimationClip with a duration", animation);
  }
  const read = uniqueNames(animations).map((name, i) =>
    readClip(animations[i], name, object, joints, skipped),
  );
  const tracks = read.flatMap((each) => each.tracks);
  const cullRadius = reachOf(byOffset, contents.parts, tracks);
  if (!isFloat32(cullRadius))
    fail(
      "INVALID_ARGUMENT",
      "fromObject3D",
      "a vertex or a bind matrix of the model is not finite",
    );

  const prefab = new Prefab([{ cullRadius }, ...byOffset.map(entryOf)]);
  CONTENTS.set(prefab, { ...contents, reach: cullRadius });
  return {
    prefab,
    clips: read.map(({ clip }) => clip),
    rest: restClip(tracks, byOffset),
    skipped,
    offsetOf(member) {
      checkObject3D("offsetOf", member);
      return joints.get(member)?.offset ?? -1;
    },
  };
}
