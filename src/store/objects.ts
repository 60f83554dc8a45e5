import { SceneError } from "../errors.js";

/** What the layers below `Node` know of a Node object. */
export interface NodeObject {
  readonly handle: number;
  userData: unknown;
}

/** What a dead node needs of its scene. */
export interface Home {
  checkOpen(call: string): void;
}

export function refuseDead(home: Home, call: string, handle: number): never {
  home.checkOpen(call);
  throw new SceneError(
    "DESTROYED",
    `${call}: the node with handle ${handle} has been destroyed; check node.destroyed first`,
  );
}

const PAGE_BITS = 8;
const PAGE_MASK = (1 << PAGE_BITS) - 1;

/** Node objects by index. Most scenes have few, so they are kept in pages that are made on demand. */
export class NodeObjects {
  count = 0;
  #pages: ((NodeObject | undefined)[] | undefined)[] = [];
  readonly #create: (index: number) => NodeObject;
  readonly #kill: (object: NodeObject) => void;

  constructor(create: (index: number) => NodeObject, kill: (object: NodeObject) => void) {
    this.#create = create;
    this.#kill = kill;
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
    this.#kill(object);
    (this.#pages[index >> PAGE_BITS] as unknown[])[index & PAGE_MASK] = undefined;
    this.count--;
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
    this.count++;
    return (page[index & PAGE_MASK] = this.#create(index));
  }
}
