// Which sections a kind of scene has, from the tables of src/schema/columns.ts.

import { ALIVE, BLENDED } from "../../assembly/abi/constants.js";
import { type Field, type PoseName, SWITCHES } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import { PREVIOUS } from "./format.js";

/** A column, saved for the nodes that have a bit of `flags`, in index order. */
export interface Saved extends Omit<Field, "name"> {
  readonly name: string;
  readonly flag: number;
  /** The section that lists those nodes, unless they are all that live. */
  readonly listedIn: string | undefined;
}

function saved(field: Field, name: string, flag: number): Saved {
  const [listedIn] =
    Object.entries(SWITCHES).find(([, { column, mask }]) => column === "flags" && mask === flag) ??
    [];
  return { ...field, name, flag, listedIn };
}

const known = /* @__PURE__ */ new WeakMap<readonly Field[], Saved[]>();

export function savedColumns({ fields: { all: fields }, previous }: Store): Saved[] {
  const all = known.get(fields) ?? [
    ...fields
      .filter(({ row }) => !row.unsaved)
      .map((field) => saved(field, field.name, field.row.under ?? ALIVE)),
    ...fields
      .filter(({ row }) => row.pose)
      .map((field) =>
        saved(
          { ...field, values: previous[field.name as PoseName] },
          PREVIOUS + field.name,
          BLENDED,
        ),
      ),
  ];
  known.set(fields, all);
  return all;
}
