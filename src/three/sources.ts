// Where an InstancedModel gets its poses and colours: from instances of a prefab, or from a Rig.

import { HIDDEN as IS_HIDDEN, USES_COLORS } from "../../assembly/abi/constants.js";
import type { RotationMode, Scene, Skin } from "../index.js";
import type { RigRenderer } from "../rig/renderer.js";
import type { Store } from "../store/store.js";
import type { Joint } from "./joints.js";
import { HIDDEN } from "./selection.js";

export interface Source {
  /** Whether that joint can leave its rest pose. */
  moves(offset: number): boolean;
  /** The joint whose looks this one always has, or −1 if it is never shown. */
  looksOf(offset: number): number;
  /** `length` floats that start with the palettes, and last until the next call. A refusal leaves the last. */
  pose(nodes: Int32Array, skin: Skin, length: number): Float32Array;
  /** Writes red, green, blue and alpha for each node's joint, `stride` floats apart. */
  look(store: Store, nodes: Int32Array, offset: number, out: Float32Array, stride: number): void;
  dispose(): void;
}

const REUSE = { reuse: true };

/** Tint and alpha, multiplied down the tree. It costs each node's depth. */
function lookAtNodes(store: Store, nodes: Int32Array, out: Float32Array, stride: number): void {
  const { parent, drawFlags, tint, alpha } = store.columns;
  const hasColors = (store.features & USES_COLORS) !== 0;
  for (let i = 0, at = 0; i < nodes.length; i++, at += stride) {
    let red = 1;
    let green = 1;
    let blue = 1;
    let opacity = 1;
    let isDrawn = false;
    for (let node = nodes[i]; node >= 0 && !(drawFlags[node] & IS_HIDDEN); node = parent[node]) {
      isDrawn = node === 0;
      if (!hasColors) continue;
      opacity *= alpha[node];
      if (tint[node] === 0xffffff) continue;
      red *= ((tint[node] >> 16) & 255) / 255;
      green *= ((tint[node] >> 8) & 255) / 255;
      blue *= (tint[node] & 255) / 255;
    }
    out[at] = red;
    out[at + 1] = green;
    out[at + 2] = blue;
    out[at + 3] = !isDrawn ? HIDDEN : opacity >= 1 ? 1 : opacity > 0 ? opacity : 0;
  }
}

/** From 16 floats a matrix, column by column, to 12, row by row. */
// prettier-ignore
function transpose(m: Float32Array, out: Float32Array): void {
  for (let i = 0, to = 0; i < m.length; i += 16, to += 12) {
    out[to] = m[i]; out[to + 1] = m[i + 4]; out[to + 2] = m[i + 8]; out[to + 3] = m[i + 12];
    out[to + 4] = m[i + 1]; out[to + 5] = m[i + 5]; out[to + 6] = m[i + 9]; out[to + 7] = m[i + 13];
    out[to + 8] = m[i + 2]; out[to + 9] = m[i + 6]; out[to + 10] = m[i + 10]; out[to + 11] = m[i + 14];
  }
}

/** Every joint is a node, which the game may move, hide or destroy. */
export function instancesOf(scene: Scene<"3d", RotationMode>): Source {
  let rows = new Float32Array(0);
  let members = new Int32Array(0);
  return {
    moves: () => true,
    looksOf: (offset) => offset,
    pose(nodes, skin, length) {
      const columns = skin.palettes(scene, nodes, REUSE);
      const out = (rows = rows.length === length ? rows : new Float32Array(length));
      transpose(columns, out);
      return out;
    },
    look(store, nodes, offset, out, stride) {
      if (members.length < nodes.length) members = new Int32Array(2 * nodes.length);
      lookAtNodes(store, scene.members(nodes, offset, members), out, stride);
    },
    dispose: () => void (rows = new Float32Array(0)),
  };
}

/** The model is the rig's own, or else hangs at rest on the part `socket`. */
export function partsOf(rig: RigRenderer, joints: readonly Joint[], socket?: number): Source {
  const source: Source = {
    moves: (offset) => socket === undefined && rig.moves(offset),
    looksOf(offset) {
      let styled = 0;
      for (; offset > 0; offset = joints[offset - 1].parent) {
        if (socket === undefined ? rig.hides(offset) : !joints[offset - 1].visible) return -1;
        if (socket === undefined && rig.restyles(offset)) styled ||= offset;
      }
      return socket === undefined ? styled : rig.inheritsLooks(socket) ? 0 : socket;
    },
    pose: (nodes, skin, length) => rig.palettes(nodes, skin, source, length),
    look(store, nodes, offset, out, stride) {
      lookAtNodes(store, nodes, out, stride);
      if (offset === 0) return;
      const own = rig.looks(nodes, offset);
      for (let from = 0, at = 0; from < own.length; from += 4, at += stride) {
        const isHidden = out[at + 3] === HIDDEN || own[from + 3] === HIDDEN;
        for (let k = 0; k < 4; k++)
          out[at + k] = Math.max(0, Math.min(out[at + k] * own[from + k], 1));
        if (isHidden) out[at + 3] = HIDDEN;
      }
    },
    dispose: () => rig.release(source),
  };
  return source;
}
