// Where jobs run: here, a Node process for each.

import { fork } from "node:child_process";
import { join } from "node:path";
import type { Reply, Request } from "./runner.js";

/** A process or a page. It takes one request at a time. */
export interface Runner {
  ask(request: Request): Promise<Reply>;
  end(): unknown;
}

export interface Host {
  name: string;
  version: string;
  /** `build` is a folder: see builds.ts. */
  start(build: string): Runner | Promise<Runner>;
  close?(): Promise<void>;
}

function start(build: string): Runner {
  const script = join(build, "build/bench/harness/child.js");
  const child = fork(script, {
    execArgv: ["--expose-gc"],
    serialization: "advanced",
  });
  const ended = new Promise<never>((_, reject) => {
    child.on("exit", (code, signal) => reject(new Error(`it ended with ${code ?? signal}`)));
    child.on("error", reject);
  });
  const replyTo = (request: Request) =>
    new Promise<Reply>((resolve, reject) => {
      child.once("message", ({ reply, error }: { reply?: Reply; error?: unknown }) =>
        reply ? resolve(reply) : reject(error),
      );
      child.send(request);
    });
  ended.catch(() => {});
  return { ask: (request) => Promise.race([replyTo(request), ended]), end: () => child.kill() };
}

export const NODE: Host = { name: "Node", version: process.versions.node, start };
