// The order of a rig's quads: the one at rest, and the steps that change it if tracks or controls can.

import * as K from "../../assembly/abi/constants.js";
import * as R from "../../assembly/abi/rigs.js";
import type { Part } from "./parts.js";
import type { Ranges } from "./reach.js";
import type { Model, Steps } from "./steps.js";
import { recordOf } from "./workspace.js";

const yDirectionOf = ({ childOrder }: Part): number =>
  +(childOrder === K.BY_Y_ASCENDING) - +(childOrder === K.BY_Y_DESCENDING);
const restOf = (part: Part, input: string): number => Math.fround(part.rest.get(input) as number);

/** The order of the tree at rest. */
function treeOrder(top: Part, behind: boolean): Part[] {
  const order: Part[] = [];
  for (const stack: [Part, boolean][] = [[top, false]]; stack.length > 0;) {
    const [part, isOwn] = stack.pop() as [Part, boolean];
    if (isOwn) {
      order.push(part);
      continue;
    }
    const way = yDirectionOf(part);
    const tie = part.childOrder === K.BY_ARRIVAL ? "arrival" : "offset";
    const children = [...part.children].sort(
      (a, b) =>
        restOf(a, "zIndex") - restOf(b, "zIndex") ||
        way * (restOf(a, "y") - restOf(b, "y")) ||
        a[tie] - b[tie],
    );
    const next = children.map((child): [Part, boolean] => [child, false]);
    next.splice(children.filter((child) => behind && restOf(child, "zIndex") < 0).length, 0, [
      part,
      true,
    ]);
    stack.push(...next.reverse());
  }
  return order;
}

export class Order {
  /** The parts that can have a quad, in their order at rest; and those with their ancestors, parents first. */
  readonly drawn: Part[];
  readonly posed: Part[];
  /** Whether the order of the quads can change. */
  readonly sorts: boolean;
  /** Whether the job has to bring each node's `childOrder`, which need not be the prefab's. */
  readonly asksNodes: boolean;
  readonly #tree: Part[];
  /** Whether that of the tree can. */
  readonly #rearranges: boolean;

  constructor({ store, definition }: Model, ranges: Ranges, drawable: Part[], asksNodes: boolean) {
    const { parts } = definition;
    const changes = (part: Part, input: string): boolean =>
      !ranges.is(part, input, ranges.of(part, input)[0]);
    const [drawn, posed] = [new Set(drawable), parts.withAncestors([parts.all[0], ...drawable])];
    this.#tree = treeOrder(parts.all[0], store.settings.traits.drawsNegativeZBehind);
    this.drawn = this.#tree
      .filter((part) => drawn.has(part))
      .sort((a, b) => restOf(a, "globalZIndex") - restOf(b, "globalZIndex"));
    this.posed = parts.all.filter((part) => posed.has(part));
    this.asksNodes = asksNodes;
    this.#rearranges =
      asksNodes ||
      this.posed.some(
        (part) =>
          part.parent &&
          (changes(part, "zIndex") || (yDirectionOf(part.parent) && changes(part, "y"))),
      );
    this.sorts =
      drawable.length > 1 &&
      (this.#rearranges || drawable.some((part) => changes(part, "globalZIndex")));
  }

  /** They come after the quads. */
  addSteps(steps: Steps): void {
    if (!this.sorts) return;
    const { posed } = this;
    const sizes = new Map(posed.map((part) => [part, 1]));
    const sizeOf = (part: Part | undefined) => sizes.get(part as Part) as number;
    for (const part of posed.slice(1).reverse())
      sizes.set(part.parent as Part, sizeOf(part.parent) + sizeOf(part));
    for (const part of this.#rearranges ? posed : []) {
      const children = part.children.flatMap((child) =>
        sizes.has(child) ? [recordOf(child), sizeOf(child), child.arrival] : [],
      );
      const order = this.asksNodes && !part.parent ? -1 : part.childOrder;
      if (children.length > 0) steps.add(R.ARRANGE, [recordOf(part), order, ...children]);
    }
    if (!this.#rearranges)
      this.#tree.forEach(
        (part, place) => sizes.has(part) && steps.add(R.RESET, [recordOf(part) + R.PLACE, place]),
      );
    steps.add(R.SORT);
  }
}
