// Scenes on other threads, and the frames that they hand over.

import type { Scene } from "worldmatrix";
import { FramePublisher, FrameReader, type FrameTransport } from "worldmatrix/worker";
import { copier, plainCopy } from "../actions.js";
import { type Action, alone } from "../contenders/index.js";
import { cost } from "../figures.js";
import { gauge, type Row } from "../row.js";

const FRAME_BYTES = 24 * 100_000;

function openFrames(scene: Scene, transport: FrameTransport) {
  const { port1, port2 } = new MessageChannel();
  const publisher = new FramePublisher(scene, port1, { transport });
  const reader = new FrameReader(port2);
  publisher.publish();
  return { publisher, reader };
}

/** A reader takes every frame, between the timed calls. */
function publish(transport: FrameTransport): Action<"views"> {
  return ({ scene }) => {
    const { publisher, reader } = openFrames(scene, transport);
    return { before: () => reader.next(), run: () => publisher.publish() };
  };
}

const latest: Action<"views"> = async ({ scene }) => {
  const { publisher, reader } = openFrames(scene, "shared");
  await reader.next();
  // Each timed call finds a new frame. The copy leaves the caches equally cold at any size.
  const evict = copier(48e6);
  const before = () => {
    publisher.publish();
    evict();
  };
  return { before, run: () => reader.latest() };
};

const throughput = (threads: number) =>
  gauge(async () => (await import("../node/gauges.js")).throughput(threads));

export const WORKERS: Row[] = [
  {
    id: "publish",
    title: "Handing a frame to another thread",
    jobs: {
      shared: alone(publish("shared")),
      transfer: alone(publish("transfer")),
      "Plain copy": plainCopy(FRAME_BYTES),
      "Plain copy into shared memory": plainCopy(FRAME_BYTES, true),
    },
    figures: ["shared", "transfer"].map((transport) =>
      cost(`publish(), ${transport}, over one copy`, transport, "Plain copy"),
    ),
  },
  {
    id: "latest",
    title: "Taking a new frame, with cold caches",
    slow: true,
    turnMs: 100,
    jobs: { "1,000": alone(latest, { count: 1000 }), "100,000": alone(latest) },
    figures: [cost("latest() at 100,000, over 1,000", "100,000", "1,000")],
  },
  {
    id: "workers",
    title: "Frames a second, all moving",
    slow: true,
    jobs: { "One worker": throughput(1), "Two workers": throughput(2) },
    figures: [
      cost("Throughput of two scenes in two workers, over one", "Two workers", "One worker"),
    ],
  },
];
