// A scene's rigs, as far as every scene knows them: their names and numbers, and the saved state of those
// for which there is no Rig. src/rig/ supplies the rest, so that a program without rigs carries none of it.

import { ROW_NODE, ROW_SIZE } from "../../assembly/abi/plays.js";

export const MAX_RIG_MOTIONS = 4095;
export const MAX_RIG_LAYERS = 32;

/** The state of one rig's nodes. Its numbers are places in its own lists of names. */
export interface SavedRig {
  readonly name: string;
  /** Of the clips and blends, which count from 1. */
  readonly motions: readonly string[];
  /** The base layer is the first, and has no name. */
  readonly layers: readonly string[];
  readonly events: readonly string[];
  /** The seconds that the last tick advanced it, and those since then that showed at once. */
  readonly tick: number;
  readonly after: number;
  /** Ascending. */
  readonly nodes: Int32Array;
  /** The rows of assembly/abi/plays.ts, by node, layer and place. */
  readonly plays: Float64Array;
  /** From the last `advance`, pairs of a node and an event, or minus the motion that ended. */
  readonly log: Int32Array;
}

/** The owner of that state. */
export interface RigState {
  readonly name: string;
  /** How many live nodes have the rig. */
  readonly size: number;
  save(): SavedRig;
  /** Gives a new node the rig, and what another plays. */
  copy(from: number, to: number): void;
  forget(node: number): void;
  /** Finds the memory for a scene of this many slots, and for loading `saved`. */
  makeRoom?(call: string, slotCount: number, saved?: SavedRig): void;
}

/** The state of a rig that the scene lacks. It is kept so that it can be saved again, or handed to a new Rig. */
export class MissingRig implements RigState {
  readonly name: string;
  /** By node. */
  readonly plays = new Map<number, Float64Array>();
  readonly #saved: SavedRig;
  readonly #forgotten = new Set<number>();

  constructor(saved: SavedRig) {
    const plays = saved.plays.slice();
    this.#saved = { ...saved, nodes: new Int32Array(0), plays, log: saved.log.slice() };
    this.name = saved.name;
    let at = 0;
    for (const node of saved.nodes) {
      const start = at;
      while (plays[at + ROW_NODE] === node) at += ROW_SIZE;
      this.plays.set(node, plays.subarray(start, at));
    }
  }

  get size(): number {
    return this.plays.size;
  }

  save(): SavedRig {
    const nodes = Int32Array.from(this.plays.keys()).sort();
    const rows = Array.from(nodes, (node) =>
      Array.from(this.plays.get(node) ?? [], (value, i) =>
        i % ROW_SIZE === ROW_NODE ? node : value,
      ),
    );
    const log = this.#saved.log.filter((_, i, all) => !this.#forgotten.has(all[i & ~1]));
    return { ...this.#saved, nodes, plays: Float64Array.from(rows.flat()), log };
  }

  copy(from: number, to: number): void {
    this.plays.set(to, this.plays.get(from) as Float64Array);
  }

  forget(node: number): void {
    this.plays.delete(node);
    this.#forgotten.add(node);
  }
}

/** That of a Rig. */
export interface LiveRig extends RigState {
  /** Replaces all of its state. */
  load(saved: SavedRig | undefined): void;
}

export class RigTable {
  /** By the number in the `rig` column, which is never 0. */
  readonly all: (RigState | undefined)[] = [undefined];
  /** How many ticks have begun. */
  ticks = 0;
  /** Whether any has, here or in the scene that a snapshot was of. */
  hasTicked = false;
  /** The `RigDrawing` of src/draw/rigs.ts, once a Rig has been made. */
  drawing: object | undefined;
  /** From then too: in a clean scene, a node with a part whose quad leaves the `cullRadius` of `top`, or −1. */
  findOutside?: (top: number) => number;
  /** By each Rig that has not been disposed of. A Rig holds no memory itself, so a scene's end frees it all. */
  readonly owners = new WeakMap<object, LiveRig>();

  /** The number of the rig of that name, or else one that is free. */
  numberFor(name: string): number {
    const known = this.all.findIndex((rig) => rig?.name === name);
    const free = this.all.indexOf(undefined, 1);
    return known > 0 ? known : free > 0 ? free : this.all.length;
  }
}
