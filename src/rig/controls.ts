// Reading and checking a rig's controls.

import { hasInput, rowOf, TINT } from "../animate/channels.js";
import { numberProperties, readNumbers, VECTORS } from "../animate/tracks.js";
import {
  checkChoice,
  checkLength,
  checkObject,
  checkOptions,
  MAX_FLOAT32,
  refuse,
} from "../checks.js";
import { Edit } from "../graph/edit.js";
import { reduceAngle } from "../graph/rotation.js";
import { readAxes } from "../spaces/solve.js";
import { handleOf, indexOfNode } from "../store/handles.js";
import type { Store } from "../store/store.js";
import { looksLikeColumn, type UserColumn } from "../store/user-columns.js";
import { CALL, invalid, type Part, type Parts, valuesOf } from "./parts.js";
import type { ChoiceControl, LookAtControl, PropertyControl } from "./types.js";

/** Something of the game's that the kernel reads for each node: a Column's value, or a target's position. */
export interface Source {
  readonly from: UserColumn | number;
  /** `from` is a handle, or a Column of them. */
  readonly isTarget: boolean;
  /** The number of its first input. A target has three. */
  readonly input: number;
}

export class Sources {
  readonly all: Source[] = [];
  inputCount = 0;

  inputOf(from: Source["from"], isTarget = false): number {
    const known = this.all.find((source) => source.from === from && source.isTarget === isTarget);
    if (known) return known.input;
    this.all.push({ from, isTarget, input: this.inputCount });
    return (this.inputCount += isTarget ? 3 : 1) - (isTarget ? 3 : 1);
  }
}

export type Control = {
  readonly part: Part;
  readonly input: number;
  /** For each input of the part that it may write, values between which it stays. */
  readonly writes: ReadonlyMap<string, readonly number[]>;
} & (
  | { readonly kind: "property"; readonly range: readonly number[] }
  | { readonly kind: "choices"; readonly choices: readonly ReadonlyMap<string, number>[] }
  | {
      readonly kind: "lookAt";
      readonly axis: readonly number[];
      readonly up: readonly number[];
      readonly maxAngle: number;
      readonly weight: number;
    }
);

const isTurn = (input: string): boolean => !!rowOf(input)?.turn || input.startsWith("quaternion");

function readProperty(store: Store, label: string, given: PropertyControl) {
  const { property, range: limits } = given;
  checkChoice(CALL, `the property of ${label}`, property, numberProperties());
  hasInput(store, CALL, { input: property, label });
  if (limits === undefined && rowOf(property)?.marks && !isTurn(property))
    invalid(`${label} needs a range, since ${property} can widen the rig's bound`);
  const range =
    limits === undefined
      ? [-MAX_FLOAT32, MAX_FLOAT32]
      : [...readNumbers(CALL, `the range of ${label}`, limits)];
  if (range.length !== 2 || range[0] > range[1])
    invalid(`the range of ${label} must be [least, greatest]`);
  if (property !== "tint")
    return { kind: "property", range, writes: new Map([[property, range]]) } as const;
  const colors = range.map((limit) => Math.min(Math.max(limit, 0), 0xffffff));
  return {
    kind: "property",
    range: colors,
    writes: new Map(TINT.map((input) => [input, [0, 255]])),
  } as const;
}

function readChoice(store: Store, label: string, props: unknown): Map<string, number> {
  const call = `${CALL}, ${label}`;
  checkObject(call, "props", props);
  const edit = new Edit().read(call, props);
  edit.check(store, call);
  const allowed = [...numberProperties(), "rotation"];
  const others = {
    parent: edit.parent,
    additionalTransform: edit.additional,
    name: edit.name,
    userData: edit.userData,
  };
  const unfit = [
    ...edit.settings.flatMap(({ property }) =>
      property && !allowed.includes(property.name) ? property.name : [],
    ),
    ...Object.entries(others).flatMap(([name, value]) => (value === undefined ? [] : name)),
  ];
  if (unfit.length > 0) invalid(`${label} has ${unfit[0]}, which no track could animate`);
  const values = new Map<string, number>();
  for (const [name, value] of valuesOf(edit)) {
    const input = name === "rotation" ? "angle" : name;
    // The edit's check has let through only those 3D values that change nothing in 2D.
    if (hasInput(store, CALL, { input, label, isFlat: !store.is3d }))
      values.set(input, isTurn(input) ? reduceAngle(name === input ? value : -value) : value);
  }
  const { quaternion: q } = edit;
  if (q && hasInput(store, CALL, { input: "quaternion", label }))
    [q.x, q.y, q.z, q.w].forEach((value, i) =>
      values.set((VECTORS.quaternion as string[])[i], value),
    );
  return values;
}

function readChoices(store: Store, label: string, { choices: given }: ChoiceControl) {
  if (!Array.isArray(given)) refuse(CALL, `the choices of ${label}`, "an array of props", given);
  const choices = Array.from(given, (props, i) =>
    readChoice(store, `choice ${i} of ${label}`, props),
  );
  const writes = new Map<string, number[]>();
  for (const choice of choices) {
    for (const [input, value] of choice) {
      const [least, most] = writes.get(input) ?? [value, value];
      writes.set(input, [Math.min(least, value), Math.max(most, value)]);
    }
  }
  return { kind: "choices", choices, writes } as const;
}

function readAim(store: Store, label: string, given: LookAtControl) {
  const { axis, up, maxAngle = 180, weight = 1 } = given;
  checkLength(CALL, `the maxAngle of ${label}`, maxAngle);
  if (!(typeof weight === "number" && weight >= 0 && weight <= 1))
    refuse(CALL, `the weight of ${label}`, "from 0 to 1", weight);
  const turns = store.fields.inputs.filter(({ name }) => isTurn(name));
  const writes = new Map(turns.map(({ name }) => [name, [-MAX_FLOAT32, MAX_FLOAT32]]));
  return {
    kind: "lookAt",
    ...readAxes(store, `${CALL}, ${label}`, { axis, up }),
    maxAngle,
    weight,
    writes,
  } as const;
}

function targetOf(store: Store, label: string, target: unknown): Source["from"] {
  const what = `the target of ${label}`;
  if (!looksLikeColumn(target)) return handleOf(store, indexOfNode(store, CALL, what, target));
  const column = store.userColumns.behind(CALL, what, target);
  if (column.type !== Float64Array)
    invalid(`${what} is a Column of ${column.type.name}, and handles need a Float64Array`);
  return column;
}

export function readControls(
  store: Store,
  parts: Parts,
  sources: Sources,
  given: unknown,
): Control[] {
  if (!Array.isArray(given)) refuse(CALL, "controls", "an array", given);
  return Array.from(given, (control, i): Control => {
    const label = `control ${i}`;
    const call = `${CALL}, ${label}`;
    checkObject(CALL, label, control);
    const { part: key, from, lookAt, choices } = control as LookAtControl & ChoiceControl;
    const part = parts.findBelow(`the part of ${label}`, key);
    if (lookAt !== undefined) {
      checkOptions(call, control, ["part", "lookAt", "axis", "up", "maxAngle", "weight"]);
      const input = sources.inputOf(targetOf(store, label, lookAt), true);
      return { part, input, ...readAim(store, label, control as LookAtControl) };
    }
    checkOptions(call, control, [
      "part",
      "from",
      ...(choices === undefined ? ["property", "range"] : ["choices"]),
    ]);
    const input = sources.inputOf(store.userColumns.behind(call, "from", from));
    return choices === undefined
      ? { part, input, ...readProperty(store, label, control as PropertyControl) }
      : { part, input, ...readChoices(store, label, control as ChoiceControl) };
  });
}
