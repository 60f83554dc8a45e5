// Expands the rigged entries of an ordered list into their parts' quads: see assembly/rig/expand.ts.

import * as R from "../../assembly/abi/rigs.js";
import type { QuadRequest } from "../draw/rigs.js";
import type { DrawList } from "../draw/search.js";
import { rigKernel } from "../kernel/extensions.js";
import { LeadingView } from "../store/result.js";
import { gatherValues } from "../store/user-columns.js";
import type { Player } from "./player.js";
import { Room, type Stage } from "./stage.js";

/** A stretch stays in the cache with up to this many quads. Even so, it must fill some batches. */
const STRETCH_QUADS = 8192;
const [FEWEST_BATCHES, MOST_BATCHES] = [2, 32];

/** Where the results of an expansion go. */
export class Quads {
  readonly nodes = new Room();
  readonly matrices = new Room();
  readonly colors = new Room();
  readonly parts = new Room();
  readonly columns: Room[] = [];
  count = 0;
}

export class Expansion {
  readonly #stage: Stage;
  // These go by entry.
  readonly #nodes = new Room();
  readonly #rigs = new Room();
  readonly #words = new Room();
  readonly #zeros = new Room();
  readonly #columns: Room[] = [];
  readonly #sources = [0, 1, 2].map(() => new LeadingView<Int32Array>());
  /** These go by the rig's number. */
  readonly #table = new Room();
  readonly #counts = new Room();
  readonly #outputs = new Room();
  readonly #gaps = new Room();
  /** What the plans have to write, and where the next output goes in the table of those. */
  readonly #wanted = { parts: false, colors: false, columns: [] as QuadRequest["columns"] };
  #outputsEnd = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** For a list in which plain nodes may stand too. */
  ofList(list: DrawList, request: QuadRequest, out: Quads): void {
    const call = "pack";
    const stage = this.#stage;
    const { store, heap } = stage;
    const { count } = list;
    this.#nodes.take(heap, call, Int32Array, count).set(this.#sources[0].of(list.nodes, count));
    this.#rigs.take(heap, call, Int32Array, count).set(this.#sources[1].of(list.rigs, count));
    list.writeMatrices(
      store,
      stage.matrices.take(heap, call, Float32Array, count * store.matrixLength),
      store.is3d,
    );
    if (request.colors)
      this.#words
        .take(heap, call, Int32Array, count)
        .set(this.#sources[2].of(list.writeColors(store), count));
    this.#begin(call, count, list.riggedCount);
    if (store.kernel.mayBeFlattened(list.riggedCount)) stage.bringSingular(call);
    this.#finish(call, count, request, out);
  }

  /** For rigged nodes that are all different. `matrices` stand in for their world matrices. */
  ofNodes(
    call: string,
    nodes: readonly number[],
    request: QuadRequest,
    out: Quads,
    matrices?: readonly number[],
  ): void {
    const stage = this.#stage;
    const { store, heap } = stage;
    this.#nodes.take(heap, call, Int32Array, nodes.length).set(nodes);
    this.#rigs
      .take(heap, call, Int32Array, nodes.length)
      .set(nodes.map((node) => store.columns.rig[node]));
    this.#begin(call, nodes.length, nodes.length);
    if (matrices) {
      stage.matrices.take(heap, call, Float32Array, matrices.length).set(matrices);
    } else {
      stage.bringMatrices(call);
      stage.bringSingular(call);
    }
    this.#finish(call, nodes.length, request, out);
  }

  /** Gives the stage the rigged entries, and counts them for each rig. */
  #begin(call: string, count: number, riggedCount: number): void {
    const stage = this.#stage;
    const { store, heap } = stage;
    const rigged = stage.nodes.reserve(heap, call, 4 * riggedCount);
    this.#counts.take(heap, call, Int32Array, store.rigs.all.length).fill(0);
    heap.floats.set(store.shared.view, (stage.job + R.JOB_VIEW) / 4);
    stage.set(R.JOB_NODES, this.#nodes.block.address);
    stage.set(R.JOB_RIGS, this.#rigs.block.address);
    stage.set(R.JOB_COUNT, count);
    stage.begin(
      rigKernel(call, heap.kernel).listRigged(stage.job, rigged, this.#counts.block.address),
    );
  }

  #finish(
    call: string,
    count: number,
    { kind, asMat4, colors, parts, columns }: QuadRequest,
    out: Quads,
  ): void {
    const stage = this.#stage;
    const { store, heap } = stage;
    const { all } = store.rigs;
    const found = stage.scan(call);
    const table = this.#table.reserve(heap, call, 4 * all.length);
    const wanted = this.#wanted;
    wanted.parts = parts;
    wanted.colors = colors;
    wanted.columns = columns;
    for (let id = 1; id < all.length; id++)
      if (this.#countOf(id)) wanted.parts ||= (all[id] as Player).program.orderFor(found).sorts;
    let most = count;
    let largest = 1;
    let paints = false;
    let asksNodes = false;
    for (let id = 1; id < all.length; id++) {
      if (this.#countOf(id) === 0) continue;
      const player = all[id] as Player;
      const { program } = player;
      const plan = program.packPlan(call, program.orderFor(found), wanted);
      const quads = plan.order.drawn.length;
      heap.words[(program.address + R.RIG_PLAN) / 4] = plan.address;
      heap.words[(program.address + R.RIG_QUADS) / 4] = quads;
      heap.words[table / 4 + id] = program.address;
      stage.bringInputs(call, program);
      player.display();
      most += this.#countOf(id) * (quads - 1);
      largest = Math.max(largest, plan.order.posed.length);
      paints ||= plan.paints;
      asksNodes ||= plan.order.asksNodes;
    }
    if (found & R.ANY_SIZED) stage.bringSizes(call);
    if (paints) stage.bringColors(call);
    if (asksNodes) stage.bringOrders(call);

    this.#outputsEnd = this.#outputs.reserve(heap, call, R.OUTPUT_BYTES * (4 + columns.length));
    stage.set(R.JOB_OUTPUTS, this.#outputsEnd);
    this.#addOutput(call, asMat4 ? 64 : 24, stage.matrices, out.matrices, most);
    this.#addOutput(call, 4, this.#nodes, out.nodes, most);
    if (wanted.parts) this.#zeros.reserve(heap, call, 4 * count);
    if (wanted.parts) this.#addOutput(call, 4, this.#zeros, out.parts, most);
    if (colors) this.#addOutput(call, 4, this.#words, out.colors, most);
    for (let i = 0; i < columns.length; i++) {
      const { type, values } = columns[i];
      const from = (this.#columns[i] ??= new Room());
      const gathered = from.take(heap, call, type, count);
      gatherValues(gathered, values, this.#nodes.view(heap, Int32Array, count));
      this.#addOutput(call, type.BYTES_PER_ELEMENT, from, (out.columns[i] ??= new Room()), most);
    }
    const batches = Math.floor(STRETCH_QUADS / R.LANES / largest);
    const step = R.LANES * Math.min(Math.max(batches, FEWEST_BATCHES), MOST_BATCHES);
    stage.set(R.JOB_OUTPUTS_END, this.#outputsEnd);
    stage.set(R.JOB_STEP, step);
    stage.set(R.JOB_GAPS, this.#gaps.reserve(heap, call, 8 * step));
    // For each part, a key to sort it by and a copy of its matrix.
    stage.set(R.JOB_SPARE, stage.spare.reserve(heap, call, 80 * largest));
    stage.set(R.JOB_PLAN, table);
    stage.set(R.JOB_MATRICES, stage.matrices.block.address);
    stage.set(R.JOB_VIEW_KIND, kind);
    stage.set(R.JOB_OUT, out.matrices.block.address);
    stage.set(R.JOB_OUT_BYTES, asMat4 ? 64 : 24);
    out.count = rigKernel(call, heap.kernel).expand(stage.job);
  }

  #countOf(id: number): number {
    return this.#stage.heap.words[this.#counts.block.address / 4 + id];
  }

  #addOutput(call: string, size: number, from: Room, to: Room, count: number): void {
    const { heap } = this.#stage;
    const address = to.reserve(heap, call, count * size);
    heap.words[(this.#outputsEnd + R.OUTPUT_SIZE) / 4] = size;
    heap.words[(this.#outputsEnd + R.OUTPUT_FROM) / 4] = from.block.address;
    heap.words[(this.#outputsEnd + R.OUTPUT_TO) / 4] = address;
    this.#outputsEnd += R.OUTPUT_BYTES;
  }
}
