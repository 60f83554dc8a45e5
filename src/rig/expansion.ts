// Expands the rigged entries of an ordered list into their parts' quads: see assembly/rig/expand.ts.

import * as R from "../../assembly/abi/rigs.js";
import type { QuadRequest } from "../draw/rigs.js";
import type { DrawList } from "../draw/search.js";
import { rigKernel } from "../kernel/rig.js";
import { LeadingView } from "../store/result.js";
import { gatherValues } from "../store/user-columns.js";
import type { Player } from "./player.js";
import { stagedBytes } from "./quads.js";
import { Room, type Stage } from "./stage.js";
import { LANES } from "./workspace.js";

/** Staged quads stay in the cache if they take no more than this. Even so, a batch must fit. */
const STAGE_BYTES = 2 ** 16;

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
  readonly #columns: Room[] = [];
  readonly #sources = [0, 1, 2].map(() => new LeadingView<Int32Array>());
  /** These go by the rig's number. */
  readonly #table = new Room();
  readonly #counts = new Room();
  readonly #columnTable = new Room();
  readonly #staging = new Room();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** For a list in which plain nodes may stand too. */
  ofList(call: string, list: DrawList, request: QuadRequest, out: Quads): void {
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
    if (request.colors && list.riggedCount < count)
      this.#words
        .take(heap, call, Int32Array, count)
        .set(this.#sources[2].of(list.writeColors(store), count));
    this.#begin(call, count, list.riggedCount);
    stage.bringFlattened(call, request.kind);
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
    if (matrices) stage.matrices.take(heap, call, Float32Array, matrices.length).set(matrices);
    else stage.bringMatrices(call);
    if (!matrices) stage.bringFlattened(call, request.kind);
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
    stage.bringSizes(call);
    if (colors) stage.bringColors(call);
    stage.set(R.JOB_PLAN, this.#table.reserve(heap, call, 4 * all.length));
    let stagesParts = parts;
    for (let id = 1; id < all.length; id++)
      if (heap.words[this.#counts.block.address / 4 + id])
        stagesParts ||= (all[id] as Player).program.sorts;
    stage.set(R.JOB_STAGES_PARTS, +stagesParts);
    let most = count;
    let largest = 1;
    for (let id = 1; id < all.length; id++) {
      const listed = heap.words[this.#counts.block.address / 4 + id];
      if (listed === 0) continue;
      const player = all[id] as Player;
      const { program } = player;
      const { address } = program.packPlan(call, stagesParts, columns);
      heap.words[(program.address + R.RIG_PLAN) / 4] = address;
      heap.words[this.#table.block.address / 4 + id] = program.address;
      stage.bringInputs(call, program);
      player.display();
      most += listed * (program.quadCount - 1);
      largest = Math.max(largest, program.definition.parts.end);
    }

    const table = this.#columnTable.reserve(heap, call, 12 * columns.length);
    for (let i = 0; i < columns.length; i++) {
      const { type, values } = columns[i];
      const to = (out.columns[i] ??= new Room()).reserve(heap, call, most * type.BYTES_PER_ELEMENT);
      const from = (this.#columns[i] ??= new Room()).take(heap, call, type, count);
      gatherValues(from, values, this.#nodes.view(heap, Int32Array, count));
      heap.words[table / 4 + 3 * i] = type.BYTES_PER_ELEMENT;
      heap.words[table / 4 + 3 * i + 1] = from.byteOffset;
      heap.words[table / 4 + 3 * i + 2] = to;
    }
    const size = stagedBytes(asMat4, stagesParts, columns);
    const room = Math.max(Math.floor(STAGE_BYTES / size), LANES * largest);
    stage.set(
      R.JOB_STAGE,
      this.#staging.reserve(heap, call, room * (size + 12) + largest * (size + 16) + 64),
    );
    stage.set(R.JOB_STAGE_QUADS, room);
    stage.set(R.JOB_QUAD_BYTES, size);
    stage.set(R.JOB_MATRICES, stage.matrices.block.address);
    stage.set(R.JOB_WORDS, this.#words.block.address);
    stage.set(R.JOB_COLUMNS, table);
    stage.set(R.JOB_COLUMN_COUNT, columns.length);
    stage.set(R.JOB_VIEW_KIND, kind);
    stage.set(R.JOB_OUT_BYTES, asMat4 ? 64 : 24);
    stage.set(R.JOB_OUT, out.matrices.reserve(heap, call, most * (asMat4 ? 64 : 24)));
    stage.set(R.JOB_OUT_NODES, out.nodes.reserve(heap, call, 4 * most));
    stage.set(R.JOB_OUT_WORDS, colors ? out.colors.reserve(heap, call, 4 * most) : 0);
    stage.set(R.JOB_OUT_PARTS, parts ? out.parts.reserve(heap, call, 4 * most) : 0);
    out.count = rigKernel(call, heap.kernel).expand(stage.job);
  }
}
