// A rig in the heap: its workspaces and motions, and a plan for each kind of job, made on first use.

import * as C from "../../assembly/abi/curves.js";
import * as R from "../../assembly/abi/rigs.js";
import { itemOf } from "../animate/bake.js";
import { COLUMN, TINT } from "../animate/channels.js";
import type { Block, Heap } from "../animate/heap.js";
import { Skin } from "../animate/skin.js";
import { rigKernel } from "../kernel/rig.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import type { Definition } from "./definition.js";
import { lanesOf, motionWords, travelOf } from "./motions.js";
import { CALL, type Part } from "./parts.js";
import { addLooks, addQuads, drawableParts, type Place, sorts } from "./quads.js";
import { type Bound, boundOf, Ranges } from "./reach.js";
import { bitsOf, type Model, Steps } from "./steps.js";
import { BLOCKS, inputsOf, type Lane, LANES, recordOf, Workspace } from "./workspace.js";

export interface Plan {
  readonly address: number;
  /** The floats of each entry's result, unless it is for a pack. */
  readonly size: number;
  readonly usesSizes: boolean;
  /** About how many vector steps it takes for four nodes. */
  readonly cost: number;
}

export class Program {
  readonly definition: Definition;
  /** Of the rig, as assembly/abi/rigs.ts lays it out, and of its inputs. */
  readonly address: number;
  readonly inputs: number;
  readonly ranges: Ranges;
  readonly bound: Bound;
  /** The most quads of a node. */
  readonly quadCount: number;
  /** Whether their order can change. */
  readonly sorts: boolean;
  readonly #model: Model;
  readonly #heap: Heap;
  readonly #space: number;
  readonly #drawable: Part[];
  #blocks: Block[] = [];
  /** By the Skin, the part for its matrix, or its rest values for its looks. */
  readonly #plans = new WeakMap<object, Plan>();
  readonly #packPlans: (Plan & { hasParts: boolean; columns: readonly UserColumn[] })[] = [];

  /** `layers` is the address of the scene's table of them, and `job` that of room for a job. */
  constructor(
    { store, heap, layers, job }: { store: Store; heap: Heap; layers: number; job: number },
    definition: Definition,
  ) {
    const space = new Workspace(definition, store.is3d);
    this.definition = definition;
    this.#model = { store, definition, space };
    this.#heap = heap;
    const threads = store.settings.team?.threads ?? 1;
    try {
      this.#space = this.#allocate(CALL, threads * BLOCKS * space.blockBytes).address;
      this.inputs = this.#allocate(CALL, 8 * definition.sources.inputCount).address;
      this.address = this.#allocate(CALL, R.RIG_BYTES).address;
      this.#set(R.RIG_SPACE, this.#space);
      this.#set(R.RIG_BLOCK_BYTES, space.blockBytes);
      this.#set(R.RIG_LANES, LANES);
      const axes = this.#poseAtRest(job);
      for (let block = 1; block < threads * BLOCKS; block++)
        heap.bytes.copyWithin(
          this.#space + block * space.blockBytes,
          this.#space,
          this.#space + space.blockBytes,
        );
      const travel = axes && travelOf(axes);
      const lanes = definition.clips.map((clip) => lanesOf(clip, space, travel));
      const upload = (words: ArrayLike<number>) => this.#upload(CALL, words).address;
      this.#set(R.RIG_POSES, space.poses);
      this.#set(R.RIG_POSE_BYTES, space.poseBytes);
      this.#set(R.RIG_REST, upload(new Int32Array(space.restPose().buffer)));
      this.#set(R.RIG_MOTIONS, upload(motionWords(definition, lanes, upload)));
      this.#set(R.RIG_INPUTS, this.inputs);
      this.#set(R.RIG_LAYERS, layers);
      this.#set(R.RIG_LAYER_COUNT, definition.layers.length);
      if (travel) this.#set(R.RIG_TRAVEL, upload(itemOf(space.bundles.length + 1, 0, C.NUMBER)));
      this.ranges = new Ranges(definition, space, lanes);
    } catch (error) {
      this.free();
      throw error;
    }
    this.bound = boundOf(store, definition, this.ranges);
    this.#drawable = drawableParts(this.#model, this.ranges);
    this.quadCount = this.#drawable.length;
    this.sorts = sorts(this.ranges, this.#drawable, [
      ...definition.parts.withAncestors(this.#drawable),
    ]);
  }

  free(): void {
    for (const block of this.#blocks) this.#heap.free(block);
  }

  /** For a part's world matrix. */
  matrixPlan(call: string, part: Part): Plan {
    return (
      this.#plans.get(part) ??
      this.#matricesPlan(call, part, this.#model.store.matrixLength, [part], (steps) => {
        steps.place(part);
        steps.add(R.MATRIX, [recordOf(part)]);
      })
    );
  }

  palettePlan(call: string, skin: Skin): Plan {
    const known = this.#plans.get(skin);
    if (known) return known;
    const { joints: offsets, binds } = Skin.contentsOf(call, skin);
    const joints = Array.from(offsets, (offset, i) =>
      this.definition.parts.find(call, `joint ${i} of the skin`, offset),
    );
    return this.#matricesPlan(call, skin, 12 * joints.length, joints, (steps) =>
      joints.forEach((joint, i) => {
        const rows = Array.from({ length: 16 }, (_, k) =>
          bitsOf(binds[16 * i + 4 * (k & 3) + (k >> 2)]),
        );
        steps.place(joint);
        steps.add(R.JOINT, [recordOf(joint), 48 * i, ...rows]);
      }),
    );
  }

  /** For a part's colour and whether it is shown, as if the node had the defaults. */
  looksPlan(call: string, part: Part): Plan {
    const known = this.#plans.get(part.rest);
    if (known) return known;
    const chain = [...this.definition.parts.withAncestors([part])].reverse();
    const wanted = (lane: Lane) =>
      chain.includes(lane.part) && [...TINT, "alpha", "visible"].includes(lane.input);
    const steps = new Steps(this.#model, this.ranges, false);
    for (let i = 0; i < 4; i++) steps.add(R.RESET, [R.SPACE_PARTS + R.COLOR + 16 * i, bitsOf(1)]);
    const { plan } = this.#assemble(call, steps, new Set(chain), wanted, () =>
      steps.add(R.LOOKS, Object.values(addLooks(steps, this.ranges, chain).get(part) ?? {})),
    );
    this.#plans.set(part.rest, plan);
    return plan;
  }

  moves(part: Part): boolean {
    return !new Steps(this.#model, this.ranges, false).isStill(part);
  }

  /** For the quads, with the values of these Columns. */
  packPlan(call: string, hasParts: boolean, columns: readonly UserColumn[]): Plan {
    for (let i = 0; i < this.#packPlans.length; i++) {
      const plan = this.#packPlans[i];
      let same = 0;
      while (same < columns.length && plan.columns[same] === columns[same]) same++;
      if (same === columns.length && same === plan.columns.length && plan.hasParts === hasParts)
        return plan;
    }
    const parts = this.definition.parts.withAncestors(this.#drawable);
    const names = columns.map(({ name }) => COLUMN + name);
    const wanted = ({ part, input }: Lane) =>
      parts.has(part) && (!input.startsWith(COLUMN) || names.includes(input));
    const place: Place = (words) => this.#upload(call, words).address;
    const { blockBytes } = this.#model.space;
    const setPlace = (part: Part, rank: number): void => {
      for (let block = 0; block < BLOCKS; block++) {
        const at = (this.#space + block * blockBytes + recordOf(part) + R.PLACE) / 4;
        this.#heap.words.fill(rank, at, at + 4);
      }
    };
    const steps = new Steps(this.#model, this.ranges, true);
    steps.add(R.LOAD_LOOKS);
    const { plan } = this.#assemble(call, steps, parts, wanted, () =>
      addQuads(
        steps,
        this.#model,
        this.ranges,
        this.#drawable,
        parts,
        hasParts,
        columns,
        place,
        setPlace,
      ),
    );
    this.#packPlans.push({ ...plan, hasParts, columns: [...columns] });
    return plan;
  }

  #matricesPlan(
    call: string,
    key: object,
    size: number,
    ends: Part[],
    finish: (steps: Steps) => void,
  ): Plan {
    const parts = this.definition.parts.withAncestors(ends);
    const aims = this.definition.controls.some(
      ({ kind, part }) => kind === "lookAt" && parts.has(part),
    );
    const steps = new Steps(this.#model, this.ranges, aims);
    if (aims) steps.add(R.LOAD_LOOKS);
    const { plan, block } = this.#assemble(
      call,
      steps,
      parts,
      (lane) => parts.has(lane.part) && steps.shapes(lane),
      finish,
    );
    this.#plans.set(key, Object.assign(plan, { size }));
    this.#heap.freeWith(key, block);
    return plan;
  }

  #assemble(
    call: string,
    steps: Steps,
    parts: ReadonlySet<Part>,
    wanted: (lane: Lane) => boolean,
    finish: (steps: Steps) => void,
  ) {
    const { space, definition } = this.#model;
    const bundles = space.bundles.flatMap((bundle, curve) =>
      bundle.lanes.some(wanted) ? { ...bundle, curve } : [],
    );
    steps.add(R.LOAD_NODES);
    steps.control(
      wanted,
      bundles.flatMap(({ lanes }) => lanes),
    );
    finish(steps);
    steps.add(R.END);

    const items = definition.layers.map(({ mask, isAdditive }, layer) =>
      bundles.flatMap(({ kind, lanes, pose, curve }) => {
        const isOpen = ({ part, input }: Lane) =>
          mask.has(part) && !(isAdditive && (kind === C.DISCRETE || TINT.includes(input)));
        const open = lanes.reduce((bits, lane, i) => bits | (+isOpen(lane) << i), 0);
        const isPinned = layer === 0 && curve === 0 && definition.traveller;
        return open ? itemOf(isPinned ? space.bundles.length : curve, pose, kind, open) : [];
      }),
    );
    const routes = bundles.flatMap(({ lanes, pose }) =>
      inputsOf(lanes[0].input).flatMap((_, vector) => [
        pose + 16 * vector,
        ...[0, 1, 2, 3].map((i) =>
          lanes[i]
            ? (space.fieldOf({ ...lanes[i], input: inputsOf(lanes[i].input)[vector] }) as number)
            : R.SPACE_TRASH,
        ),
      ]),
    );
    const head = new Array<number>(
      4 * Math.ceil((R.PLAN_LAYERS + items.length * R.LAYER_BYTES) / 16),
    ).fill(0);
    const lists = [head, ...items, routes, steps.words];
    const block = this.#allocate(call, 4 * lists.reduce((sum, { length }) => sum + length, 0));
    let end = block.address;
    const starts = lists.map(({ length }) => (end += 4 * length) - 4 * length);
    head.splice(0, 5, ...starts.slice(-2), starts[starts.length - 1], this.quadCount, this.address);
    definition.layers.forEach(({ isAdditive }, i) =>
      head.splice(R.PLAN_LAYERS / 4 + 3 * i, 3, starts[i + 1], starts[i + 2], +isAdditive),
    );
    lists.forEach((words, i) => this.#heap.words.set(words, starts[i] / 4));
    const cost = 8 * parts.size + routes.length;
    return { plan: { address: block.address, size: 4, usesSizes: steps.usesSizes, cost }, block };
  }

  /** Gives every part its local matrix, which most keep. Returns the axes that the travelling part inherits. */
  #poseAtRest(job: number): number[][] | undefined {
    const { store, space, definition } = this.#model;
    const heap = this.#heap;
    const { traveller, parts } = definition;
    const steps = new Steps(this.#model, undefined, false);
    for (const part of parts.all) steps.place(part);
    if (traveller) steps.inherit(traveller);
    steps.add(R.END);
    const block = this.#allocate(CALL, R.PLAN_LAYERS + 4 * steps.words.length);
    heap.words.set([0, 0, block.address + R.PLAN_LAYERS, 0, this.address], block.address / 4);
    heap.words.set(steps.words, (block.address + R.PLAN_LAYERS) / 4);
    heap.words.set(space.atRest(), this.#space / 4);
    // Its one entry is the plan's first word.
    heap.words[(job + R.JOB_NODES) / 4] = heap.words[(job + R.JOB_PLAN) / 4] = block.address;
    heap.words[(job + R.JOB_SPARE_SLOT) / 4] = heap.spareSlot;
    heap.words[(job + R.JOB_COUNT) / 4] = heap.words[(job + R.JOB_STEP) / 4] = 1;
    rigKernel(CALL, heap.kernel).poseChunk(job, 0, 0);
    heap.free(block);
    if (!traveller) return undefined;
    const world = (this.#space + steps.aboveOf(traveller) + R.WORLD) / 4;
    const axes = store.is3d ? [0, 1, 2] : [0, 1];
    return axes.map((axis) => axes.map((row) => heap.floats[world + 12 * axis + 4 * row]));
  }

  #set(field: number, value: number): void {
    this.#heap.words[(this.address + field) / 4] = value;
  }

  #allocate(call: string, byteLength: number): Block {
    const block = this.#heap.allocate(call, byteLength);
    // The plans of Skins that were garbage have been freed.
    if (this.#blocks.length % 1024 === 1023)
      this.#blocks = this.#blocks.filter(({ size }) => size > 0);
    this.#blocks.push(block);
    return block;
  }

  #upload(call: string, words: ArrayLike<number>): Block {
    const block = this.#allocate(call, 4 * words.length);
    this.#heap.words.set(words, block.address / 4);
    return block;
  }
}
