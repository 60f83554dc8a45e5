// Measures what quads and clips cannot show.

import type * as Spine from "@esotericsoftware/spine-core";
import { type Affine, apply } from "./affine.js";
import { fit, type Holder } from "./pictures.js";
import type { Puppet } from "./puppet.js";
import type { SpineSkipped } from "./types.js";

type Clipping = Spine.ClippingAttachment & { inverse?: boolean };

/** How far a point lies from a polygon's outline, and whether it is inside. */
function locate(x: number, y: number, polygon: readonly number[]): [number, boolean] {
  let [least, isInside] = [Infinity, false];
  for (let i = 0, j = polygon.length - 2; i < polygon.length; j = i, i += 2) {
    const [px, py] = [x - polygon[i], y - polygon[i + 1]];
    const [ex, ey] = [polygon[j] - polygon[i], polygon[j + 1] - polygon[i + 1]];
    const along = Math.min(Math.max((px * ex + py * ey) / (ex * ex + ey * ey) || 0, 0), 1);
    least = Math.min(least, Math.hypot(px - along * ex, py - along * ey));
    if (py < 0 !== py < ey && px < (ex * py) / ey) isInside = !isInside;
  }
  return [least, isInside];
}

export class Losses {
  readonly #puppet: Puppet;
  readonly #found = new Map<string, SpineSkipped>();

  /** The puppet is in its setup pose. This lists also what no animation shows. */
  constructor(puppet: Puppet, holders: readonly Holder[]) {
    this.#puppet = puppet;
    for (const { slot, pictures } of holders) {
      const { name, blendMode } = puppet.skeleton.data.slots[slot];
      if (blendMode > puppet.runtime.BlendMode.Additive) this.note("blend mode", name, slot, 1);
      for (const [{ attachment, places }] of pictures.values()) {
        const vertices = places && puppet.vertices(slot, attachment);
        if (vertices) this.note("mesh", attachment.name, slot, fit(places, vertices)[1]);
      }
    }
  }

  note(kind: SpineSkipped["kind"], name: string, slot: number, error: number): void {
    const key = `${kind} ${slot} ${name}`;
    const known = this.#found.get(key);
    const owner = this.#puppet.skeleton.data.slots[slot];
    if (!known) this.#found.set(key, { kind, name, ...(owner && { slot: owner.name }), error });
    else if (error > known.error) known.error = error;
  }

  /** Looks at the puppet as it stands, with the quad of each slot that shows one. */
  watch(quads: readonly (Affine | undefined)[]): void {
    const puppet = this.#puppet;
    let clip: { by: Clipping; slot: number; polygon: number[] } | undefined;
    for (const { data, bone } of puppet.order) {
      const { attachment, darkColor: dark } = puppet.slots[data.index];
      const quad = quads[data.index];
      const darkness = quad && dark && Math.max(dark.r, dark.g, dark.b);
      if (darkness) this.note("two-color tint", data.name, data.index, darkness);
      if (!clip && bone.active && attachment instanceof puppet.runtime.ClippingAttachment) {
        const polygon = puppet.vertices(data.index, attachment);
        clip = { by: attachment, slot: data.index, polygon };
        continue;
      }
      for (let corner = 0; clip && quad && corner < 4; corner++) {
        const [x, y] = apply(quad, (corner & 1) - 0.5, (corner >> 1) - 0.5);
        const [gap, isInside] = locate(x, y, clip.polygon);
        const error = isInside === !clip.by.inverse ? 0 : gap || 0;
        this.note("clipping", clip.by.name, clip.slot, error);
      }
      if (clip?.by.endSlot === data) clip = undefined;
    }
  }

  /** Plays each animation once with physics, to see how far that moves the bones. */
  list(): SpineSkipped[] {
    const puppet = this.#puppet;
    const { skeleton, runtime, physics: springs } = puppet;
    const tips = () =>
      springs.map(({ data: { bone } }) => apply(puppet.world(bone.index), bone.length, 0));
    for (const { data } of springs) this.note("physics", data.name, -1, 0);
    for (const animation of springs.length > 0 ? skeleton.data.animations : []) {
      for (let time = 0; time <= animation.duration; time += 1 / 60) {
        puppet.pose(animation, time);
        const still = tips();
        skeleton.update(1 / 60);
        puppet.pose(animation, time, time ? runtime.Physics.update : runtime.Physics.reset);
        tips().forEach(([x, y], i) =>
          this.note(
            "physics",
            springs[i].data.name,
            -1,
            Math.hypot(x - still[i][0], y - still[i][1]),
          ),
        );
      }
    }
    return [...this.#found.values()];
  }
}
