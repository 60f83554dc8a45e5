/** The first entries of a result buffer, as a view that is made anew only when its length changes. */
export class Prefix<T extends Uint32Array | Float32Array> {
  #source: T | undefined;
  #view: T | undefined;

  /** The last view handed out, unless growth has replaced its buffer. */
  current(source: T): T | undefined {
    return source === this.#source ? this.#view : undefined;
  }

  of(source: T, length: number): T {
    let view = this.current(source);
    if (view?.length !== length) {
      this.#source = source;
      view = this.#view = source.subarray(0, length) as T;
    }
    return view;
  }
}
