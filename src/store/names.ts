/** The nodes' names. The `name` column holds positions in `strings`, where 0 is the empty name. */
export class Names {
  strings: string[] = [""];
  #ids = new Map([["", 0]]);

  /** −1 if no node can have this name. */
  find(name: string): number {
    return this.#ids.get(name) ?? -1;
  }

  add(name: string): number {
    let id = this.#ids.get(name);
    if (id === undefined) this.#ids.set(name, (id = this.strings.push(name) - 1));
    return id;
  }

  /** Starts again from the strings of a snapshot, which are all different. */
  replace(strings: string[]): void {
    this.strings = strings;
    this.#ids = new Map(strings.map((name, id) => [name, id]));
  }

  /** A table of just the names that `ids` holds, in order of appearance. `ids` is rewritten for it. */
  compacted(ids: Int32Array): Names {
    const names = new Names();
    const renamed = new Int32Array(this.strings.length);
    for (let i = 0; i < ids.length; i++) {
      if (ids[i] !== 0) ids[i] = renamed[ids[i]] ||= names.add(this.strings[ids[i]]);
    }
    return names;
  }
}
