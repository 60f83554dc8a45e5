// A skeleton that spine-core poses. All that differs between 4.2 and 4.3 is here.

import type * as Spine from "@esotericsoftware/spine-core";
import { fail, refuse } from "../checks.js";
import { type Affine, finite, RADIANS, ZERO } from "./affine.js";

export type Runtime = typeof Spine;
export const CALL = "fromSpine";

/** 4.3 keeps in `pose` and `appliedPose` what 4.2 has on the object itself. */
const applied = <T>(posed: T): T => (posed as { appliedPose?: T }).appliedPose ?? posed;
const keyed = <T>(posed: T): T => (posed as { pose?: T }).pose ?? posed;

/** The members that 4.3 renamed, or that take other arguments there. */
interface Skeleton43 {
  constraints: Spine.TransformConstraint[];
  physics: Spine.Skeleton["physicsConstraints"];
  setupPose(): void;
}

/** Refuses data that this runtime did not load, or has misread. */
export function checkData(runtime: Runtime, data: Spine.SkeletonData): void {
  const own = "BonePose" in runtime ? "4.3" : "Inherit" in runtime ? "4.2" : "4.1 or older";
  const [, theirs] = /^(\d+\.\d+)/.exec(String(data?.version)) ?? [];
  if (own.length > 3 || (theirs && theirs !== own)) {
    const versions = `the skeleton is from Spine ${data?.version}, and spine-core is ${own}`;
    const problem = `${versions}; export it from Spine 4.2 or 4.3, and install that spine-core`;
    fail("INVALID_ARGUMENT", CALL, problem);
  }
  if (data instanceof runtime.SkeletonData) return;
  const expected = `what readSkeletonData() of spine-core ${own} gave (pass another copy of it as \`runtime\`)`;
  refuse(CALL, "skeletonData", expected, data);
}

export class Puppet {
  readonly runtime: Runtime;
  readonly skeleton: Spine.Skeleton;
  /** Each bone as it is keyed, and as the constraints leave it. */
  readonly keyed: readonly Spine.Bone[];
  readonly bones: readonly Spine.Bone[];
  readonly slots: readonly Spine.Slot[];
  readonly order: readonly Spine.Slot[];
  /** The bones that a constraint places in the world, whatever their parents do. */
  readonly steered: readonly Spine.BoneData[];
  readonly physics: Spine.Skeleton["physicsConstraints"];
  readonly #as43: Skeleton43 | undefined;

  constructor(runtime: Runtime, data: Spine.SkeletonData, skins: readonly string[]) {
    const skeleton = new runtime.Skeleton(data);
    const skin = new runtime.Skin("all");
    for (const name of skins) skin.addSkin(data.findSkin(name) as Spine.Skin);
    skeleton.setSkin(skin);
    // Spine's PixiJS runtime turns every skeleton over, with `Skeleton.yDown`.
    if (skeleton.scaleY < 0) skeleton.scaleY = -1;
    this.runtime = runtime;
    this.skeleton = skeleton;
    this.keyed = skeleton.bones.map(keyed);
    this.bones = skeleton.bones.map(applied);
    this.slots = skeleton.slots.map(applied);
    this.order = applied(skeleton.drawOrder);
    this.#as43 = "setupPose" in skeleton ? (skeleton as unknown as Skeleton43) : undefined;
    const all = this.#as43?.constraints ?? [
      ...skeleton.transformConstraints,
      ...skeleton.pathConstraints,
    ];
    const steering = all.filter((each) => each.active && !(each instanceof runtime.IkConstraint));
    this.steered = steering.flatMap(({ data }) => data.bones ?? []);
    this.physics = (this.#as43?.physics ?? skeleton.physicsConstraints).filter(
      (each) => each.active,
    );
    this.pose(undefined, 0);
  }

  pose(animation: Spine.Animation | undefined, time: number, physics?: Spine.Physics): void {
    const { skeleton } = this;
    if (this.#as43) this.#as43.setupPose();
    else skeleton.setToSetupPose();
    // Over the setup pose and at full weight, zeros for the other arguments suit both versions.
    animation?.apply(skeleton, time, time, false, [], 1, 0, 0);
    skeleton.updateWorldTransform(physics ?? this.runtime.Physics.none);
  }

  /** Spine's own arithmetic can give NaN under a scale of 0, which draws nothing. */
  world(bone: number): Affine {
    const { a, b, c, d, worldX, worldY } = this.bones[bone];
    return finite([a, c, b, d, worldX, worldY]) ?? ZERO;
  }

  /** What the bone's own numbers say, whatever it inherits. */
  local(bone: number): Affine {
    const b = this.bones[bone];
    const [x, y, rotation, sx, sy, shearX, shearY] = this.#as43
      ? [b.x, b.y, b.rotation, b.scaleX, b.scaleY, b.shearX, b.shearY]
      : [b.ax, b.ay, b.arotation, b.ascaleX, b.ascaleY, b.ashearX, b.ashearY];
    const [u, v] = [(rotation + shearX) * RADIANS, (rotation + shearY) * RADIANS];
    const { cos, sin } = Math;
    return finite([sx * cos(u), sx * sin(u), -sy * sin(v), sy * cos(v), x, y]) ?? ZERO;
  }

  /** In the world: x, y, x, y… */
  vertices(slot: number, shape: Spine.Attachment): number[] {
    const [attachment, out] = [shape as Spine.VertexAttachment, []];
    const rest = [this.skeleton.slots[slot], 0, attachment.worldVerticesLength, out, 0, 2];
    const all = this.#as43 ? [this.skeleton, ...rest] : rest;
    Reflect.apply(attachment.computeWorldVertices, attachment, all);
    return out;
  }
}
