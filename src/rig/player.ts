// What one rig's nodes play: the owner of their state in the heap.

import * as M from "../../assembly/abi/motions.js";
import * as P from "../../assembly/abi/plays.js";
import * as R from "../../assembly/abi/rigs.js";
import { aligned } from "../animate/bake.js";
import { emptyBlock } from "../animate/heap.js";
import { SceneError } from "../errors.js";
import { setRig } from "../graph/rigs.js";
import { rigKernel } from "../kernel/extensions.js";
import type { LiveRig, SavedRig } from "../store/rigs.js";
import { Clock } from "./clock.js";
import { EventLog } from "./events.js";
import type { Plan, Program } from "./program.js";
import { Room, type Stage } from "./stage.js";

/** Slots whose nodes are taken at a time: a multiple of 64. Their root motion fills the scene's chunk. */
const WINDOW = 1024;
/** Entries of the log that the kernel has room for, unless 64 nodes can need more. */
const LOG_ROOM = 1 << 15;
const ROW_BYTES = 8 * P.ROW_SIZE;

export class Player implements LiveRig {
  readonly name: string;
  /** In the scene's `rig` column. */
  readonly id: number;
  readonly program: Program;
  readonly log: EventLog;
  /** For the palettes that it lends. */
  readonly loan = new Room();
  size = 0;
  readonly stage: Stage;
  /** A bit for each of its nodes. */
  readonly #members = emptyBlock();
  readonly #travels = new Room();
  readonly #mixing = emptyBlock();
  /** For the log, or for rows. */
  readonly #spare = new Room();
  /** The most entries that one step of one node can log. */
  readonly #mostLogged: number;
  /** The address of its motions. */
  readonly #table: number;
  readonly #clock: Clock;

  constructor(stage: Stage, program: Program, id: number) {
    this.name = program.definition.name;
    this.id = id;
    this.program = program;
    this.stage = stage;
    this.log = new EventLog(stage.heap);
    this.#table = stage.heap.words[(program.address + R.RIG_MOTIONS) / 4];
    this.#clock = new Clock(stage.store, stage.heap, this.#table);
    this.#mostLogged =
      1 + 3 * Math.max(0, ...program.definition.clips.map(({ events }) => events.length));
  }

  makeRoom(call: string, slotCount: number, saved?: SavedRig): void {
    const { stage } = this;
    const { heap } = stage;
    const { address, definition } = this.program;
    stage.open(call, 0, slotCount);
    heap.reserve(call, this.#members, stage.slots / 8, true);
    heap.reserve(call, this.log.gone, stage.slots / 8, true);
    stage.nodes.reserve(heap, call, 4 * WINDOW);
    this.#spare.reserve(heap, call, 3 * definition.layers.length * ROW_BYTES);
    const size = aligned(M.MIX_BYTES + M.MIX_POSES * heap.words[(address + R.RIG_POSE_BYTES) / 4]);
    const room = heap.reserve(call, this.#mixing, size * (heap.threads.length || 1));
    heap.words[(this.#table + M.TABLE_ROOM) / 4] = room;
    heap.words[(this.#table + M.TABLE_ROOM_BYTES) / 4] = size;
    if (!saved) return;
    const used = new Set<number>();
    for (let at = P.ROW_LAYER; at < saved.plays.length; at += P.ROW_SIZE) used.add(saved.plays[at]);
    for (const layer of used)
      stage.open(call, definition.layerNames.find(saved.layers[layer]) ?? 0, slotCount);
    this.#spare.reserve(heap, call, saved.plays.byteLength);
  }

  /** Gives new nodes the rig, at rest. `makeRoom` comes first. */
  adopt(nodes: ArrayLike<number>): void {
    const { store, heap, nodes: room } = this.stage;
    const { address, bound, definition } = this.program;
    setRig(store, nodes, this.id, bound.reach, bound.keepsSize);
    const { words } = heap;
    const list = room.block.address / 4;
    for (let start = 0; start < nodes.length; start += WINDOW) {
      const count = Math.min(WINDOW, nodes.length - start);
      for (let i = 0; i < count; i++) {
        const node = (words[list + i] = nodes[start + i]);
        words[this.#members.address / 4 + (node >> 5)] |= 1 << node;
      }
      for (let layer = 0; layer < definition.layers.length; layer++)
        rigKernel("spawn", heap.kernel).stopListed(address, layer, 4 * list, count, false);
    }
    this.size += nodes.length;
  }

  forget(node: number): void {
    this.stage.heap.words[this.#members.address / 4 + (node >> 5)] &= ~(1 << node);
    this.log.forget(node);
    this.size--;
  }

  copy(from: number, to: number): void {
    const rows = this.rowsOf("clone", from);
    for (let at = P.ROW_NODE; at < rows.length; at += P.ROW_SIZE) rows[at] = to;
    this.adopt([to]);
    this.#loadRows("clone", rows);
  }

  /** Puts the live nodes of a list in the stage, with −1 for the others. Refuses a node that lacks this rig. */
  list(call: string, list: ArrayLike<number>): void {
    const stage = this.stage;
    const { store } = stage;
    const at = stage.nodes.reserve(stage.heap, call, 4 * list.length) >> 2;
    const { words } = stage.heap;
    const { rig } = store.columns;
    for (let i = 0; i < list.length; i++) {
      const node = list[i];
      const isAlive = store.isAlive(node);
      words[at + i] = isAlive ? node : -1;
      if (!isAlive || rig[node] === this.id) continue;
      const other = store.rigs.all[rig[node]];
      throw new SceneError(
        "INVALID_ARGUMENT",
        `${call}: node ${node} has ${other ? `the rig ${JSON.stringify(other.name)}` : "no rig"}, not ` +
          `${JSON.stringify(this.name)}; pass what this Rig's spawn() or nodes() gave`,
      );
    }
    stage.begin(list.length);
  }

  /** Fills `out` with the nodes, ascending. */
  listAll<T extends Int32Array | Uint32Array>(out: T): T {
    const { words } = this.stage.heap;
    const list = this.stage.nodes.block.address / 4;
    for (let start = 0, done = 0; done < this.size; start += WINDOW)
      for (let i = 0, count = this.#listWindow(start); i < count; i++)
        out[done++] = words[list + i];
    return out;
  }

  /** Comes before each job. */
  display(): void {
    this.#clock.update();
  }

  /** Where among the heap's float64 the kernel reads the seconds of a fade that it starts. */
  get fadePlace(): number {
    return (this.#table + M.CLOCK_STEP) >> 3;
  }

  /** Runs a plan for each entry of a list. The result is in `room`. */
  pose(call: string, list: ArrayLike<number>, plan: Plan, room: Room): Float32Array {
    const { stage } = this;
    const length = plan.size * list.length;
    this.list(call, list);
    this.display();
    stage.pose(call, this.program, plan, room.reserve(stage.heap, call, 4 * length));
    return room.view(stage.heap, Float32Array, length);
  }

  advance(seconds: number): void {
    const call = "advance";
    const stage = this.stage;
    const { store, heap } = stage;
    const { address, definition } = this.program;
    const width = 64 * Math.max(1, Math.min(WINDOW, LOG_ROOM / this.#mostLogged) >> 6);
    const log = this.#spare.reserve(heap, call, 8 * width * this.#mostLogged);
    const travels = definition.traveller ? this.#travels.reserve(heap, call, 16 * WINDOW) : 0;
    const { isInTick } = this.#clock;
    const hasAdvanced = this.#clock.advance(seconds);
    this.log.clear();
    const slotCount = this.size > 0 ? Math.min(store.slots.count, 8 * this.#members.size) : 0;
    for (let start = 0; start < slotCount; start += width) {
      const needsList = travels !== 0 || definition.blendSourceCount > 0;
      const count = needsList ? this.#listWindow(start, width) : 0;
      if (needsList && count === 0) continue;
      if (definition.blendSourceCount > 0) {
        stage.begin(WINDOW);
        stage.bringInputs(call, this.program, definition.blendSourceCount);
      }
      if (travels) heap.bytes.fill(0, travels, travels + 16 * count);
      for (let layer = 0; layer < definition.layers.length; layer++) {
        if (!stage.playsOf(layer)) continue;
        const end = rigKernel(call, heap.kernel).advanceSet(
          address,
          layer,
          this.#members.address,
          start,
          Math.min(start + width, slotCount),
          isInTick,
          hasAdvanced,
          layer ? 0 : travels,
          log,
        );
        this.log.add(heap.words, log >> 2, end >> 2);
      }
      if (!travels) continue;
      const { list: nodes, chunk } = store.shared;
      nodes.set(stage.nodes.view(heap, Int32Array, WINDOW));
      chunk.set(this.#travels.view(heap, Float32Array, 4 * WINDOW));
      rigKernel(call, store.kernel).addTravels(
        nodes.byteOffset,
        count,
        chunk.byteOffset,
        !isInTick,
      );
    }
  }

  /** A view of one node's rows. */
  rowsOf(call: string, node: number): Float64Array {
    this.stage.heap.words[this.stage.nodes.block.address / 4] = node;
    return this.#saveRows(call, 1);
  }

  save(): SavedRig {
    const { motionNames, layerNames, eventNames } = this.program.definition;
    const parts: Float64Array[] = [];
    const nodes = this.listAll(new Int32Array(this.size));
    for (let start = 0; start < nodes.length; start += WINDOW) {
      const part = nodes.subarray(start, start + WINDOW);
      this.stage.heap.words.set(part, this.stage.nodes.block.address / 4);
      parts.push(this.#saveRows("snapshot", part.length).slice());
    }
    const plays = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
    parts.reduce((at, part) => (plays.set(part, at), at + part.length), 0);
    return {
      name: this.name,
      motions: motionNames.all,
      layers: layerNames.all,
      events: eventNames.all,
      ...this.#clock.save(),
      nodes,
      plays,
      log: this.log.save(),
    };
  }

  load(saved: SavedRig | undefined): void {
    const { heap } = this.stage;
    const { motionNames, layerNames, eventNames, clips } = this.program.definition;
    heap.clear(this.#members);
    this.size = 0;
    this.log.clear();
    this.#clock.load(saved);
    if (!saved) return;
    this.adopt(saved.nodes);
    const motions = [0, ...saved.motions.map((name) => motionNames.find(name) ?? 0)];
    const layers = saved.layers.map((name) => layerNames.find(name));
    const rows = this.#spare.view(heap, Float64Array, saved.plays.length);
    rows.set(saved.plays);
    for (let at = 0; at < rows.length; at += P.ROW_SIZE) {
      const layer = layers[rows[at + P.ROW_LAYER]];
      const motion = motions[rows[at + P.ROW_MOTION]];
      const lead = motions[rows[at + P.ROW_LEAD]];
      rows[at + P.ROW_LAYER] = layer ?? 0;
      rows[at + P.ROW_MOTION] = layer === undefined ? 0 : motion;
      rows[at + P.ROW_LEAD] = motion > clips.length && lead <= clips.length ? lead : 0;
    }
    this.#loadRows("restore", rows);
    this.log.load(saved.log, (code) =>
      code < 0 ? -motions[-code] || undefined : eventNames.find(saved.events[code]),
    );
  }

  free(): void {
    const { heap } = this.stage;
    for (const block of [this.#members, this.log.gone, this.#mixing]) heap.free(block);
    for (const room of [this.loan, this.#travels, this.#spare]) heap.free(room.block);
    this.program.free();
  }

  /** Puts the nodes of one window in the stage. Returns how many there are. */
  #listWindow(start: number, width = WINDOW): number {
    const { heap, nodes } = this.stage;
    const end = Math.min(start + width, 8 * this.#members.size);
    return rigKernel("", heap.kernel).listSet(
      this.#members.address,
      start,
      end,
      nodes.block.address,
    );
  }

  #loadRows(call: string, { byteOffset, byteLength }: Float64Array): void {
    const { loadRows } = rigKernel(call, this.stage.heap.kernel);
    loadRows(this.program.address, byteOffset, byteOffset + byteLength);
  }

  /** For the first `count` nodes of the stage. */
  #saveRows(call: string, count: number): Float64Array {
    const { heap, nodes } = this.stage;
    const { address, definition } = this.program;
    const start = this.#spare.reserve(heap, call, 3 * definition.layers.length * count * ROW_BYTES);
    const end = rigKernel(call, heap.kernel).saveRows(address, nodes.block.address, count, start);
    return this.#spare.view(heap, Float64Array, (end - start) / 8);
  }
}
