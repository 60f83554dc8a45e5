// The arrays that calls return. They are the caller's, unless it asks for a loan with `reuse`.

import { checkBoolean, checkOptions, refuse, typedArrayKind } from "../checks.js";
import type { ArrayType } from "../schema/columns.js";
import type { ColumnValues, ReuseOptions } from "../types.js";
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

const REUSE_OPTIONS = ["reuse"];

/** Whether a call's last argument, which may be left out, is `{ reuse: true }`. */
export function readReuse(call: string, options: unknown): boolean {
  if (options === undefined) return false;
  if (ArrayBuffer.isView(options)) refuse(call, "options", "{ reuse: true }", options);
  checkOptions(call, options, REUSE_OPTIONS);
  const { reuse = false } = options as ReuseOptions;
  checkBoolean(call, "reuse", reuse);
  return reuse;
}

/** Below this, a loop beats making a view for `set`. */
const SHORT = 48;

/** Makes the results of one method. With `out` or `reuse`, a steady length makes no garbage. */
export class Result<T extends ColumnValues> {
  readonly #type: ArrayType<T>;
  readonly #view = new LeadingView<T>();
  readonly #source = new LeadingView<ColumnValues>();
  #lent: T | undefined;

  constructor(type: ArrayType<T>) {
    this.#type = type;
  }

  /**
   * An array of `length` to fill: the start of the caller's `out`, or else a new one. With `reuse` it
   * is instead on loan until the next such call, and holds what that last left in it.
   */
  take(call: string, length: number, out?: T, reuse = false): T {
    if (out !== undefined) {
      if (typedArrayKind(out) !== this.#type.name || out.length < length) {
        refuse(call, "out", `a ${this.#type.name} of at least ${length}`, out);
      }
      return this.#view.of(out, length);
    }
    if (!reuse) return allocateValues(call, this.#type, length);
    if (this.#lent === undefined || this.#lent.length < length)
      this.#lent = allocateValues(call, this.#type, length + (length >> 2));
    return this.#view.of(this.#lent, length);
  }

  /** The same, filled with the first entries of `source`. */
  copy(call: string, source: ColumnValues, length: number, out?: T, reuse = false): T {
    const result = this.take(call, length, out, reuse);
    if (length < SHORT) for (let i = 0; i < length; i++) result[i] = source[i];
    else result.set(this.#source.of(source, length));
    return result;
  }
}
