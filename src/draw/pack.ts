import { NO_VIEW } from "../../assembly/abi/constants.js";
import { checkBoolean, checkChoice, checkOptions, refuse } from "../checks.js";
import { indexOfNode } from "../store/handles.js";
import { LeadingView, Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import type { Column, ColumnValues, MatrixLayout, Packed, View } from "../types.js";
import { DrawList } from "./search.js";
import { readView, setRect } from "./view.js";

/** `PackOptions`, before they have been checked. */
interface PackRequest {
  cull?: View;
  layout?: MatrixLayout;
  under?: unknown;
  colors?: boolean;
  columns?: readonly Column[];
  reuse?: boolean;
}

const CALL = "pack";
const OPTIONS = ["cull", "layout", "under", "colors", "columns", "reuse"];
const LAYOUTS = ["affine", "mat4"];
const NO_OPTIONS: PackRequest = {};

function gatherValues(out: ColumnValues, values: ColumnValues, indices: Uint32Array): void {
  const { length } = indices;
  let i = 0;
  for (; i + 4 <= length; i += 4) {
    const a = values[indices[i]];
    const b = values[indices[i + 1]];
    const c = values[indices[i + 2]];
    const d = values[indices[i + 3]];
    out[i] = a;
    out[i + 1] = b;
    out[i + 2] = c;
    out[i + 3] = d;
  }
  for (; i < length; i++) out[i] = values[indices[i]];
}

/** `list` itself if it has that entry there, so that a steady frame makes no garbage. */
function withEntry<T>(list: readonly T[], place: number, entry: T): readonly T[] {
  return list[place] === entry ? list : [...list.slice(0, place), entry];
}

/** Packs a scene again and again. With `reuse` it lends results that no other packer touches. */
export class Packer {
  /** Whether a loan may be the one pair of arrays that the kernel's memory has room for. */
  readonly #ownsResults: boolean;
  readonly #list = new DrawList();
  readonly #indexView = new LeadingView<Uint32Array>();
  readonly #matrixView = new LeadingView<Float32Array>();
  readonly #indices = new Result<Uint32Array>(Uint32Array);
  readonly #matrices = new Result<Float32Array>(Float32Array);
  readonly #colorWords = new Result<Int32Array>(Int32Array);
  readonly #columnResults = new Map<UserColumn, Result<ColumnValues>>();
  /** The columns that were last asked for, and the last loan. Each is replaced only when it differs. */
  #asked: readonly UserColumn[] = [];
  #lent: Packed | undefined;

  constructor(ownsResults: boolean) {
    this.#ownsResults = ownsResults;
  }

  pack(store: Store, options: PackRequest = NO_OPTIONS): Packed {
    checkOptions(CALL, options, OPTIONS);
    const { cull, layout, under, colors = false, columns: given, reuse = false } = options;
    if (layout !== undefined) checkChoice(CALL, "layout", layout, LAYOUTS);
    checkBoolean(CALL, "colors", colors);
    checkBoolean(CALL, "reuse", reuse);
    const columns = given === undefined ? undefined : this.#readColumns(store, given);
    store.checkOpen(CALL);
    if (cull === undefined) setRect(store, -Infinity, -Infinity, Infinity, Infinity);
    const kind = cull === undefined ? NO_VIEW : readView(store, CALL, cull);
    const top = under === undefined ? 0 : indexOfNode(store, CALL, "under", under);
    const asMat4 = layout === undefined ? store.is3d : layout === "mat4";
    const size = asMat4 ? 16 : 6;
    const inPlace = reuse && this.#ownsResults && size <= store.matrixLength;

    const list = this.#list;
    const { results } = store;
    list.findQuads(store, top, kind, asMat4, inPlace ? results.matrices : undefined);
    // Rigs: where `list.riggedCount` is above 0, their stage makes the result from `list` instead.
    const { count } = list;
    const out = inPlace ? this.#indexView.of(results.indices, count) : undefined;
    const indices = this.#indices.copy(CALL, list.nodes, count, out, reuse);
    const matrices = inPlace
      ? this.#matrixView.of(results.matrices, count * size)
      : this.#matrices.take(CALL, count * size, undefined, reuse);
    list.writeMatrices(store, matrices, asMat4);
    return this.#result(
      reuse,
      indices,
      matrices,
      colors ? this.#copyColors(list.writeColors(store), count, reuse) : undefined,
      columns && this.#gatherColumns(columns, indices, reuse),
    );
  }

  #readColumns(store: Store, given: readonly Column[]): readonly UserColumn[] {
    if (!Array.isArray(given)) refuse(CALL, "columns", "an array of Columns", given);
    const { length } = given;
    let asked = this.#asked;
    for (let i = 0; i < length; i++)
      asked = withEntry(asked, i, store.userColumns.behind(CALL, "each of columns", given[i]));
    return (this.#asked = asked.length === length ? asked : asked.slice(0, length));
  }

  #copyColors(words: Int32Array, count: number, reuse: boolean): Uint8Array {
    const { buffer } = this.#colorWords.copy(CALL, words, count, undefined, reuse);
    const last = this.#lent?.colors;
    return last?.buffer === buffer && last.length === 4 * count
      ? last
      : new Uint8Array(buffer, 0, 4 * count);
  }

  #gatherColumns(
    columns: readonly UserColumn[],
    indices: Uint32Array,
    reuse: boolean,
  ): readonly ColumnValues[] {
    const { length } = columns;
    let all = (reuse && this.#lent?.columns) || [];
    for (let i = 0; i < length; i++) {
      const column = columns[i];
      let result = this.#columnResults.get(column);
      if (result === undefined) this.#columnResults.set(column, (result = new Result(column.type)));
      all = withEntry(all, i, result.take(CALL, indices.length, undefined, reuse));
      gatherValues(all[i], column.values, indices);
    }
    return all.length === length ? all : all.slice(0, length);
  }

  #result(
    reuse: boolean,
    indices: Uint32Array,
    matrices: Float32Array,
    colors?: Uint8Array,
    columns?: readonly ColumnValues[],
  ): Packed {
    const last = this.#lent;
    if (
      last?.indices === indices &&
      last.matrices === matrices &&
      last.colors === colors &&
      last.columns === columns
    )
      return last;
    const packed = {
      count: indices.length,
      indices,
      matrices,
      ...(colors && { colors }),
      ...(columns && { columns }),
    };
    if (reuse) this.#lent = packed;
    return packed;
  }
}
