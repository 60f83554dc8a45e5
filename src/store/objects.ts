import { fail } from "../checks.js";

/** What the layers below `Node` know of a Node object. */
export interface NodeObject {
  readonly handle: number;
  userData: unknown;
}

/** What a dead node needs of its scene. */
export interface Home {
  checkOpen(call: string): void;
}

/** How the layers below `Node` make, end and recognize its objects. */
export interface NodeClass<Owner> {
  create(home: Owner, index: number): NodeObject;
  kill(node: NodeObject): void;
  /** `undefined` for anything but a Node. */
  storeOf(value: unknown): Owner | undefined;
  /** The index of a node that has to be alive. */
  live(node: NodeObject, call: string): number;
}

export function refuseDead(home: Home, call: string, handle: number): never {
  home.checkOpen(call);
  const problem = `the node with handle ${handle} has been destroyed; check node.destroyed first`;
  fail("DESTROYED", call, problem);
}

const PAGE_BITS = 8;
const PAGE_MASK = (1 << PAGE_BITS) - 1;

/** Node objects by index. Most scenes have few, so they are kept in pages that are made on demand. */
export class NodeObjects<Owner> {
  readonly #pages: ((NodeObject | undefined)[] | undefined)[] = [];
  readonly #home: Owner;
  readonly #class: NodeClass<Owner>;

  constructor(home: Owner, nodeClass: NodeClass<Owner>) {
    this.#home = home;
    this.#class = nodeClass;
  }

  find(index: number): NodeObject | undefined {
    const page = index >> PAGE_BITS;
    return page < this.#pages.length ? this.#pages[page]?.[index & PAGE_MASK] : undefined;
  }

  /** The one object of a live node. */
  of(index: number): NodeObject {
    return this.find(index) ?? this.#add(index);
  }

  kill(index: number): void {
    const object = this.find(index);
    if (object === undefined) return;
    this.#class.kill(object);
    (this.#pages[index >> PAGE_BITS] as unknown[])[index & PAGE_MASK] = undefined;
  }

  killUnless(survives: (object: NodeObject) => boolean): void {
    this.#pages.forEach((objects, page) =>
      objects?.forEach((object, offset) => {
        if (object && !survives(object)) this.kill((page << PAGE_BITS) + offset);
      }),
    );
  }

  #add(index: number): NodeObject {
    const pages = this.#pages;
    while (pages.length <= index >> PAGE_BITS) pages.push(undefined);
    const page = (pages[index >> PAGE_BITS] ??= new Array(PAGE_MASK + 1).fill(undefined));
    return (page[index & PAGE_MASK] = this.#class.create(this.#home, index));
  }
}
