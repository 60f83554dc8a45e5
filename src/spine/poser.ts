// Reads spine-core's pose as the inputs of a plain tree of joints.
//
// Each bone is a joint. Its inputs are whatever puts it where Spine did, so inherit modes and
// constraints need no counterpart here. A slot's picture only ever steps, which keeps it whole in a
// fade. Where it must also move against its bone, as a mesh does, it hangs from a joint of its own.

import type * as Spine from "@esotericsoftware/spine-core";
import * as M from "./affine.js";
import { timesOf } from "./keys.js";
import { fit, frameOf, type Holder, holdersOf, type Picture } from "./pictures.js";
import type { Puppet } from "./puppet.js";
import { Losses } from "./skipped.js";

export interface Sample {
  readonly time: number;
  /** Six inputs for each joint, and then red, green, blue and alpha for each holder. */
  readonly values: Float32Array;
  /** By holder. */
  readonly pictures: readonly (Picture | undefined)[];
  readonly ranks: readonly number[];
}

/** The most that a colour may be off, from 0 to 1. */
const COLOR_TOLERANCE = 0.75 / 255;
/** Of the skeleton's height. */
const DEFAULT_TOLERANCE = 0.002;

const hasMesh = ({ pictures }: Holder) => [...pictures.values()].some(([one]) => one.places);

export class Poser {
  readonly puppet: Puppet;
  readonly losses: Losses;
  readonly holders: readonly Holder[];
  /** What each holder hangs from. */
  readonly joints: readonly number[];
  /** Of each joint, or −1. The bones come first. */
  readonly parents: number[];
  readonly tolerance: number;
  readonly #rigid: readonly boolean[];
  readonly #height: number;

  constructor(puppet: Puppet, tolerance?: number) {
    this.puppet = puppet;
    this.holders = holdersOf(puppet);
    this.losses = new Losses(puppet, this.holders);
    this.parents = puppet.skeleton.data.bones.map(({ parent }) => parent?.index ?? -1);
    [this.#rigid, this.#height] = this.#measure();
    this.tolerance = tolerance ?? DEFAULT_TOLERANCE * this.#height;
    this.joints = this.holders.map((holder) =>
      this.#rigid[holder.bone] || hasMesh(holder)
        ? this.parents.push(holder.bone) - 1
        : holder.bone,
    );
  }

  sample(animation: Spine.Animation | undefined, time: number): Sample {
    const { puppet, parents, holders } = this;
    puppet.pose(animation, time);
    const values = new Float32Array(6 * parents.length + 4 * holders.length);
    const frames: M.Affine[] = [];
    puppet.keyed.forEach((like, bone) => {
      const [world, own] = [puppet.world(bone), puppet.local(bone)];
      const parent = frames[parents[bone]] ?? M.IDENTITY;
      // The bone's own numbers are the better answer, since they outlast a parent of no size.
      const isPlain = M.distance(M.multiply(parent, own), world, 1) <= 1e-5 * M.size(world);
      const local = isPlain ? own : (M.finite(M.multiply(M.invert(parent), world)) ?? own);
      const inputs = M.decompose(local, like);
      if (this.#rigid[bone]) inputs.splice(3, 3, 1, 1, 0);
      frames.push(this.#rigid[bone] ? M.multiply(parent, M.compose(inputs)) : world);
      values.set(inputs, 6 * bone);
    });
    const quads: M.Affine[] = [];
    const pictures = holders.map((holder, i) => {
      const [{ slot, bone }, joint] = [holder, this.joints[i]];
      const picture = this.#pictureOf(holder);
      if (picture) quads[slot] = this.#quadOf(holder, picture);
      if (joint !== bone) {
        const world = picture?.places && M.multiply(quads[slot], M.invert(picture.quad));
        const local = M.finite(M.multiply(M.invert(frames[bone]), world ?? puppet.world(bone)));
        const { scaleX, scaleY } = puppet.keyed[bone];
        const like = this.#rigid[bone] ? { rotation: 0, scaleX, scaleY } : undefined;
        values.set(M.decompose(local ?? M.IDENTITY, like), 6 * joint);
      }
      (["r", "g", "b", "a"] as const).forEach((channel, k) => {
        const level = puppet.slots[slot].color[channel] * (picture?.attachment.color[channel] ?? 1);
        values[6 * parents.length + 4 * i + k] = Math.min(Math.max(level, 0), 1);
      });
      return picture;
    });
    this.losses.watch(quads);
    const ranks: number[] = [];
    puppet.order.forEach(({ data }, rank) => (ranks[data.index] = rank));
    return { time, values, pictures, ranks: holders.map(({ slot }) => ranks[slot]) };
  }

  /** How far a straight line from `a` to `b` misses a sample between them, in tolerances. */
  error(a: Sample, b: Sample, { time, values, pictures }: Sample): number {
    const share = (time - a.time) / (b.time - a.time);
    const line = values.slice();
    for (let i = 0; i < line.length; i++)
      line[i] = a.values[i] + share * (b.values[i] - a.values[i]);
    const [got, wanted]: M.Affine[][] = [[], []];
    let most = 0;
    this.parents.forEach((parent, joint) => {
      got.push(M.multiply(got[parent] ?? M.IDENTITY, M.compose(line, 6 * joint)));
      wanted.push(M.multiply(wanted[parent] ?? M.IDENTITY, M.compose(values, 6 * joint)));
      // A bone that shows nothing may still be a muzzle, or be given a sword.
      const reach = this.#height / 10 / Math.max(M.size(wanted[joint]), 1);
      if (joint < this.#rigid.length)
        most = Math.max(most, M.distance(got[joint], wanted[joint], reach));
    });
    this.joints.forEach((joint, i) => {
      const quad = pictures[i]?.quad ?? M.ZERO;
      const miss = M.distance(M.multiply(got[joint], quad), M.multiply(wanted[joint], quad), 0.5);
      most = Math.max(most, miss);
    });
    most /= this.tolerance;
    for (let i = 6 * this.parents.length; i < line.length; i++)
      most = Math.max(most, Math.abs(line[i] - values[i]) / COLOR_TOLERANCE);
    return most;
  }

  #pictureOf({ slot, bone, pictures }: Holder): Picture | undefined {
    const { attachment, sequenceIndex } = this.puppet.slots[slot];
    const all = pictures.get(attachment);
    return all && this.puppet.skeleton.bones[bone].active ? frameOf(all, sequenceIndex) : undefined;
  }

  /** In the world. */
  #quadOf({ slot, bone }: Holder, { attachment, places, quad }: Picture): M.Affine {
    if (!places) return M.multiply(this.puppet.world(bone), quad);
    const [best, error] = fit(places, this.puppet.vertices(slot, attachment));
    this.losses.note("mesh", attachment.name, slot, error);
    return best;
  }

  /**
   * Finds the skeleton's height, and the bones that must be rigid: they leave their scale to what
   * hangs from them. Nothing can undo a parent's scale of 0, and undoing a small one blows up in a
   * fade. So a bone is rigid if it ever shrinks or flips above something that does not follow it.
   */
  #measure(): [rigid: boolean[], height: number] {
    const { puppet } = this;
    const { data } = puppet.skeleton;
    const free = new Set(puppet.steered.map(({ index }) => index));
    const ranges = data.bones.map(() => ({ least: Infinity, most: -Infinity, size: 0 }));
    const look = (animation: Spine.Animation | undefined, time: number): number => {
      puppet.pose(animation, time);
      ranges.forEach((range, bone) => {
        const world = puppet.world(bone);
        const thickness = M.determinant(world) / M.size(world) || 0;
        range.least = Math.min(range.least, thickness);
        range.most = Math.max(range.most, thickness);
        range.size = Math.max(range.size, M.size(world));
        if (puppet.bones[bone].inherit !== puppet.runtime.Inherit.Normal) free.add(bone);
      });
      let [low, high] = [Infinity, -Infinity];
      for (const holder of this.holders) {
        const picture = this.#pictureOf(holder);
        if (!picture) continue;
        const [, b, , d, , y] = this.#quadOf(holder, picture);
        low = Math.min(low, y - (Math.abs(b) + Math.abs(d)) / 2);
        high = Math.max(high, y + (Math.abs(b) + Math.abs(d)) / 2);
      }
      return Math.max(high - low, 0);
    };
    const standing = look(undefined, 0);
    let tallest = 0;
    for (const animation of data.animations)
      for (const time of timesOf(puppet, animation))
        tallest = Math.max(tallest, look(animation, time));

    const rigid = data.bones.map(() => false);
    const meshed = this.holders.filter(hasMesh).map(({ bone }) => bone);
    for (let bone of [...meshed, ...Array.from(free, (bone) => this.parents[bone])]) {
      for (; bone >= 0; bone = this.parents[bone]) {
        const { least, most, size } = ranges[bone];
        rigid[bone] = !(Math.max(least, -most) > size / 10);
      }
    }
    // An effect may show nothing, or next to nothing, until it is played.
    return [rigid, standing > tallest / 100 ? standing : tallest / 4 || 100];
  }
}
