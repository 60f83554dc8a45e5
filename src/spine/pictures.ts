// What a slot can show: a region of the atlas, on a quad.

import type * as Spine from "@esotericsoftware/spine-core";
import { fail } from "../checks.js";
import * as M from "./affine.js";
import { CALL, type Puppet, type Runtime } from "./puppet.js";

export type Image = Spine.RegionAttachment | Spine.MeshAttachment;

export interface Picture {
  readonly region: Spine.TextureAtlasRegion;
  /** Takes the square from −0.5 to 0.5 to the trimmed image, in its bone's space and setup pose. */
  readonly quad: M.Affine;
  /** Of a mesh: where each vertex lies in that square. */
  readonly places?: readonly number[];
  readonly attachment: Image;
}

/** A slot that can show something. */
export interface Holder {
  readonly slot: number;
  readonly bone: number;
  /** What the skin can put there, by the names that keys use. */
  readonly named: ReadonlyMap<string, Image>;
  /** Of each of those, one for each of its regions. */
  readonly pictures: ReadonlyMap<unknown, readonly Picture[]>;
}

export function isImage(runtime: Runtime, attachment: unknown): attachment is Image {
  const { RegionAttachment, MeshAttachment } = runtime;
  return attachment instanceof RegionAttachment || attachment instanceof MeshAttachment;
}

/** One, or one for each frame of its sequence. */
export function regionsOf(image: Image): Spine.TextureAtlasRegion[] {
  return Array.from(image.sequence?.regions ?? [image.region], (region) => {
    if (region && "page" in region) return region as Spine.TextureAtlasRegion;
    const problem = `attachment '${image.name}' has no region; load the skeleton with an AtlasAttachmentLoader and its own atlas`;
    fail("INVALID_ARGUMENT", CALL, problem);
  });
}

/** The matrix that takes `places` nearest to `vertices`, by least squares, and its largest miss. */
export function fit(places: readonly number[], vertices: readonly number[]): [M.Affine, number] {
  const mean = (list: readonly number[], axis: number) => {
    let sum = 0;
    for (let i = axis; i < list.length; i += 2) sum += list[i];
    return (2 * sum) / list.length;
  };
  const [u0, v0] = [mean(places, 0), mean(places, 1)];
  const moments = (list: readonly number[]): M.Affine => {
    let [a, b, c, d] = [0, 0, 0, 0];
    for (let i = 0; i < list.length; i += 2) {
      a += list[i] * (places[i] - u0);
      b += list[i + 1] * (places[i] - u0);
      c += list[i] * (places[i + 1] - v0);
      d += list[i + 1] * (places[i + 1] - v0);
    }
    return [a, b, c, d, mean(list, 0), mean(list, 1)];
  };
  const m = M.finite(M.multiply(moments(vertices), M.invert(moments(places)))) ?? M.ZERO;
  let most = 0;
  for (let i = 0; i < places.length; i += 2) {
    const x = m[0] * places[i] + m[2] * places[i + 1] + m[4] - vertices[i];
    const y = m[1] * places[i] + m[3] * places[i + 1] + m[5] - vertices[i + 1];
    if (x * x + y * y > most) most = x * x + y * y;
  }
  return [m, Math.sqrt(most)];
}

function picturesOf(puppet: Puppet, slot: number, attachment: Image): Picture[] {
  return regionsOf(attachment).map((region) => {
    const [w, h] = [region.width / region.originalWidth, region.height / region.originalHeight];
    const u = region.offsetX / region.originalWidth + w / 2;
    const v = region.offsetY / region.originalHeight + h / 2;
    if (attachment instanceof puppet.runtime.RegionAttachment) {
      const { x, y, rotation, width, height, scaleX, scaleY } = attachment;
      const whole = M.compose([x, y, rotation, width * scaleX, height * scaleY, 0]);
      const quad = M.finite(M.multiply(whole, [w, 0, 0, h, u - 0.5, v - 0.5])) ?? M.ZERO;
      return { region, attachment, quad };
    }
    // A mesh's own coordinates run from the top left of the untrimmed image.
    const places = Array.from(attachment.regionUVs, (t, i) =>
      i % 2 ? (1 - t - v) / h : (t - u) / w,
    );
    const bone = puppet.world(puppet.skeleton.slots[slot].bone.data.index);
    const own = M.multiply(M.invert(bone), fit(places, puppet.vertices(slot, attachment))[0]);
    // Every pose is a multiple of this one, so it must have an inverse.
    const isFlat = !(Math.abs(M.determinant(own)) > 1e-4 * M.size(own) ** 2);
    const quad: M.Affine = isFlat ? [region.width, 0, 0, region.height, 0, 0] : own;
    return { region, attachment, quad, places };
  });
}

/** The puppet is in its setup pose. */
export function holdersOf(puppet: Puppet): Holder[] {
  const { data, skin } = puppet.skeleton;
  return data.slots.flatMap(({ index: slot, boneData }) => {
    const worn = { ...data.defaultSkin?.attachments[slot], ...skin?.attachments[slot] };
    const images = Object.entries(worn).filter(([, one]) => isImage(puppet.runtime, one));
    const named = new Map(images as [string, Image][]);
    const pictures = new Map(
      [...named.values()].map((one) => [one, picturesOf(puppet, slot, one)]),
    );
    return named.size > 0 ? { slot, bone: boneData.index, named, pictures } : [];
  });
}

/** The frame of a sequence that a slot's `sequenceIndex` means. */
export function frameOf(pictures: readonly Picture[], index = -1): Picture {
  const place = index < 0 ? (pictures[0].attachment.sequence?.setupIndex ?? 0) : index;
  return pictures[Math.min(place, pictures.length - 1)];
}
