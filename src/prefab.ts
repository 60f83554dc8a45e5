import { fail, refuse } from "./checks.js";
import { type Blueprint, BLUEPRINTS, captureBlueprint, readBlueprint } from "./graph/blueprint.js";
import { checkName } from "./graph/fields.js";
import { rigOf } from "./graph/rigs.js";
import { subtreeOf } from "./graph/tree.js";
import { Node, type NodeProps } from "./node/node.js";

/** One node of a prefab. */
export interface PrefabEntry extends Omit<NodeProps, "parent"> {
  /** An earlier entry: 0 by default. The top, entry 0, has none. */
  parent?: number;
}

/** A small tree that `scene.instantiate` makes many of. It belongs to no scene. */
export class Prefab {
  #blueprint: Blueprint;

  constructor(entries: readonly PrefabEntry[]) {
    BLUEPRINTS.set(this, (this.#blueprint = readBlueprint(entries)));
  }

  /** Captures a subtree as `clone` copies it: the members of an instance keep their offsets. */
  static from(node: Node): Prefab {
    const store = Node.storeOf(node) ?? refuse("Prefab.from", "node", "a Node", node);
    const prefab = new Prefab([{}]);
    const nodes = subtreeOf(store, Node.live(node, "Prefab.from"));
    const rigged = nodes.find((each) => rigOf(store, each));
    const problem = `node ${rigged} has a rig, which belongs to its scene; use clone()`;
    if (rigged !== undefined) fail("INVALID_ARGUMENT", "Prefab.from", problem);
    prefab.#blueprint = captureBlueprint(store, nodes);
    BLUEPRINTS.set(prefab, prefab.#blueprint);
    return prefab;
  }

  get nodeCount(): number {
    return this.#blueprint.edits.length;
  }

  /** The offset of the first entry of that name, or −1. In an instance it is at index `top + offset`. */
  offsetOf(name: string): number {
    checkName("offsetOf", name);
    const { edits, offsets } = this.#blueprint;
    return offsets[edits.findIndex((edit) => (edit.name ?? "") === name)] ?? -1;
  }

  get [Symbol.toStringTag](): string {
    return "Prefab";
  }
}
