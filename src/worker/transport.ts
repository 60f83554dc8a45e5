// What the publisher and the reader ask of a transport.

import type { Contents, Frame } from "./frame.js";
import type { Message } from "./link.js";

export interface Sender {
  /** Whether the reader is known to have closed, ahead of its message. */
  readonly stopped: boolean;
  /** Copies the contents, once. If it throws, nothing has changed. */
  send(tick: number, contents: Contents): void;
  receive(message: Message): void;
  /** Posts whatever the reader still needs to get the last frame. */
  flush(): void;
}

export interface Receiver {
  receive(message: Message): void;
  /** A frame newer than any taken before, or `null`. Taking one gives up the one before it. */
  take(): Frame | null;
  /** Makes sure that a message follows the next frame published. */
  askForMessage?(): void;
  /** Tells a publisher that never gets to its messages that the reader has closed. */
  stop?(): void;
}
