// Reading and checking the arguments of an InstancedModel.

import { checkObject, checkOptions, fail, refuse } from "../checks.js";
import { type Column, type Rig, type RotationMode, Scene } from "../index.js";
import { CONTENTS, type Model } from "./model.js";
import { spheresOf } from "./reach.js";
import { instancesOf, partsOf } from "./sources.js";

export interface InstancedModelOptions {
  /** Draws this Rig's nodes, in place of instances of the prefab. It must be made from the model's prefab. */
  rig?: Rig;
  /** Each becomes a shader attribute of one float, under its name. */
  columns?: readonly Column[];
  /** Draws the model, at rest, at this part of each of the Rig's nodes, as a sword in a hand. */
  socket?: { rig: Rig; part: string | number };
}

export type Arguments = [
  scene: Scene<"3d", RotationMode>,
  model: Model,
  options?: InstancedModelOptions,
];

/** Its `socket` is an offset in the rig. */
export type Setup = ReturnType<typeof readOptions>;

const CALL = "new InstancedModel";
/** Names that three.js's shaders, or ours, declare. */
const TAKEN = /^(position|normal|tangent|color|uv\d?|skinIndex|skinWeight|wmColor|wmInstance)$/;

export function readOptions(...[scene, model, given]: Arguments) {
  if (!(scene instanceof Scene)) refuse(CALL, "scene", "a Scene", scene);
  const store = scene._open(CALL);
  if (scene.space !== "3d") fail("NEEDS_3D", CALL, "make the scene with { space: '3d' }");
  const contents =
    CONTENTS.get(model?.prefab) ?? refuse(CALL, "model", "a result of fromObject3D", model);
  checkOptions(CALL, given, ["rig", "columns", "socket"]);
  const { rig: own, columns: list = [], socket: hold } = given ?? {};

  if (!Array.isArray(list)) refuse(CALL, "columns", "an array of Columns", list);
  const columns = [...new Set<Column>(list)];
  for (const column of columns) {
    const { name } = store.userColumns.behind(CALL, "each of columns", column);
    if (TAKEN.test(name) || contents.parts.some(({ mesh }) => mesh.geometry.hasAttribute(name)))
      refuse(CALL, "a Column's name", "one that no vertex attribute has", name);
  }
  const setup = { scene, model, contents, columns, rig: undefined, socket: undefined };
  if (own === undefined && hold === undefined)
    return { ...setup, options: { columns }, source: instancesOf(scene) };

  if (hold !== undefined) checkObject(CALL, "socket", hold);
  checkOptions(CALL, hold, ["rig", "part"]);
  const holder = hold ? hold.rig : own;
  // Not `instanceof`, so that a program without rigs carries none of their code.
  if (!holder?._renderer) refuse(CALL, "rig", "a Rig", holder);
  if (own !== undefined && own !== holder) refuse(CALL, "rig", "left out, or the socket's", own);
  const rig = holder._renderer;
  if (rig.scene !== scene) refuse(CALL, "rig", "a Rig of the same scene", holder.name);
  if (!hold && rig.prefab !== model.prefab)
    refuse(CALL, "rig", "a Rig of the model's prefab", holder.name);
  const socket = hold && rig.cover(CALL, hold.part, contents.reach);
  // The `cullRadius` knows only the model's own clips, and a rig may have others, layers and controls.
  for (const [offset, { center, radius }] of hold ? [] : contents.parts.flatMap(spheresOf))
    rig.cover(CALL, offset, center.length() + radius);
  const options = { columns, rig: own, socket: hold && { ...hold } };
  return { ...setup, options, rig, socket, source: partsOf(rig, contents.joints, socket) };
}
