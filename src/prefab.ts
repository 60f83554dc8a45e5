import { refuse } from "./checks.js";
import { type Blueprint, BLUEPRINTS, captureBlueprint, readBlueprint } from "./graph/blueprint.js";
import { checkName } from "./graph/fields.js";
import { live, NodeInputs } from "./node/inputs.js";
import type { Node, NodeProps } from "./node/node.js";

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

  /** Captures a subtree depth first, with its draw order and columns and without `userData`. */
  static from(node: Node): Prefab {
    const store = NodeInputs.storeOf(node) ?? refuse("Prefab.from", "node", "a Node", node);
    const prefab = new Prefab([{}]);
    BLUEPRINTS.set(
      prefab,
      (prefab.#blueprint = captureBlueprint(store, live(node, "Prefab.from"))),
    );
    return prefab;
  }

  get nodeCount(): number {
    return this.#blueprint.edits.length;
  }

  /** The first entry of that name, or −1. Entry `k` of an instance is at index `top + k`. */
  offsetOf(name: string): number {
    checkName("offsetOf", name);
    return this.#blueprint.edits.findIndex((edit) => (edit.name ?? "") === name);
  }

  get [Symbol.toStringTag](): string {
    return "Prefab";
  }
}
