import { checkInteger, checkObject, isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { checkInstances } from "../graph/members.js";
import { animateKernel } from "../kernel/extensions.js";
import { storeOfScene } from "../scene/scene.js";
import type { Scene } from "../scene/scene.js";
import { type CheckedList, listRoom, readList, uploadPart } from "../store/lists.js";
import { LeadingView, readReuse, Result } from "../store/result.js";
import { MAX_CAPACITY } from "../store/slots.js";
import type { Store } from "../store/store.js";
import type { List, ReuseOptions, RotationMode } from "../types.js";
import { PaletteRoom } from "./palette-room.js";
import { readNumbers } from "./tracks.js";

export interface SkinOptions {
  /** Offsets in the prefab. */
  joints: ArrayLike<number>;
  /** 16 numbers for each joint, column-major. */
  inverseBindMatrices: ArrayLike<number>;
}

/** As many matrices as `shared.chunk` holds. They pass through it while it is in the cache. */
const CHUNK_JOINTS = 256;

/** Joints that go to the kernel together. */
interface Part {
  readonly first: number;
  readonly joints: Int32Array;
  readonly binds: Float32Array;
  /** By a scene's chunk, the start of it that a full batch fills, and that the last batch does. */
  readonly views: WeakMap<object, LeadingView<Float32Array>[]>;
}

/** The last argument of both `palettes` is an array to fill, or options. */
export function outOf(last: Float32Array | ReuseOptions | undefined): Float32Array | undefined {
  return isList(last) ? (last as Float32Array) : undefined;
}

export function asksForLoan(last: Float32Array | ReuseOptions | undefined): boolean {
  return !isList(last) && readReuse("palettes", last);
}

/** The joints of a skinned mesh, among the members of a prefab. It belongs to no scene. */
export class Skin {
  readonly #jointCount: number;
  readonly #contents: { joints: Float64Array; binds: Float64Array };
  readonly #parts: Part[] = [];
  /** The largest offset, and the joint that has it. */
  readonly #reach = { node: 0, label: "" };
  readonly #result = new Result<Float32Array>(Float32Array);
  readonly #room = new PaletteRoom();

  constructor(options: SkinOptions) {
    const call = "new Skin";
    checkObject(call, "options", options);
    const { joints: offsets, inverseBindMatrices } = options;
    const joints = readNumbers(call, "joints", offsets);
    const binds = readNumbers(call, "inverseBindMatrices", inverseBindMatrices);
    for (const [i, node] of joints.entries()) {
      checkInteger(call, `joint ${i}`, node, 0, MAX_CAPACITY - 1);
      if (node > this.#reach.node) this.#reach = { node, label: `joint ${i}` };
    }
    if (binds.length !== 16 * joints.length) {
      const expected = `${16 * joints.length}, 16 for each joint`;
      refuse(call, "the length of inverseBindMatrices", expected, binds.length);
    }
    this.#jointCount = joints.length;
    this.#contents = { joints, binds };
    for (let first = 0; first < joints.length; first += CHUNK_JOINTS) {
      this.#parts.push({
        first,
        joints: Int32Array.from(joints.subarray(first, first + CHUNK_JOINTS)),
        binds: Float32Array.from(binds.subarray(16 * first, 16 * (first + CHUNK_JOINTS))),
        views: new WeakMap(),
      });
    }
  }

  /** @internal */
  static contentsOf(call: string, skin: Skin): { joints: Float64Array; binds: Float64Array } {
    return #contents in Object(skin) ? skin.#contents : refuse(call, "skin", "a Skin", skin);
  }

  /**
   * `world · inverseBind`: 16 floats for each joint of each top, and zeros for what is destroyed. It is
   * fresh. With `reuse` it is on loan until this Skin's next such call.
   */
  palettes(
    scene: Scene<"3d", RotationMode>,
    tops: List,
    out?: Float32Array | ReuseOptions,
  ): Float32Array {
    const store = storeOfScene("palettes", scene);
    if (!store.is3d) throw new SceneError("NEEDS_3D", "palettes: needs a scene with space: '3d'");
    const reuse = asksForLoan(out);
    const list = readList(store, "palettes", tops);
    checkInstances(store, "palettes", list, this.#reach.node, this.#reach.label);
    const length = 16 * this.#jointCount * list.length;
    const room = reuse ? this.#room.take(store, length) : undefined;
    const result = room ?? this.#result.take("palettes", length, outOf(out), reuse);
    freshenInstances(store, list.length, this.#reach.node + 1);
    for (let i = 0; i < this.#parts.length; i++)
      this.#write(store, list, this.#parts[i], result, room !== undefined);
    return result;
  }

  get [Symbol.toStringTag](): string {
    return "Skin";
  }

  #write(store: Store, tops: CheckedList, part: Part, result: Float32Array, inPlace: boolean) {
    const { floats, words } = store;
    const kernel = animateKernel("palettes", store.kernel);
    const { list, bulk, chunk } = store.shared;
    const size = part.joints.length;
    const binds = bulk.byteOffset;
    const joints = binds + part.binds.byteLength;
    floats.set(part.binds, binds / 4);
    words.set(part.joints, joints / 4);
    let views = part.views.get(chunk);
    if (!views) part.views.set(chunk, (views = [new LeadingView(), new LeadingView()]));
    // The palettes of several tops are one run only if they are whole.
    const fitting = size === this.#jointCount ? Math.floor(CHUNK_JOINTS / size) : 1;
    const batch = inPlace ? tops.length : fitting;
    const stride = 64 * this.#jointCount;
    for (let start = 0; start < tops.length; start += listRoom(store)) {
      const listed = uploadPart(store, tops, start);
      for (let i = 0; i < listed; i += batch) {
        const count = Math.min(batch, listed - i);
        const at = 16 * ((start + i) * this.#jointCount + part.first);
        const to = inPlace ? result.byteOffset + 4 * at : chunk.byteOffset;
        kernel.writePalettes(list.byteOffset + 4 * i, count, joints, binds, size, to, stride);
        if (!inPlace) result.set(views[count === batch ? 0 : 1].of(chunk, 16 * size * count), at);
      }
    }
  }
}

/** A sweep that skips this many slots costs about as much as reading one node by itself. */
const READ_SHARE = 512;
/** From this share of the scene, choosing costs more than it saves. */
const MOST = 0.875;

/** Makes the matrices fresh of the first `size` slots from each top in `shared.list`. */
function freshenInstances(store: Store, count: number, size: number): void {
  if (store.marks.isClean) return;
  const { kernel, shared } = store;
  const share = (count * size) / store.slotEnd;
  if (count > listRoom(store) || share >= MOST) return store.refresh();
  const tops = shared.list.byteOffset;
  if (share * READ_SHARE < 1) return kernel.freshenInstances(tops, count, size);
  const animate = animateKernel("palettes", kernel);
  const set = shared.candidates.byteOffset;
  animate.chooseInstances(set, shared.wanted.byteOffset, tops, count, size);
  if (!kernel.sweep(set)) return;
  animate.markLeftOut(set, shared.wanted.byteOffset);
  kernel.endSweep(set);
}
