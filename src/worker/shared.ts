// The shared transport: a ring of three buffers. The publisher owns one and the reader one, and
// each trades its own for the third in one atomic exchange. So no buffer ever has two users, and a
// publisher that dies at any point leaves the other two whole.

import {
  allocate,
  byteLengthFor,
  type Contents,
  FrameWriter,
  isBuffer,
  MIN_BYTES,
  readContents,
} from "./frame.js";
import type { Link, Message } from "./link.js";

// Flags that the reader raises. They outlast any one ring.
const ATTACHED = 0;
const WAITING = 1;
const STOPPED = 2;
const SIGNAL_BYTES = 12;

// Who starts with which buffer. The spare starts as 0, which is what new memory holds.
const PUBLISHER_START = 1;
const READER_START = 2;
/** Joins the spare's number when it holds a frame that the reader has not had. */
const FRESH = 4;

/** By `Date`, as a worklet has no `performance`. */
const FIRST_REPEAT_MS = 100;

/** One side's hold on a ring. */
class Ring {
  readonly spare: Int32Array<SharedArrayBuffer>;
  readonly buffers: SharedArrayBuffer[];
  readonly #writers: FrameWriter<SharedArrayBuffer>[];
  #owned: number;

  constructor(spare: SharedArrayBuffer, buffers: SharedArrayBuffer[], owned: number) {
    this.spare = new Int32Array(spare);
    this.buffers = buffers;
    this.#writers = buffers.map((buffer) => new FrameWriter(buffer));
    this.#owned = owned;
  }

  static create(byteLength: number): Ring {
    const buffers = [0, 1, 2].map(() => allocate(SharedArrayBuffer, byteLength));
    return new Ring(new SharedArrayBuffer(4), buffers, PUBLISHER_START);
  }

  put(contents: Contents): void {
    this.#writers[this.#owned].write(contents);
    this.#owned = Atomics.exchange(this.spare, 0, this.#owned | FRESH) & ~FRESH;
  }

  take(): Contents | undefined {
    // Only the reader clears the bit, so it is still set at the exchange.
    if (!(Atomics.load(this.spare, 0) & FRESH)) return undefined;
    this.#owned = Atomics.exchange(this.spare, 0, this.#owned) & ~FRESH;
    return readContents(this.buffers[this.#owned]);
  }
}

export class SharedSender {
  readonly #link: Link;
  readonly #signals = new Int32Array(new SharedArrayBuffer(SIGNAL_BYTES));
  #ring = Ring.create(MIN_BYTES);
  #repeatMs = FIRST_REPEAT_MS;
  #repeatAt = Date.now() + FIRST_REPEAT_MS;

  /** Throws where shared memory does not exist, or this port refuses it. */
  constructor(link: Link) {
    this.#link = link;
    this.#offer();
  }

  /** Whether the reader is known to have closed, ahead of its message. */
  get stopped(): boolean {
    return Atomics.load(this.#signals, STOPPED) !== 0;
  }

  /** Whether the reader has got the shared memory. */
  get attached(): boolean {
    return Atomics.load(this.#signals, ATTACHED) !== 0;
  }

  send(contents: Contents): void {
    const current = this.#ring.buffers[0].byteLength;
    const byteLength = byteLengthFor(contents, current);
    const grows = byteLength > current;
    if (grows) this.#ring = Ring.create(byteLength);
    // A larger ring has its frame before it is offered, so the reader can drop the old one at once.
    this.#ring.put(contents);
    if (grows || this.#shouldRepeat()) this.#offer();
    if (Atomics.exchange(this.#signals, WAITING, 0)) this.#link.post("wake");
  }

  receive(message: Message): void {
    if (message.worldmatrix === "hello") this.flush();
  }

  /** Posts whatever the reader still needs to get the last frame. */
  flush(): void {
    if (!this.attached) this.#offer();
  }

  /** The newest frame, for another sender to carry on with. This one must then send no more. */
  handOver(): Contents | undefined {
    const { spare, buffers } = this.#ring;
    return new Ring(spare.buffer, buffers, READER_START).take();
  }

  /**
   * A port drops messages that come before the reader, and a publisher that never yields cannot
   * hear its `hello`. So the offer is repeated, at doubling intervals to keep the queue short.
   */
  #shouldRepeat(): boolean {
    if (this.attached || Date.now() < this.#repeatAt) return false;
    this.#repeatMs *= 2;
    this.#repeatAt = Date.now() + this.#repeatMs;
    return true;
  }

  #offer(): void {
    const { spare, buffers } = this.#ring;
    this.#link.post("ring", { signals: this.#signals.buffer, spare: spare.buffer, buffers });
  }
}

function isShared(value: unknown, minBytes: number): value is SharedArrayBuffer {
  return isBuffer(value, "SharedArrayBuffer", minBytes);
}

export class SharedReceiver {
  #signals: Int32Array | undefined;
  #ring: Ring | undefined;
  /** Whether a `wake` is owed. Asking only once keeps at most one in the queue. */
  #asked = false;

  receive({ worldmatrix: kind, signals, spare, buffers }: Message): void {
    if (kind === "wake") this.#asked = false;
    if (kind !== "ring" || !isShared(signals, SIGNAL_BYTES) || !isShared(spare, 4)) return;
    if (!Array.isArray(buffers) || buffers.length !== 3) return;
    if (![...buffers].every((buffer) => isShared(buffer, MIN_BYTES))) return;
    // Rings only grow, so this is a repeated offer, and starting over would forget what is owned.
    if (buffers[0].byteLength <= (this.#ring?.buffers[0].byteLength ?? 0)) return;
    this.#ring = new Ring(spare, buffers, READER_START);
    this.#signals = new Int32Array(signals);
    Atomics.store(this.#signals, ATTACHED, 1);
  }

  /** A frame newer than any taken before. Taking one gives up the one before it. */
  take(): Contents | undefined {
    return this.#ring?.take();
  }

  /** Makes sure that a message follows the next frame published. */
  askForMessage(): void {
    if (this.#asked || !this.#signals) return;
    this.#asked = true;
    Atomics.store(this.#signals, WAITING, 1);
  }

  /** Tells a publisher that never gets to its messages that the reader has closed. */
  stop(): void {
    if (this.#signals) Atomics.store(this.#signals, STOPPED, 1);
  }
}
