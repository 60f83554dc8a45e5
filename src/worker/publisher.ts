// The sending side: checks its arguments, and hands the scene's matrices to a transport.

import {
  checkChoice,
  checkInteger,
  checkObject,
  checkOptions,
  refuse,
  typedArrayKind,
} from "../checks.js";
import { SceneError } from "../errors.js";
import type { Scene as SceneOf } from "../scene/scene.js";
import type { ColumnValues, Packed, RotationMode, Space } from "../types.js";
import { codeOf, type Contents, type Writable } from "./frame.js";
import { checkPort, type FramePort, Link, type Message } from "./link.js";
import { SharedSender } from "./shared.js";
import { TransferSender } from "./transfer.js";
import type { Sender } from "./transport.js";

type Scene = SceneOf<Space, RotationMode>;

/** `'shared'` is three `SharedArrayBuffer`s; `'transfer'` a bounded pool of transferred buffers. */
export type FrameTransport = "shared" | "transfer";

export interface FramePublisherOptions {
  /** By default `'shared'` where the port accepts shared memory, and otherwise `'transfer'`. */
  transport?: FrameTransport;
}

const CALL = "new FramePublisher";
const OPTIONS = ["transport"];
const TRANSPORTS = ["shared", "transfer"];

function checkWords(what: string, count: number, words: Uint32Array): void {
  if (typedArrayKind(words) !== "Uint32Array" || words.length !== count)
    refuse("publish", what, `a Uint32Array of ${count}`, words);
}

function checkPacked(count: number, indices: Uint32Array, matrices: Float32Array): void {
  checkInteger("publish", "packed.count", count, 0, Infinity);
  checkWords("packed.indices", count, indices);
  const length = typedArrayKind(matrices) === "Float32Array" ? matrices.length : -1;
  if (length !== count * 6 && length !== count * 16) {
    const expected = `a Float32Array of ${count * 6} or ${count * 16}`;
    refuse("publish", "packed.matrices", expected, matrices);
  }
}

function checkColors(count: number, colors: Uint8Array): void {
  if (typedArrayKind(colors) !== "Uint8Array" || colors.length !== 4 * count)
    refuse("publish", "packed.colors", `a Uint8Array of ${4 * count}`, colors);
}

function readColumns(count: number, columns: readonly ColumnValues[], out: ColumnValues[]) {
  if (!Array.isArray(columns)) refuse("publish", "packed.columns", "an array", columns);
  const { length } = columns;
  for (let i = 0; i < length; i++) {
    const values = (out[i] = columns[i] as ColumnValues);
    if (codeOf(values) < 0 || values.length !== count)
      refuse("publish", "each of packed.columns", `a typed array of ${count} numbers`, values);
  }
  out.length = length;
  return out;
}

function createSender(link: Link, transport: FrameTransport | undefined): Sender {
  if (transport === "transfer") return new TransferSender(link);
  try {
    // A page can have the class and still be forbidden to post it, so the only test is to try.
    return new SharedSender(link);
  } catch (cause) {
    if (transport === undefined) return new TransferSender(link);
    const message =
      `${CALL}: transport 'shared' needs a SharedArrayBuffer that this port can post; ` +
      "make the page cross-origin isolated, or use 'transfer'";
    throw new SceneError("INVALID_ARGUMENT", message, { cause });
  }
}

/** Hands a scene's matrices to the `FrameReader` at the other end of a port. It never blocks. */
export class FramePublisher {
  #transport: FrameTransport;
  readonly #isForced: boolean;
  readonly #scene: Scene;
  readonly #link: Link;
  /** Dropped on closing, with its buffers. */
  #sender: Sender | undefined;
  /** The used part of `views.world`, kept so that a steady frame allocates nothing. */
  #world: (Contents & { readonly source: Float32Array }) | undefined;
  /** What was read from the last result of `pack()`, kept for the same reason. */
  #packed: Writable<Contents> | undefined;
  /** Room for its columns. A getter that publishes in its turn finds none, and makes its own. */
  #spareColumns: ColumnValues[] | undefined;
  #tick = 0;

  constructor(scene: Scene, port: FramePort, options?: FramePublisherOptions) {
    if (!("_refresh" in Object(scene))) refuse(CALL, "scene", "a Scene", scene);
    checkPort(CALL, port);
    checkOptions(CALL, options, OPTIONS);
    const transport = options?.transport;
    if (transport !== undefined) checkChoice(CALL, "transport", transport, TRANSPORTS);
    if (scene.disposed) {
      throw new SceneError("DISPOSED", `${CALL}: the scene has been disposed of; create a new one`);
    }

    this.#scene = scene;
    this.#link = new Link(port, "publisher");
    this.#sender = createSender(this.#link, transport);
    this.#isForced = transport !== undefined;
    this.#transport = this.#sender instanceof SharedSender ? "shared" : "transfer";
    this.#link.open(
      (message) => this.#receive(message),
      () => this.#release(),
    );
  }

  /** The transport in use. It turns to `'transfer'` if shared memory proves not to reach the reader. */
  get transport(): FrameTransport {
    return this.#transport;
  }

  /** Whether either side, or the port, is known to have closed. */
  get closed(): boolean {
    if (this.#sender?.stopped) this.#release();
    return !this.#sender;
  }

  /**
   * Makes the matrices fresh and hands over the world matrices, or the result of `pack()`, at the
   * cost of one copy. What `update()` reports is left alone. Once closed, it does nothing.
   */
  publish(packed?: Packed): void {
    if (packed === undefined) {
      const world = this.#refresh();
      if (world) this.#send(this.#worldMatrices(world));
      return;
    }
    checkObject("publish", "the result of pack()", packed);
    const { count, indices, matrices, parts, colors, columns: given } = packed;
    checkPacked(count, indices, matrices);
    if (parts !== undefined) checkWords("packed.parts", count, parts);
    if (colors !== undefined) checkColors(count, colors);
    let columns: ColumnValues[] | undefined;
    if (given !== undefined) {
      const room = this.#spareColumns ?? [];
      this.#spareColumns = undefined;
      this.#spareColumns = columns = readColumns(count, given, room);
    }
    if (!this.#refresh()) return;
    const contents = (this.#packed ??= { count, indices, matrices });
    contents.count = count;
    contents.indices = indices;
    contents.matrices = matrices;
    contents.parts = parts;
    contents.colors = colors;
    contents.columns = columns;
    this.#send(contents);
  }

  /** Sends off the last frame and ends the stream. The port stays open. A second call does nothing. */
  close(): void {
    if (this.closed) return;
    this.#sender?.flush();
    this.#link.post("end");
    this.#release();
  }

  /** Makes the world matrices fresh, and gives them if the stream is still open. */
  #refresh(): Float32Array | undefined {
    // No frame can follow, so the reader must not be left waiting when the refresh throws.
    if (this.#scene.disposed) this.close();
    const world = this.#scene._refresh();
    return this.closed ? undefined : world;
  }

  #send(contents: Contents): void {
    this.#sender?.send(this.#tick + 1, contents);
    this.#tick++;
  }

  #worldMatrices(source: Float32Array): Contents {
    const { slotCount: count, space } = this.#scene;
    if (this.#world?.source !== source || this.#world.count !== count) {
      const matrices = source.subarray(0, count * (space === "3d" ? 16 : 6));
      this.#world = { source, count, indices: null, matrices };
    }
    return this.#world;
  }

  #receive(message: Message): void {
    if (message.worldmatrix === "stop") this.#release();
    else if (message.worldmatrix === "unreadable") this.#turnToTransfer();
    else this.#sender?.receive(message);
  }

  #turnToTransfer(): void {
    const shared = this.#sender;
    if (this.#isForced || !(shared instanceof SharedSender) || shared.attached) return;
    const frame = shared.handOver();
    this.#transport = "transfer";
    this.#sender = new TransferSender(this.#link);
    this.#sender.receive({ worldmatrix: "hello" });
    if (frame) this.#sender.send(frame.tick, frame);
  }

  #release(): void {
    this.#link.close();
    this.#sender = this.#world = this.#packed = this.#spareColumns = undefined;
  }
}
