// The transfer transport: buffers are lent to the reader, which sends them back. While too many are
// out, the publisher writes over one that it holds, and posts that when another returns.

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

/** A reader keeps two at most, the frame in use and the newest, so a third always comes back. */
const MAX_LENT = 3;

function isFrameBuffer(value: unknown): value is ArrayBuffer {
  return isBuffer(value, "ArrayBuffer", MIN_BYTES);
}

export class TransferSender {
  readonly stopped = false;
  readonly #link: Link;
  readonly #free: ArrayBuffer[] = [];
  /** The newest frame, until it is lent. */
  #held: FrameWriter<ArrayBuffer> | undefined;
  #byteLength = MIN_BYTES;
  #lentCount = 0;
  /** A port drops messages that come before the reader, so nothing is lent until it says `hello`. */
  #greeted = false;

  constructor(link: Link) {
    this.#link = link;
  }

  send(contents: Contents): void {
    const held = this.#bufferOf(byteLengthFor(contents, this.#byteLength));
    held.write(contents);
    this.#held = held;
    this.#byteLength = held.buffer.byteLength;
    // The `hello` may itself have been dropped. A copy of the first frame draws another.
    if (contents.tick === 1 && !this.#greeted) this.#link.post("frame", { buffer: held.buffer });
    this.#lend();
  }

  receive({ worldmatrix: kind, buffer }: Message): void {
    if (kind === "hello") this.#greeted = true;
    if (kind === "return" && this.#lentCount > 0 && isFrameBuffer(buffer)) {
      this.#lentCount--;
      this.#free.push(buffer);
    }
    this.#lend();
  }

  flush(): void {
    if (!this.#held) return;
    const { buffer } = this.#held;
    this.#link.post("frame", { buffer, lent: true }, [buffer]);
    this.#held = undefined;
    this.#lentCount++;
  }

  #lend(): void {
    if (this.#greeted && this.#lentCount < MAX_LENT) this.flush();
  }

  /** Buffers that frames have outgrown are dropped as they turn up. */
  #bufferOf(byteLength: number): FrameWriter<ArrayBuffer> {
    if (this.#held?.buffer.byteLength === byteLength) return this.#held;
    let buffer = this.#free.pop();
    while (buffer && buffer.byteLength !== byteLength) buffer = this.#free.pop();
    return new FrameWriter(buffer ?? allocate(ArrayBuffer, byteLength));
  }
}

interface Arrival {
  readonly frame: Contents;
  /** The buffer to send back, unless the frame came as a copy. */
  readonly loan: ArrayBuffer | undefined;
}

export class TransferReceiver {
  readonly #link: Link;
  #taken: Arrival | undefined;
  #newest: Arrival | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  receive({ worldmatrix: kind, buffer, lent }: Message): void {
    if (kind !== "frame" || !isFrameBuffer(buffer)) return;
    const frame = readContents(buffer);
    if (!frame) return;
    if (!lent) this.#link.post("hello");
    const arrival = { frame, loan: lent ? buffer : undefined };
    const known = this.#newest ?? this.#taken;
    // The first frame can come twice: as a copy, and lent.
    if (known && frame.tick <= known.frame.tick) return this.#giveBack(arrival);
    this.#giveBack(this.#newest);
    this.#newest = arrival;
  }

  take(): Contents | undefined {
    if (!this.#newest) return undefined;
    this.#giveBack(this.#taken);
    this.#taken = this.#newest;
    this.#newest = undefined;
    return this.#taken.frame;
  }

  #giveBack(arrival: Arrival | undefined): void {
    if (arrival?.loan) this.#link.post("return", { buffer: arrival.loan }, [arrival.loan]);
  }
}
