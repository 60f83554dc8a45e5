// The checked arguments of a call with a list, and its answers by position.

import { PAGE } from "../../assembly/spatial/constants.js";
import { checkChoice, checkLength, checkNumber, checkObject, isObject, refuse } from "../checks.js";
import { spatialKernel } from "../kernel/extensions.js";
import { type CheckedList, EntryValues, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List, Motion } from "../types.js";
import { kernelPage, Pages } from "./pages.js";

const AXES = ["x", "y", "z"] as const;

export function checkDistance(call: string, name: string, value: unknown): void {
  if (!(typeof value === "number" && value >= 0)) refuse(call, name, "0 or more", value);
}

/** A per-entry argument, as float32. */
class Argument extends Pages<Float32Array> {
  /** The value of every entry, if one was given. */
  constant: number | undefined;
  readonly #given = new EntryValues();
  #name = "";
  #check = checkLength;

  constructor() {
    super(Float32Array);
  }

  /** The first step, which may run the caller's code. */
  read(call: string, name: string, given: unknown, check: typeof checkLength): void {
    const isOne = !isObject(given);
    if (isOne) check(call, name, given);
    this.#given.read(call, name, isOne ? 0 : given);
    this.constant = isOne ? Math.fround(given as number) : undefined;
    this.#name = name;
    this.#check = check;
  }

  /** The second, once the list has been read. */
  resolve(store: Store, call: string, list: CheckedList, least: number): void {
    const { values } = this.#given.resolve(store, call, this.#name, list);
    this.#given.release();
    if (values === undefined) return this.load(call, 1, this.constant as number);
    this.load(call, list.length, values);
    for (let start = 0; start < list.length; start += PAGE) {
      this.upload(start / PAGE, kernelPage(store).radii);
      if (spatialKernel(call, store.kernel).isPagePlain(least)) continue;
      // The values for skipped entries may be anything, as in a result by position.
      for (let i = start; i < Math.min(start + PAGE, list.length); i++)
        if (store.isAlive(list[i])) this.#check(call, this.#name, values[i]);
    }
  }

  at(position: number): number {
    return this.values[this.constant === undefined ? position : 0];
  }

  /** One value for all stays in the kernel's memory from the first page on. */
  upload(page: number, view: Float32Array): void {
    if (this.constant === undefined) view.set(this.pages[page]);
    else if (page === 0) view.fill(this.constant);
  }
}

export class Queries {
  list: CheckedList = new Int32Array(0);
  length = 0;
  /** Or the greatest distances. */
  readonly radii = new Argument();
  readonly motions = AXES.map(() => new Argument());
  readonly hits = new Pages<Int32Array>(Int32Array);
  readonly scores = new Pages<Float64Array>(Float64Array);
  /** How many of the motions are in use. */
  axes = 0;
  /** The page whose positions are in the kernel's memory, or −1. */
  located = -1;

  /** To come before `read`, for the queries that move. */
  readMotion({ is3d }: Store, call: string, motion: Motion): void {
    checkObject(call, "the motion", motion);
    for (const key in motion)
      if (Object.hasOwn(motion, key)) checkChoice(call, "each key of the motion", key, AXES);
    this.axes = is3d ? 3 : 2;
    for (let axis = 0; axis < this.axes; axis++) {
      const given = motion[AXES[axis]];
      this.motions[axis].read(call, AXES[axis], given === undefined ? 0 : given, checkNumber);
    }
  }

  read(store: Store, call: string, list: List, name: "radius" | "maxDistance", given: unknown) {
    this.radii.read(call, name, given, name === "radius" ? checkLength : checkDistance);
    const checked = readList(store, call, list);
    this.radii.resolve(store, call, checked, 0);
    for (let axis = 0; axis < this.axes; axis++)
      this.motions[axis].resolve(store, call, checked, -Infinity);
    this.list = checked;
    this.length = checked.length;
    this.located = -1;
  }

  countOn(page: number): number {
    return Math.min(PAGE, this.length - page * PAGE);
  }

  /** Puts a page's arguments in the kernel's memory, and returns where its nodes are. */
  upload(store: Store, page: number): number {
    const { radii, motions } = kernelPage(store);
    const { list } = store.shared;
    this.radii.upload(page, radii);
    for (let axis = 0; axis < this.axes; axis++) this.motions[axis].upload(page, motions[axis]);
    if (this.length <= listRoom(store)) return list.byteOffset + 4 * page * PAGE;
    for (let i = this.countOn(page) - 1; i >= 0; i--) list[i] = this.list[page * PAGE + i];
    return list.byteOffset;
  }

  /** The same, with their positions. That of a skipped entry is NaN. */
  locate(store: Store, page: number): number {
    const nodes = this.upload(store, page);
    store.kernel.worldPositions(nodes, this.countOn(page), kernelPage(store).points.byteOffset);
    this.located = page;
    return nodes;
  }

  /** Writes the centre and the radius of one query, and returns its node. */
  circleOf(store: Store, position: number, circle: Float32Array): number {
    const page = Math.floor(position / PAGE);
    if (page !== this.located) this.locate(store, page);
    const { points } = kernelPage(store);
    const at = (position % PAGE) * (store.is3d ? 3 : 2);
    circle[0] = points[at];
    circle[1] = points[at + 1];
    circle[2] = store.is3d ? points[at + 2] : 0;
    circle[3] = this.radii.at(position);
    return this.list[position];
  }
}
