import { NO_VIEW } from "../../assembly/abi/constants.js";
import { checkBoolean, checkChoice, checkOptions, refuse } from "../checks.js";
import { indexOfNode } from "../store/handles.js";
import { LeadingView, Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import { gatherValues, type UserColumn } from "../store/user-columns.js";
import type { Column, ColumnValues, MatrixLayout, Packed, View } from "../types.js";
import { checkRigs, type PackArrays, type QuadRequest, rigDrawing } from "./rigs.js";
import { DrawList } from "./search.js";
import { readView, setRect } from "./view.js";

/** `PackOptions`, before they have been checked. */
interface PackRequest {
  cull?: View;
  layout?: MatrixLayout;
  under?: unknown;
  colors?: boolean;
  columns?: readonly Column[];
  parts?: boolean;
  reuse?: boolean;
}

const CALL = "pack";
const OPTIONS = ["cull", "layout", "under", "colors", "columns", "parts", "reuse"];
const LAYOUTS = ["affine", "mat4"];
const NO_OPTIONS: PackRequest = {};
const NO_COLUMNS: readonly UserColumn[] = [];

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
  readonly #parts = new Result<Uint32Array>(Uint32Array);
  readonly #columnResults = new Map<UserColumn, Result<ColumnValues>>();
  /** The columns that were last asked for, and the last loan. Each is replaced only when it differs. */
  #asked: readonly UserColumn[] = [];
  #lent: Packed | undefined;
  readonly #request = { kind: 0, asMat4: false, colors: false, parts: false, columns: NO_COLUMNS };
  readonly #arrays = { columns: [] as ColumnValues[] } as PackArrays;

  constructor(ownsResults: boolean) {
    this.#ownsResults = ownsResults;
  }

  pack(store: Store, options: PackRequest = NO_OPTIONS): Packed {
    checkOptions(CALL, options, OPTIONS);
    const {
      cull,
      layout,
      under,
      colors = false,
      columns: given,
      parts = false,
      reuse = false,
    } = options;
    if (layout !== undefined) checkChoice(CALL, "layout", layout, LAYOUTS);
    checkBoolean(CALL, "colors", colors);
    checkBoolean(CALL, "parts", parts);
    checkBoolean(CALL, "reuse", reuse);
    const columns = given === undefined ? undefined : this.#readColumns(store, given);
    store.checkOpen(CALL);
    if (cull === undefined) setRect(store, -Infinity, -Infinity, Infinity, Infinity);
    const kind = cull === undefined ? NO_VIEW : readView(store, CALL, cull);
    const top = under === undefined ? 0 : indexOfNode(store, CALL, "under", under);
    checkRigs(store, CALL, top);
    const request = this.#request;
    request.kind = kind;
    request.asMat4 = layout === undefined ? store.is3d : layout === "mat4";
    request.colors = colors;
    request.parts = parts;
    request.columns = columns ?? NO_COLUMNS;
    const inPlace = reuse && this.#ownsResults && (store.is3d || !request.asMat4);
    const list = this.#list;
    list.findQuads(store, top, kind, request.asMat4, inPlace ? store.results.matrices : undefined);
    if (list.riggedCount === 0) this.#write(store, request, reuse, inPlace);
    else rigDrawing(store).pack(list, request, reuse ? this : undefined, this.#arrays);
    return this.#result(reuse, columns?.length);
  }

  /** Fills the arrays from a list that has no rigged node. */
  #write(
    store: Store,
    { asMat4, colors, parts, columns }: QuadRequest,
    reuse: boolean,
    inPlace: boolean,
  ): void {
    const list = this.#list;
    const arrays = this.#arrays;
    const { count } = list;
    const { results } = store;
    const size = asMat4 ? 16 : 6;
    const out = inPlace ? this.#indexView.of(results.indices, count) : undefined;
    arrays.indices = this.#indices.copy(CALL, list.nodes, count, out, reuse);
    arrays.matrices = inPlace
      ? this.#matrixView.of(results.matrices, count * size)
      : this.#matrices.take(CALL, count * size, undefined, reuse);
    list.writeMatrices(store, arrays.matrices, asMat4);
    arrays.colors = colors ? this.#copyColors(list.writeColors(store), count, reuse) : undefined;
    arrays.parts = parts ? this.#parts.take(CALL, count, undefined, reuse) : undefined;
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      let result = this.#columnResults.get(column);
      if (result === undefined) this.#columnResults.set(column, (result = new Result(column.type)));
      gatherValues(
        (arrays.columns[i] = result.take(CALL, count, undefined, reuse)),
        column.values,
        arrays.indices,
      );
    }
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

  #result(reuse: boolean, columnCount: number | undefined): Packed {
    const { indices, matrices, colors, parts, columns: values } = this.#arrays;
    const last = reuse ? this.#lent : undefined;
    let columns = columnCount === undefined ? undefined : (last?.columns ?? []);
    for (let i = 0; columns && i < (columnCount as number); i++)
      columns = withEntry(columns, i, values[i]);
    if (columns && columns.length !== columnCount) columns = columns.slice(0, columnCount);
    const isSame =
      last?.indices === indices && last.matrices === matrices && last.colors === colors;
    if (isSame && last.parts === parts && last.columns === columns) return last;
    const packed = {
      count: indices.length,
      indices,
      matrices,
      ...(colors && { colors }),
      ...(columns && { columns }),
      ...(parts && { parts }),
    };
    if (reuse) this.#lent = packed;
    return packed;
  }
}
