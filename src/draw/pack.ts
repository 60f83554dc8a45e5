import { CHUNK_BYTES, NO_VIEW, RECT_VIEW, USES_COLORS } from "../../assembly/abi/constants.js";
import { checkBoolean, checkChoice, checkOptions, refuse } from "../checks.js";
import { indexOfNode } from "../store/handles.js";
import type { ArrayType } from "../schema/columns.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues, type UserColumn } from "../store/user-columns.js";
import type { Column, ColumnValues, MatrixLayout, Packed, View } from "../types.js";
import { isDrawn, isInOrder, selectAndOrder } from "./search.js";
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
/** Where matrices may be waiting to be gathered. Neither is an address. */
const SELECTED = -1;
const STAGED = -2;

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

/** An array that is used again while it is long enough. The first has no room to spare. */
class Room<T extends ColumnValues> {
  readonly #type: ArrayType<T>;
  readonly #view = new LeadingView<T>();
  readonly #source = new LeadingView<ColumnValues>();
  #values: T | undefined;

  constructor(type: ArrayType<T>) {
    this.#type = type;
  }

  take(length: number): T {
    if (this.#values === undefined || this.#values.length < length)
      this.#values = allocateValues(CALL, this.#type, length + (this.#values ? length >> 2 : 0));
    return this.#view.of(this.#values, length);
  }

  copy(source: ColumnValues, length: number): T {
    const result = this.take(length);
    result.set(this.#source.of(source, length));
    return result;
  }
}

/** Packs a scene again and again, into results of its own. */
export class Packer {
  /** Whether the results may be the one pair of arrays that the kernel's memory has room for. */
  readonly #ownsResults: boolean;
  readonly #indexView = new LeadingView<Uint32Array>();
  readonly #matrixView = new LeadingView<Float32Array>();
  /** Of a whole chunk, and of the last. */
  readonly #chunkViews = [new LeadingView<Float32Array>(), new LeadingView<Float32Array>()];
  readonly #indices = new Room<Uint32Array>(Uint32Array);
  readonly #matrices = new Room<Float32Array>(Float32Array);
  readonly #colorWords = new Room<Int32Array>(Int32Array);
  readonly #columnResults = new Map<UserColumn, Room<ColumnValues>>();
  #colors: Uint8Array | undefined;
  /** The columns that were last asked for, and their values. Each is replaced only when it differs. */
  #asked: readonly UserColumn[] = [];
  #columns: readonly ColumnValues[] = [];
  #packed: Packed | undefined;

  constructor(ownsResults: boolean) {
    this.#ownsResults = ownsResults;
  }

  pack(store: Store, options: PackRequest = NO_OPTIONS): Packed {
    checkOptions(CALL, options, OPTIONS);
    const { cull, layout, under, colors = false, columns: given, reuse = false } = options;
    checkBoolean(CALL, "reuse", reuse);
    // A packer that is used once has results that nothing overwrites.
    if (!reuse)
      return new Packer(false).pack(store, {
        cull,
        layout,
        under,
        colors,
        columns: given,
        reuse: true,
      });
    if (layout !== undefined) checkChoice(CALL, "layout", layout, LAYOUTS);
    checkBoolean(CALL, "colors", colors);
    const columns = given === undefined ? undefined : this.#readColumns(store, given);
    store.checkOpen(CALL);
    const kind =
      cull === undefined
        ? setRect(store, -Infinity, -Infinity, Infinity, Infinity)
        : readView(store, CALL, cull);
    const top = under === undefined ? 0 : indexOfNode(store, CALL, "under", under);
    const asMat4 = layout === undefined ? store.is3d : layout === "mat4";

    const size = asMat4 ? 16 : 6;
    const { kernel, shared, results } = store;
    const picks = shared.picks.byteOffset;
    const selectsQuads = kind === RECT_VIEW && !asMat4;
    const span = store.columns.span[top];
    const isShown = isDrawn(store, top);
    const isDirect =
      isShown &&
      kernel.chooseCandidates(top, cull === undefined ? NO_VIEW : kind, true, selectsQuads);
    // A direct pack stages its quads where the picks would be.
    const spare = isDirect ? shared.sparePairs : shared.picks;
    const nodes = (this.#ownsResults ? results.indices : spare).byteOffset;

    let count = 0;
    let matrices: Float32Array | undefined;
    // Colours are worked out in slot order, which is far kinder to the cache.
    let colorWords = shared.colors;
    if (isDirect) {
      const isTinted = colors && (store.features & USES_COLORS) !== 0;
      count = kernel.stageRuns(isTinted);
      colorWords = shared.pairs;
      kernel.orderStaged(nodes, colorWords.byteOffset);
      matrices = this.#writeMatrices(store, count, size, STAGED);
      if (colors && !isTinted) colorWords.fill(-1, 0, count);
    } else if (
      isShown &&
      this.#fitsInPlace(store, size) &&
      isInOrder(store, span) &&
      !kernel.anyCollapsed()
    ) {
      const quads = selectsQuads ? results.matrices.byteOffset : 0;
      count = kernel.selectCandidates(0, store.slotEnd, kind, nodes, quads);
      if (selectsQuads) matrices = this.#matrixView.of(results.matrices, count * size);
      if (colors) kernel.packColors(nodes, count, shared.colors.byteOffset);
    } else if (isShown) {
      count = selectAndOrder(store, top, kind, selectsQuads ? shared.quads.byteOffset : 0);
      if (selectsQuads) matrices = this.#writeMatrices(store, count, size, SELECTED);
      if (colors && count > 0) {
        colorWords = shared.pairs;
        kernel.packColors(shared.list.byteOffset, kernel.keptCount(), shared.colors.byteOffset);
        kernel.gatherWords(picks, count, shared.colors.byteOffset, colorWords.byteOffset);
      }
      kernel.gatherWords(picks, count, shared.list.byteOffset, nodes);
    }
    matrices ??= this.#writeMatrices(store, count, size, nodes);
    const indices = this.#ownsResults
      ? this.#indexView.of(results.indices, count)
      : this.#indices.copy(spare, count);
    return this.#result(
      indices,
      matrices,
      colors ? this.#copyColors(colorWords, count) : undefined,
      columns && this.#gatherColumns(columns, indices),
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

  #fitsInPlace(store: Store, size: number): boolean {
    return this.#ownsResults && size <= store.matrixLength;
  }

  /** Computes the matrices of the nodes at an address, or else gathers those that are waiting. */
  #writeMatrices(store: Store, count: number, size: number, nodes: number): Float32Array {
    const { kernel, results } = store;
    const { chunk, picks } = store.shared;
    const inPlace = this.#fitsInPlace(store, size);
    const out = inPlace
      ? this.#matrixView.of(results.matrices, count * size)
      : this.#matrices.take(count * size);
    const quads = inPlace ? results.matrices.byteOffset : chunk.byteOffset;
    const step = inPlace ? count : Math.floor(CHUNK_BYTES / 4 / size);
    for (let start = 0; start < count; start += step) {
      const part = Math.min(step, count - start);
      const done = 4 * start;
      if (nodes === STAGED) kernel.gatherStaged(part, quads);
      else if (nodes === SELECTED) kernel.gatherQuads(picks.byteOffset + done, part, quads);
      else kernel.packQuads(nodes + done, part, quads, size === 16);
      if (!inPlace) out.set(this.#chunkViews[+(part < step)].of(chunk, part * size), start * size);
    }
    return out;
  }

  #copyColors(words: Int32Array, count: number): Uint8Array {
    const { buffer } = this.#colorWords.copy(words, count);
    if (this.#colors?.buffer !== buffer || this.#colors.length !== 4 * count)
      this.#colors = new Uint8Array(buffer, 0, 4 * count);
    return this.#colors;
  }

  #gatherColumns(columns: readonly UserColumn[], indices: Uint32Array): readonly ColumnValues[] {
    const { length } = columns;
    let all = this.#columns;
    for (let i = 0; i < length; i++) {
      const column = columns[i];
      let result = this.#columnResults.get(column);
      if (result === undefined) this.#columnResults.set(column, (result = new Room(column.type)));
      all = withEntry(all, i, result.take(indices.length));
      gatherValues(all[i], column.values, indices);
    }
    return (this.#columns = all.length === length ? all : all.slice(0, length));
  }

  #result(
    indices: Uint32Array,
    matrices: Float32Array,
    colors?: Uint8Array,
    columns?: readonly ColumnValues[],
  ): Packed {
    const last = this.#packed;
    if (
      last?.indices === indices &&
      last.matrices === matrices &&
      last.colors === colors &&
      last.columns === columns
    )
      return last;
    return (this.#packed = {
      count: indices.length,
      indices,
      matrices,
      ...(colors && { colors }),
      ...(columns && { columns }),
    });
  }
}
