// A rig in the heap: its workspaces and motions, and a plan for each kind of job, made on first use.

import * as C from "../../assembly/abi/curves.js";
import * as R from "../../assembly/abi/rigs.js";
import { itemOf } from "../animate/bake.js";
import { COLUMN, TINT } from "../animate/channels.js";
import type { Block, Heap } from "../animate/heap.js";
import { Skin } from "../animate/skin.js";
import { rigKernel } from "../kernel/extensions.js";
import type { Store } from "../store/store.js";
import type { Definition } from "./definition.js";
import { lanesOf, motionWords, travelOf } from "./motions.js";
import { Order } from "./order.js";
import { CALL, type Part } from "./parts.js";
import { addLooks, addQuads, drawableParts, type Outputs, paints } from "./quads.js";
import { type Bound, boundOf, Ranges } from "./reach.js";
import { bitsOf, type Model, Steps } from "./steps.js";
import { inputsOf, type Lane, recordOf, Workspace } from "./workspace.js";

export interface Plan {
  readonly address: number;
  /** The floats of each entry's result, unless it is for a pack. */
  readonly size: number;
  /** Whether the job has to bring the nodes' sizes, and which of them are singular. */
  readonly usesSizes: boolean;
  readonly aims: boolean;
  /** About how many vector steps it takes for four nodes. */
  readonly cost: number;
}

export interface PackPlan extends Plan, Outputs {
  readonly order: Order;
  /** Whether the job has to bring the nodes' unrounded colours. */
  readonly paints: boolean;
}

export class Program {
  readonly definition: Definition;
  /** Of the rig, as assembly/abi/rigs.ts lays it out, and of its inputs. */
  readonly address: number;
  readonly inputs: number;
  readonly ranges: Ranges;
  readonly bound: Bound;
  readonly #model: Model;
  readonly #heap: Heap;
  readonly #space: number;
  #blocks: Block[] = [];
  /** By the Skin, the part for its matrix, or its rest values for its looks. */
  readonly #plans = new WeakMap<object, Plan>();
  /** See `orderFor`. */
  readonly #orders: Order[] = [];
  readonly #packPlans: PackPlan[] = [];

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
      this.#space = this.#allocate(CALL, threads * R.BLOCKS * space.blockBytes).address;
      this.inputs = this.#allocate(CALL, 8 * definition.sources.inputCount).address;
      this.address = this.#allocate(CALL, R.RIG_BYTES).address;
      this.#set(R.RIG_SPACE, this.#space);
      this.#set(R.RIG_BLOCK_BYTES, space.blockBytes);
      const axes = this.#poseAtRest(job);
      for (let block = 1; block < threads * R.BLOCKS; block++)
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

  /** For a pack of nodes in which `scanNodes` has `found` this. */
  orderFor(found: number): Order {
    const [top] = this.definition.parts.all;
    const isSized = (found & R.ANY_SIZED) !== 0;
    const asksNodes = (found & ~R.ANY_SIZED) !== 1 << top.childOrder && top.children.length > 1;
    return (this.#orders[+isSized + 2 * +asksNodes] ??= new Order(
      this.#model,
      this.ranges,
      [...(isSized ? [top] : []), ...drawableParts(this.#model, this.ranges)],
      asksNodes,
    ));
  }

  packPlan(call: string, order: Order, { parts, colors, columns }: Outputs): PackPlan {
    for (let i = 0; i < this.#packPlans.length; i++) {
      const plan = this.#packPlans[i];
      let same = 0;
      while (same < columns.length && plan.columns[same] === columns[same]) same++;
      if (same < columns.length || same < plan.columns.length) continue;
      if (plan.order === order && plan.parts === parts && plan.colors === colors) return plan;
    }
    return this.#addPackPlan(call, order, { parts, colors, columns: [...columns] });
  }

  #addPackPlan(call: string, order: Order, outputs: Outputs): PackPlan {
    const { ranges, bound } = this;
    const parts = new Set(order.posed);
    const names = outputs.columns.map(({ name }) => COLUMN + name);
    const wanted = ({ part, input }: Lane) =>
      parts.has(part) && (!input.startsWith(COLUMN) || names.includes(input));
    const isPainted =
      outputs.colors && order.posed.some((part) => part.parent && paints(ranges, part));
    const steps = new Steps(this.#model, ranges, true);
    steps.hasSizes = order.drawn.includes(order.posed[0]);
    if (isPainted) steps.add(R.LOAD_COLORS);
    const { plan } = this.#assemble(call, steps, parts, wanted, () => {
      if (steps.hasSizes) steps.loadSizes();
      steps.add(R.BOUND, [bitsOf(bound.reach), bitsOf(+bound.keepsSize), +steps.hasSizes]);
      const place = (words: ArrayLike<number>) => this.#upload(call, words).address;
      addQuads(steps, this.#model, ranges, order, outputs, place, this.#space);
      order.addSteps(steps);
    });
    const packPlan = { ...plan, ...outputs, order, paints: isPainted };
    this.#packPlans.push(packPlan);
    return packPlan;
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
    const { plan, block } = this.#assemble(
      call,
      steps,
      parts,
      (lane) => parts.has(lane.part) && steps.shapes(lane),
      finish,
    );
    this.#plans.set(key, Object.assign(plan, { size, aims }));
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
    steps.loadNodes();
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
    head.splice(0, 4, ...starts.slice(-2), starts[starts.length - 1], this.address);
    definition.layers.forEach(({ isAdditive }, i) =>
      head.splice(R.PLAN_LAYERS / 4 + 3 * i, 3, starts[i + 1], starts[i + 2], +isAdditive),
    );
    lists.forEach((words, i) => this.#heap.words.set(words, starts[i] / 4));
    const cost = 8 * parts.size + routes.length;
    return {
      plan: { address: block.address, size: 4, usesSizes: steps.usesSizes, aims: false, cost },
      block,
    };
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
    heap.words.set([0, 0, block.address + R.PLAN_LAYERS, this.address], block.address / 4);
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
