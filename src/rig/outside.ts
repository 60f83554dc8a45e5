// The part of `validate` that knows rigs. A rig's bound may be generous, so the quads decide.

import { NO_VIEW } from "../../assembly/abi/constants.js";
import { setRect } from "../draw/view.js";
import { rigKernel } from "../kernel/extensions.js";
import { MissingRig } from "../store/rigs.js";
import { Expansion, Quads } from "./expansion.js";
import type { Stage } from "./stage.js";

const CALL = "validate";
const REQUEST = { kind: NO_VIEW, asMat4: true, colors: false, parts: false, columns: [] };

/** Makes a scene's `RigTable.findOutside`. */
export function outsideFinder(stage: Stage): (top: number) => number {
  const { store, heap } = stage;
  const [expansion, quads] = [new Expansion(stage), new Quads()];
  return (top) => {
    const { list, box } = store.shared;
    const count = rigKernel(CALL, store.kernel).listDoubtful(top, list.byteOffset, box.byteOffset);
    const [x, y, z, radius] = box;
    const isLive = (node: number) =>
      !(store.rigs.all[store.columns.rig[node]] instanceof MissingRig);
    const nodes = Array.from(list.subarray(0, count)).filter(isLive);
    if (nodes.length === 0) return -1;
    setRect(store, -Infinity, -Infinity, Infinity, Infinity);
    expansion.ofNodes(CALL, nodes, REQUEST, quads);
    const all = quads.matrices.view(heap, Float32Array, 16 * quads.count);
    const leaves = (_: number, quad: number) =>
      [0, 1, 2, 3].some((corner) => {
        const along = (at: number) =>
          all[at + 12] + (corner & 1) * all[at] + (corner >> 1) * all[at + 4];
        return (
          Math.hypot(along(16 * quad) - x, along(16 * quad + 1) - y, along(16 * quad + 2) - z) >
          radius
        );
      });
    return quads.nodes.view(heap, Uint32Array, quads.count).find(leaves) ?? -1;
  };
}
