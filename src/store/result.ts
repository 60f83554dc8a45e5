// The arrays that calls return, which make no garbage while their length stays the same.

import { refuse, typedArrayKind } from "../checks.js";
import type { ArrayType } from "../schema/columns.js";
import type { ColumnValues } from "../types.js";
import { allocateValues } from "./user-columns.js";

/** The first entries of an array, as a view that is made anew only when it has to be. */
export class LeadingView<T extends ColumnValues> {
  #source: T | undefined;
  #view: T | undefined;

  of(source: T, length: number): T {
    if (source.length === length) return source;
    if (source !== this.#source || this.#view?.length !== length) {
      this.#source = source;
      this.#view = source.subarray(0, length) as T;
    }
    return this.#view as T;
  }
}

/** Below this, a loop beats making a view for `set`. */
const SHORT = 48;

/** The result of one method. It lasts until that method's next call. */
export class Result<T extends ColumnValues> {
  readonly #type: ArrayType<T>;
  readonly #view = new LeadingView<T>();
  readonly #source = new LeadingView<ColumnValues>();
  #own: T;

  constructor(type: ArrayType<T>) {
    this.#type = type;
    this.#own = new type(0);
  }

  /** An array of `length` to fill: the start of the caller's `out`, if there is one. */
  take(call: string, length: number, out?: T): T {
    if (out !== undefined) {
      if (typedArrayKind(out) !== this.#type.name || out.length < length) {
        refuse(call, "out", `a ${this.#type.name} of at least ${length}`, out);
      }
      return this.#view.of(out, length);
    }
    if (this.#own.length < length)
      this.#own = allocateValues(call, this.#type, length + (length >> 2));
    return this.#view.of(this.#own, length);
  }

  /** The same, filled with the first entries of `source`. */
  copy(call: string, source: ColumnValues, length: number, out?: T): T {
    const result = this.take(call, length, out);
    if (length < SHORT) for (let i = 0; i < length; i++) result[i] = source[i];
    else result.set(this.#source.of(source, length));
    return result;
  }
}
