// Tagged messages between one publisher and one reader, over any platform's port.

import { refuse } from "../checks.js";

/** A browser's `MessagePort`, `Worker` or worker `self`; Node's `MessagePort` or `Worker`. */
export type FramePort = { postMessage(message: unknown): void } & (
  | {
      addEventListener(type: "message", listener: () => void): void;
      removeEventListener(type: "message", listener: () => void): void;
    }
  | {
      on(type: "message", listener: () => void): unknown;
      off(type: "message", listener: () => void): unknown;
    }
);

type Subscribe = (type: string, listener: (value: unknown) => void) => void;

/** Everything that some port has. */
interface AnyPort {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  start?(): void;
  on: Subscribe;
  off: Subscribe;
  addEventListener: Subscribe;
  removeEventListener: Subscribe;
  /** −1 on a Node Worker that has exited. */
  threadId?: number;
}

type Role = "publisher" | "reader";

/**
 * From the publisher: `ring` and `wake` (shared), `frame` (transfer) and `end`.
 * From the reader: `hello`, `unreadable` (shared), `return` (transfer) and `stop`.
 */
type Kind = "ring" | "wake" | "frame" | "end" | "hello" | "unreadable" | "return" | "stop";

/** A message whose fields have yet to be checked. */
export type Message = { readonly worldmatrix: Kind } & Readonly<Record<string, unknown>>;

/** Node's ports and some browsers' tell of `close`, and a Node Worker of `exit`. */
const ENDINGS = ["close", "exit"];

/**
 * How many links each port has had. The nth publisher talks to the nth reader, so that what a closed
 * pair left in the port's queue cannot reach the next pair.
 */
const linkCounts = /* @__PURE__ */ new WeakMap<object, Record<Role, number>>();

function hasMethods(value: unknown, ...names: string[]): boolean {
  return names.every((name) => typeof (Object(value) as Message)[name] === "function");
}

export function checkPort(call: string, port: unknown): void {
  if (hasMethods(port, "postMessage", "on", "off")) return;
  if (hasMethods(port, "postMessage", "addEventListener", "removeEventListener")) return;
  refuse(call, "port", "a MessagePort, a Worker or a worker's global scope", port);
}

export class Link {
  readonly #port: AnyPort;
  readonly #role: Role;
  readonly #counts: Record<Role, number>;
  readonly #stream: number;
  #unlisten: (() => void) | undefined;
  #closed = false;

  constructor(port: FramePort, role: Role) {
    this.#port = port as unknown as AnyPort;
    this.#role = role;
    this.#counts = linkCounts.get(port) ?? { publisher: 0, reader: 0 };
    this.#stream = this.#counts[role];
    linkCounts.set(port, this.#counts);
  }

  /** Starts to listen. Only now is the link counted, so a refused constructor changes nothing. */
  open(onMessage: (message: Message) => void, onEnd: () => void): void {
    const port = this.#port;
    this.#counts[this.#role]++;
    if (port.threadId === -1) return onEnd();

    const isEmitter = hasMethods(port, "on", "off");
    const receive = (value: unknown): void => {
      const message = (isEmitter ? value : (value as { data: unknown }).data) as Message | null;
      if (typeof message?.worldmatrix !== "string" || message.stream !== this.#stream) return;
      // An emitter still calls a listener that an earlier one has just removed.
      if (!this.#closed) onMessage(message);
    };
    // Shared memory cannot enter a SharedWorker or a service worker, and only the receiver is told.
    const complain = (): void => this.post("unreadable");
    const subscribe = (method: Subscribe): void => {
      method.call(port, "message", receive);
      if (this.#role === "reader") method.call(port, "messageerror", complain);
      for (const type of ENDINGS) method.call(port, type, onEnd);
    };
    this.#unlisten = () => subscribe(isEmitter ? port.off : port.removeEventListener);
    subscribe(isEmitter ? port.on : port.addEventListener);
    port.start?.();
  }

  post(kind: Kind, fields?: object, transfer: ArrayBuffer[] = []): void {
    if (this.#closed) return;
    this.#port.postMessage({ worldmatrix: kind, stream: this.#stream, ...fields }, transfer);
  }

  /** Stops listening, which lets a Node thread exit. The port itself stays open. */
  close(): void {
    this.#closed = true;
    this.#unlisten?.();
  }
}
