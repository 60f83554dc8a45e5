// The kernel can write only to the scene's memory, so a 3D scene has room there for palettes.

import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";

/** The part of a scene's room that one Skin has. It keeps it, since its last result may be in use. */
interface Share {
  readonly start: number;
  readonly floats: Float32Array;
  readonly view: LeadingView<Float32Array>;
}

/** Smaller results gain nothing here, and short-lived Skins would cut the room to bits. */
const LEAST_FLOATS = 4096;

/** By a scene's room, its shares in ascending order. */
const SHARES = /* @__PURE__ */ new WeakMap<object, Share[]>();

/** Gives up `old` for the first gap that has `length` floats, and takes a quarter more if it can. */
function findShare(room: Float32Array, length: number, old?: Share): Share | undefined {
  const shares = (SHARES.get(room) ?? []).filter((share) => share !== old);
  for (let i = 0, start = 0; i <= shares.length; i++) {
    const end = shares[i]?.start ?? room.length;
    if (start + length <= end) {
      const floats = room.subarray(start, Math.min(start + length + 16 * (length >> 6), end));
      shares.splice(i, 0, { start, floats, view: new LeadingView() });
      SHARES.set(room, shares);
      return shares[i];
    }
    start = end + shares[i]?.floats.length;
  }
  return undefined;
}

/** One Skin's share in each scene. */
export class PaletteRoom {
  readonly #shares = new WeakMap<object, Share>();

  /** An array of `length`, or `undefined` if it is better kept outside, or has to be. */
  take({ results: { palettes: room } }: Store, length: number): Float32Array | undefined {
    if (length < LEAST_FLOATS || length > room.length) return undefined;
    let share = this.#shares.get(room);
    if (!share || share.floats.length < length) {
      if (!(share = findShare(room, length, share))) return undefined;
      this.#shares.set(room, share);
    }
    return share.view.of(share.floats, length);
  }
}
