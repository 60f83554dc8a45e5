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
import { LeadingView } from "../store/result.js";
import type { ColumnValues, Packed, RotationMode, Space } from "../types.js";
import { codeOf, type Contents } from "./frame.js";
import { checkPort, type FramePort, Link, type Message } from "./link.js";
import { SharedSender } from "./shared.js";
import { TransferSender } from "./transfer.js";

type Scene = SceneOf<Space, RotationMode>;
/** Its `send` copies the contents, once. If that throws, nothing has changed. */
type Sender = SharedSender | TransferSender;

/** `'shared'` is three `SharedArrayBuffer`s; `'transfer'` a bounded pool of transferred buffers. */
export type FrameTransport = "shared" | "transfer";

export interface FramePublisherOptions {
  /** By default `'shared'` where the port accepts shared memory, and otherwise `'transfer'`. */
  transport?: FrameTransport;
}

const CALL = "new FramePublisher";

function checked(name: string, values: ColumnValues, kind: string, length: number, other = length) {
  if (typedArrayKind(values) === kind && (values.length === length || values.length === other))
    return values;
  const lengths = other === length ? length : `${length} or ${other}`;
  refuse("publish", `packed.${name}`, `a ${kind} of ${lengths}`, values);
}

function readPacked(packed: Packed, into: Contents): void {
  checkObject("publish", "the result of pack()", packed);
  const { count, indices, matrices, parts, colors, columns } = packed;
  const { arrays } = into;
  checkInteger("publish", "packed.count", count, 0, Infinity);
  arrays[1] = checked("indices", indices, "Uint32Array", count);
  arrays[0] = checked("matrices", matrices, "Float32Array", 6 * count, 16 * count);
  arrays[2] = parts === undefined ? parts : checked("parts", parts, "Uint32Array", count);
  arrays[3] = colors === undefined ? colors : checked("colors", colors, "Uint8Array", 4 * count);
  into.count = count;
  into.hasColumns = columns !== undefined;
  if (into.hasColumns && !Array.isArray(columns))
    refuse("publish", "packed.columns", "an array", columns);
  const length = columns?.length ?? 0;
  for (let i = 0; i < length; i++) {
    const values = (arrays[4 + i] = columns?.[i]);
    if (codeOf(values) < 0 || values?.length !== count)
      refuse("publish", "each of packed.columns", `a typed array of ${count} numbers`, values);
  }
  arrays.length = 4 + length;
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
  /** These are kept so that a steady frame allocates nothing. A getter that publishes in its turn finds no spare. */
  #world = new LeadingView<Float32Array>();
  #spare: Contents | undefined;
  #tick = 0;

  constructor(scene: Scene, port: FramePort, options?: FramePublisherOptions) {
    if (!("_refresh" in Object(scene))) refuse(CALL, "scene", "a Scene", scene);
    checkPort(CALL, port);
    checkOptions(CALL, options, ["transport"]);
    const transport = options?.transport;
    if (transport !== undefined) checkChoice(CALL, "transport", transport, ["shared", "transfer"]);
    scene._open(CALL);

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
    const scene = this.#scene;
    const contents = this.#spare ?? { tick: 0, count: 0, hasColumns: false, arrays: [] };
    this.#spare = undefined;
    if (packed !== undefined) readPacked(packed, contents);
    // No frame can follow, so the reader must not be left waiting when the refresh throws.
    if (scene.disposed) this.close();
    const world = scene._refresh();
    if (this.closed) return;
    if (packed === undefined) {
      contents.count = scene.slotCount;
      contents.hasColumns = false;
      contents.arrays[0] = this.#world.of(world, contents.count * (scene.space === "3d" ? 16 : 6));
      contents.arrays.length = 1;
    }
    contents.tick = this.#tick + 1;
    this.#sender?.send(contents);
    this.#tick++;
    this.#spare = contents;
  }

  /** Sends off the last frame and ends the stream. The port stays open. A second call does nothing. */
  close(): void {
    if (this.closed) return;
    this.#sender?.flush();
    this.#link.post("end");
    this.#release();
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
    if (frame) this.#sender.send(frame);
  }

  #release(): void {
    this.#link.close();
    this.#sender = this.#spare = undefined;
    this.#world = new LeadingView();
  }
}
