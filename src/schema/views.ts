// `scene.views` over one memory. The views that a program may write are getters, so that the scene
// learns which of them it has handed out.

import type { Field } from "./columns.js";
import type { Layout } from "./layout.js";

export type ViewValues = Float32Array | Uint32Array;

export interface WritableView {
  readonly name: string;
  /** Its place in `ViewSet.writable`, which is the same after growth. */
  readonly place: number;
  /** Whether a write needs a mark. The colours need none. */
  readonly isInput: boolean;
  readonly values: ViewValues;
  /**
   * One entry longer, and handed out by a full scene that grows itself. JavaScript would drop the write
   * of `scene.views.x[scene.createNodes(1)] = 5` past the end, where nothing could find it.
   */
  readonly padded: ViewValues;
  isTaken: boolean;
}

/** What a set of views asks of its scene. */
export interface ViewOwner {
  readonly slots: { readonly count: number };
  /** Called before a view is first handed out. */
  onFirstTake(view: WritableView): void;
}

const SET = Symbol();

/** By place, and shared between scenes: V8 makes a dictionary of an object whose getters are its own. */
const getters: (() => ViewValues)[] = [];

function getterAt(place: number): () => ViewValues {
  return (getters[place] ??= function (this: { [SET]: ViewSet }) {
    return this[SET].take(place);
  });
}

export class ViewSet {
  /** What the program is given. */
  readonly face: object;
  readonly writable: readonly WritableView[];
  readonly #owner: ViewOwner;
  /** The slot count from which creating a node may grow the scene, or −1. */
  readonly #fullAt: number;

  constructor(
    owner: ViewOwner,
    { columns }: Layout,
    fields: readonly Field[],
    shape: { slots: number; matrixLength: number; growsItself: boolean },
  ) {
    const { slots, matrixLength, growsItself } = shape;
    this.#owner = owner;
    this.#fullAt = growsItself ? slots : -1;
    this.writable = fields
      .filter(({ name, row }) => row.marks || name === "alpha" || name === "tint")
      .map(({ name, row, values }, place) => ({
        name,
        place,
        isInput: !!row.marks,
        values: values.subarray(0, slots) as ViewValues,
        padded: values.subarray(0, slots + 1) as ViewValues,
        isTaken: false,
      }));
    const face = Object.defineProperty({}, SET, { value: this });
    // The colours are not enumerable, so that a loop over the views does not make their memory resident.
    for (const { name, place, isInput } of this.writable)
      Object.defineProperty(face, name, { get: getterAt(place), enumerable: isInput });
    this.face = Object.freeze(
      Object.assign(face, {
        local: columns.local.subarray(0, slots * matrixLength),
        world: columns.world.subarray(0, slots * matrixLength),
        parent: columns.parentView.subarray(0, slots),
      }),
    );
  }

  take(place: number): ViewValues {
    const view = this.writable[place];
    if (!view.isTaken) {
      view.isTaken = true;
      this.#owner.onFirstTake(view);
    }
    return this.#owner.slots.count === this.#fullAt ? view.padded : view.values;
  }
}
