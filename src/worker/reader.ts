// The receiving side: keeps the current frame, and the promises that wait for a newer one.

import { type Contents, type Frame, frameOf } from "./frame.js";
import { checkPort, type FramePort, Link, type Message } from "./link.js";
import { SharedReceiver } from "./shared.js";
import { TransferReceiver } from "./transfer.js";

interface Waiter {
  /** The tick of the newest frame that had been handed out when `next()` was called. */
  readonly afterTick: number;
  readonly resolve: (frame: Frame | null) => void;
}

function onNextTurn(callback: () => void): void {
  // Node's timers take a millisecond at least.
  const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };
  (setImmediate ?? setTimeout)(callback);
}

/** Receives the frames of the `FramePublisher` at the other end of a port. It never blocks. */
export class FrameReader {
  readonly #link: Link;
  /** One for each transport, as the publisher chooses. The other never has a frame. */
  #shared: SharedReceiver | undefined = new SharedReceiver();
  #transfer: TransferReceiver | undefined;
  #frame: Frame | null = null;
  /** What the frame is made of, unless it is a copy. */
  #lent: Contents | undefined;
  #waiters: Waiter[] = [];
  /** Whether the waiters must let the event loop turn first. */
  #yielding = false;
  #closed = false;

  constructor(port: FramePort) {
    checkPort("new FrameReader", port);
    this.#link = new Link(port, "reader");
    this.#transfer = new TransferReceiver(this.#link);
    this.#link.open(
      (message) => this.#receive(message),
      () => this.#end(),
    );
    this.#link.post("hello");
  }

  /** Whether either side, or the port, is known to have closed. A last frame may still be unread. */
  get closed(): boolean {
    return this.#closed;
  }

  /**
   * The newest whole frame, or `null` before the first. It holds still until the following call of
   * `latest()` or `next()`. O(1), except that a frame is copied while a `next()` is pending.
   */
  latest(): Frame | null {
    this.#advance();
    if (this.#waiters.length > 0 && this.#lent) {
      // That promise will give up this frame's buffer without any further call.
      const arrays = this.#lent.arrays.map((values) => values?.slice());
      this.#frame = frameOf({ ...this.#lent, arrays });
      this.#lent = undefined;
    }
    return this.#frame;
  }

  /**
   * The newest frame, as soon as there is one that this reader has not yet handed out; or `null`
   * once there can be no more. It holds still until the following call.
   */
  next(): Promise<Frame | null> {
    return new Promise((resolve) => {
      this.#waiters.push({ afterTick: this.#frame?.tick ?? 0, resolve });
      if (this.#yielding) return;
      // Behind a faster publisher a frame is always ready, and a loop over `await next()` would
      // starve the thread's timers and messages.
      this.#yielding = true;
      onNextTurn(() => {
        this.#yielding = false;
        this.#answerWaiters();
      });
    });
  }

  /** Ends the stream and closes the publisher. The port stays open. A second call does nothing. */
  close(): void {
    this.#shared?.stop();
    this.#shared = this.#transfer = undefined;
    this.#link.post("stop");
    for (const { resolve } of this.#waiters.splice(0)) resolve(null);
    this.#end();
  }

  #advance(): void {
    const newer = this.#shared?.take() ?? this.#transfer?.take();
    if (newer) this.#frame = frameOf((this.#lent = newer));
  }

  #answerWaiters(): void {
    // Without a waiter there has been no call, so the current frame must stay.
    if (this.#yielding || this.#waiters.length === 0) return;
    // Asking before looking leaves no moment in which a frame could come unannounced.
    this.#shared?.askForMessage();
    this.#advance();
    const frame = this.#frame;
    this.#waiters = this.#waiters.filter(({ afterTick, resolve }) => {
      if (frame && frame.tick > afterTick) resolve(frame);
      else if (this.#closed) resolve(null);
      else return true;
      return false;
    });
  }

  #receive(message: Message): void {
    if (message.worldmatrix === "end") return this.#end();
    this.#shared?.receive(message);
    this.#transfer?.receive(message);
    this.#answerWaiters();
  }

  #end(): void {
    this.#closed = true;
    this.#link.close();
    this.#answerWaiters();
  }
}
