// Chooses the steps that give some parts their world matrices, with the controls that bear on those.
// assembly/rig/steps.ts runs them, and its files list each one's operands.

import * as K from "../../assembly/abi/constants.js";
import * as R from "../../assembly/abi/rigs.js";
import { rowOf } from "../animate/channels.js";
import type { Store } from "../store/store.js";
import type { Control } from "./controls.js";
import type { Definition } from "./definition.js";
import type { Part } from "./parts.js";
import type { Ranges } from "./reach.js";
import { inputsOf, type Lane, laneKey, POSITION, recordOf, type Workspace } from "./workspace.js";

/** Fields of the node's record that never change: all ones, and zeros. */
export const ALL_LANES = R.SPACE_PARTS + R.SHOWN;
const NO_LANES = R.SPACE_PARTS + R.LOCAL;

/** Where a matrix has its origin. */
const ORIGIN = 144;
const UNUSUAL = K.IGNORES_ANCHOR | K.HAS_SPLIT | K.HAS_ADDITIONAL;
const INHERITS_PART = K.OWN_ROTATION | K.OWN_SCALE;
const SCALES = ["scaleX", "scaleY", "scaleZ"];
export const SIZES = ["anchorX", "anchorY", "width", "height"];

/** The bits of a float32. */
export const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];

export interface Model {
  readonly store: Store;
  readonly definition: Definition;
  readonly space: Workspace;
}

const lanesOf = ({ part, writes }: Control): Lane[] =>
  [...writes.keys()].map((input) => ({ part, input }));

function isSingular({ kernel, is3d }: Store, { split, additional: m }: Part): boolean {
  if (Math.abs(kernel.cosine(split)) <= 1e-6) return true;
  if (!m) return false;
  const terms = is3d
    ? [0, 1, 2].flatMap((i) => [
        m[i] * m[4 + ((i + 1) % 3)] * m[8 + ((i + 2) % 3)],
        -m[i] * m[4 + ((i + 2) % 3)] * m[8 + ((i + 1) % 3)],
      ])
    : [m[0] * m[3], -m[1] * m[2]];
  return (
    Math.abs(terms.reduce((a, b) => a + b)) <= 1e-6 * terms.reduce((sum, x) => sum + Math.abs(x), 0)
  );
}

export class Steps {
  readonly words: number[] = [];
  /** For each part that has been placed, the field that says where its world matrix may be singular. */
  readonly collapsed = new Map<Part, number>();
  /** Whether the job has to bring the nodes' sizes. */
  usesSizes = false;
  /** Off if no node of the job has one. */
  hasSizes = true;
  readonly #model: Model;
  readonly #ranges: Ranges | undefined;
  readonly #judges: boolean;
  /** The inputs that any job writes, and the parts whose local matrices those change. */
  readonly #written: Set<string>;
  readonly #moving: Set<Part>;
  /** The parts whose world matrices are as the inputs now say. */
  readonly #freshWorlds = new Set<Part>();
  /** Those whose rotation is in AIMED. */
  readonly #aimed = new Set<Part>();

  /** Without `ranges`, it is for the pose at rest. Only if it `judges` is `collapsed` right. */
  constructor(model: Model, ranges: Ranges | undefined, judges: boolean) {
    this.#model = model;
    this.#ranges = ranges;
    this.#judges = judges;
    const { all } = model.definition.parts;
    const { space, definition } = model;
    const written = [
      ...space.bundles.flatMap(({ lanes }) => lanes),
      ...definition.controls.flatMap(lanesOf),
    ];
    this.#written = new Set(written.map(laneKey));
    this.#moving = new Set(written.filter((lane) => this.shapes(lane)).map(({ part }) => part));
    this.#freshWorlds.add(all[0]);
    this.collapsed.set(all[0], judges ? recordOf(all[0]) + R.COLLAPSED : NO_LANES);
  }

  add(code: number, operands: readonly number[] = []): void {
    this.words.push(code + 1024 * (1 + operands.length));
    for (const operand of operands) this.words.push(operand);
  }

  /** Whether an input bears on a matrix. */
  shapes({ part, input }: Lane): boolean {
    if (input !== "quaternion" && !rowOf(input)?.marks) return false;
    return (
      !SIZES.includes(input) ||
      this.#model.store.settings.traits.pivotsAtAnchor ||
      !!(part.flags & K.IGNORES_ANCHOR)
    );
  }

  /** Applies the controls that write what is `wanted`, after the lanes in `routed`. */
  control(wanted: (lane: Lane) => boolean, routed: readonly Lane[]): void {
    const { definition, space } = this.#model;
    const controls = this.#ranges
      ? definition.controls.filter((control) => lanesOf(control).some(wanted))
      : [];
    const set = new Set(
      routed.flatMap(({ part, input }) =>
        inputsOf(input).map((each) => laneKey({ part, input: each })),
      ),
    );
    for (const lane of controls.flatMap(lanesOf)) {
      if (!set.has(laneKey(lane)))
        this.add(R.RESET, [space.fieldOf(lane) as number, bitsOf(space.restOf(lane)[0])]);
      set.add(laneKey(lane));
    }
    const lastToTurn = new Map(
      controls.filter(({ writes }) => writes.has("angle")).map((each) => [each.part, each]),
    );
    for (const control of controls) {
      this.#control(control, lastToTurn.get(control.part) === control);
      if (lanesOf(control).some((lane) => this.shapes(lane))) this.#change(control.part);
    }
  }

  /** Gives a part and its ancestors their world matrices, unless they have them. */
  place(part: Part): void {
    const chain = [];
    for (; !this.#freshWorlds.has(part); part = part.parent as Part) chain.push(part);
    for (const next of chain.reverse()) this.#place(next);
  }

  /** The operand for a field that holds these inputs of a part: see `firstOf` in assembly/rig/records.ts. */
  varying(part: Part, field: number, inputs: readonly string[]): number {
    const varies =
      !part.parent || inputs.some((input) => this.#written.has(laneKey({ part, input })));
    return recordOf(part) + field + +varies;
  }

  /** Whether a part always has its local matrix at rest. */
  isStill(part: Part): boolean {
    return !this.#moving.has(part);
  }

  loadNodes(): void {
    this.add(R.LOAD_NODES);
    if (this.#judges) this.add(R.LOAD_SINGULAR);
  }

  loadSizes(): void {
    if (!this.hasSizes)
      for (let i = 0; i < 4; i++) this.add(R.RESET, [R.SPACE_PARTS + R.ANCHOR + 16 * i, 0]);
    else if (!this.usesSizes) this.add(R.LOAD_SIZES);
    this.usesSizes = this.hasSizes;
  }

  /** The record whose world matrix is what a part inherits. */
  aboveOf(part: Part): number {
    return recordOf(part.flags & INHERITS_PART ? part : (part.parent as Part));
  }

  #can(part: Part, input: string, test: (least: number, most: number) => boolean): boolean {
    const rest = part.rest.get(input) ?? 1;
    const [least, most] = this.#ranges?.of(part, input) ?? [rest, rest];
    return test(least, most);
  }

  #skews(part: Part): number {
    return ["skewX", "skewY"].filter((input) =>
      this.#can(part, input, (a, b) => a !== 0 || b !== 0),
    ).length;
  }

  #change(part: Part): void {
    for (const stale = [part]; stale.length > 0;) {
      const next = stale.pop() as Part;
      if (this.#freshWorlds.delete(next)) for (const child of next.children) stale.push(child);
    }
  }

  /** Leaves what a part inherits in `aboveOf` it. Returns the field that says where that may be singular. */
  inherit(part: Part): number {
    const parent = part.parent as Part;
    const own = part.flags & INHERITS_PART;
    if (own && !parent.parent && this.#model.store.settings.traits.pivotsAtAnchor) this.loadSizes();
    if (own) this.add(R.INHERIT, [recordOf(part), recordOf(parent), own]);
    return own === INHERITS_PART ? NO_LANES : (this.collapsed.get(parent) as number);
  }

  /** Its parent is fresh. */
  #place(part: Part): void {
    const { store } = this.#model;
    const record = recordOf(part);
    const skews = this.#skews(part);
    const { pivotsAtAnchor } = store.settings.traits;
    const hasPivot =
      pivotsAtAnchor &&
      !["width", "height"].every((input) => this.#can(part, input, (a, b) => a === 0 && b === 0));
    const isUsual =
      !(part.flags & UNUSUAL) &&
      (!store.is3d || (store.settings.usesQuaternions && !skews && !hasPivot));
    const code = !isUsual ? R.LOCAL_ANY : store.is3d ? R.LOCAL_3D : R.LOCAL_2D;
    // The pose at rest leaves each local matrix in its record. A usual one that moves is used just once.
    const moves = !!this.#ranges && this.#moving.has(part);
    const local = moves && isUsual ? R.SPACE_SPARE : record + R.LOCAL;
    if (moves || !this.#ranges)
      this.add(code, [
        record,
        local,
        this.varying(part, R.SCALE, SCALES),
        skews,
        +this.#aimed.has(part),
      ]);
    // The usual formulas leave the position where it is, unless the pivot moves it.
    const isInPlace = isUsual && (store.is3d || !pivotsAtAnchor);
    const origin = isInPlace ? this.varying(part, R.X, POSITION) : local + ORIGIN + +moves;
    let collapsed = this.inherit(part);
    this.add(store.is3d ? R.WORLD_3D : R.WORLD_2D, [
      record,
      this.aboveOf(part),
      origin,
      local + +moves,
    ]);
    const mayVanish = SCALES.some((input) => this.#can(part, input, (a, b) => a <= 0 && b >= 0));
    if (isSingular(store, part)) collapsed = ALL_LANES;
    if (this.#judges && (mayVanish || skews === 2)) {
      this.add(R.COLLAPSE, [record, collapsed, skews >> 1]);
      collapsed = record + R.COLLAPSED;
    }
    this.collapsed.set(part, collapsed);
    this.#freshWorlds.add(part);
  }

  #control(control: Control, isLastToTurn: boolean): void {
    const { store, space } = this.#model;
    const { part, input } = control;
    const fieldOf = (name: string) => space.fieldOf({ part, input: name }) as number;
    if (control.kind === "property") {
      const [first, second] = control.writes.keys();
      this.add(R.SET, [
        fieldOf(first),
        input,
        ...control.range.map(bitsOf),
        +(second !== undefined),
      ]);
    } else if (control.kind === "choices") {
      const writes = control.choices.map((choice) =>
        [...choice].flatMap(([name, value]) => [fieldOf(name), bitsOf(space.encode(name, value))]),
      );
      let next = 4 + writes.length;
      const starts = [next, ...writes.map(({ length }) => (next += length))];
      this.add(R.CHOOSE, [input, writes.length, ...starts, ...writes.flat()]);
    } else {
      this.place(part.parent as Part);
      const { axis, up, maxAngle, weight } = control;
      const isPlain = !store.is3d && !(part.flags & UNUSUAL) && this.#skews(part) === 0;
      const isPartial = maxAngle < 180 || weight < 1;
      if (isPlain && isLastToTurn && !isPartial) this.#aimed.add(part);
      const numbers = [maxAngle, weight, ...axis, 0, ...up, 0].map(bitsOf);
      const collapsed = this.inherit(part);
      this.add(R.AIM, [
        recordOf(part),
        this.aboveOf(part),
        collapsed,
        input,
        !isPlain ? 0 : this.#aimed.has(part) ? R.AIMED : R.TURN,
        +isPartial,
        ...numbers,
      ]);
    }
  }
}
