// Handing frames to another thread. V8 copies into shared memory word by word, which bounds "shared".

import type { Scene } from "worldmatrix";
import { FramePublisher, FrameReader, type FrameTransport } from "worldmatrix/worker";
import { plainCopy } from "../actions.js";
import { type Action, alone } from "../contenders/index.js";
import { cost } from "../figures.js";
import type { Row } from "../row.js";

const FRAME_BYTES = 24 * 100_000;

function openFrames(scene: Scene, transport: FrameTransport) {
  const { port1, port2 } = new MessageChannel();
  const publisher = new FramePublisher(scene, port1, { transport });
  const reader = new FrameReader(port2);
  publisher.publish();
  return { publisher, reader };
}

/** A reader in the same thread takes every frame, between the timed calls. */
function publish(transport: FrameTransport): Action<"views"> {
  return ({ scene }) => {
    const { publisher, reader } = openFrames(scene, transport);
    return { before: () => reader.next(), run: () => publisher.publish() };
  };
}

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
];
