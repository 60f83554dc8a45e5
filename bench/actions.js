// What is timed. An action sets a contender up and returns `run`, with an untimed `before` if it
// needs one, and the `evidence` that must agree between contenders.

import { MessageChannel } from "node:worker_threads";
import { range, seeded } from "../test/support/random.js";
import { createChurn, EXTENT } from "./workload.js";

const AGEING_FRAMES = 1000;
/** A whole number, which V8 passes between functions without allocating. */
const time = (frame) => frame % 16;

/** The world matrices of the first nodes and of a spread of the others, with their depths. */
function sampleMatrices(contender, { count, shape }) {
  const spread = range(0, 200).map((k) => Math.floor((k * (count - 1)) / 199));
  return [...range(0, 200), ...spread].map((i) => ({
    values: contender.world(i),
    // Rounding adds up along a chain.
    share: 1e-4 * (shape === "chain" ? 1 + i / 200 : 1),
  }));
}

const exactly = (values) => values.map((value) => ({ values: [value], share: 0 }));

function settle(contender) {
  contender.moveAll(0);
  contender.update();
}

function frames(contender, workload, write) {
  let frame = 0;
  const run = () => {
    write(time(++frame));
    contender.update();
  };
  settle(contender);
  run();
  return { run, evidence: sampleMatrices(contender, workload) };
}

function updateAlone(contender, workload, before) {
  settle(contender);
  return {
    before,
    run: () => void contender.update(),
    evidence: sampleMatrices(contender, workload),
  };
}

/** A square about the origin that shows roughly `share` of the scene. */
function cullFor(share) {
  const half = share === 1 ? 2 * EXTENT : EXTENT * Math.sqrt(share);
  return { x: -half, y: -half, width: 2 * half, height: 2 * half };
}

export const ACTIONS = {
  update: (contender, workload) => updateAlone(contender, workload, contender.markAll),
  updateMoved: (contender, workload) => updateAlone(contender, workload, contender.markMoved),
  idle: (contender, workload) => updateAlone(contender, workload),

  frame(contender, workload, share = 1) {
    if (share === 1) return frames(contender, workload, contender.moveAll);
    const { anyOrder, count } = workload;
    const moving = Math.round(count * share);
    let next = 0;
    return frames(contender, workload, (t) => {
      for (let k = 0; k < moving; k++) {
        contender.move(anyOrder[next], t);
        if (++next === count) next = 0;
      }
    });
  },

  frameTop: (contender, workload) => frames(contender, workload, (t) => contender.move(0, t)),

  frameChurn(contender, workload, packs = false) {
    const nextChurn = createChurn(workload);
    const cull = cullFor(0.25);
    let churn;
    let frame = 0;
    const before = () => void (churn = nextChurn());
    const run = () => {
      contender.replace(churn);
      contender.moveAll(time(++frame));
      contender.update();
      if (packs) contender.pack(cull);
    };
    while (frame < AGEING_FRAMES) {
      before();
      // The peers would take minutes to age, so they move in one frame of fifty. All else is equal.
      if (contender.scene || frame % 50 === 49) run();
      else contender.replace(churn, frame++);
    }
    return { before, run, evidence: sampleMatrices(contender, workload) };
  },

  pack(contender, workload, share) {
    settle(contender);
    const cull = cullFor(share);
    const { count, matrices } = contender.pack(cull);
    const quads = range(0, 100).map((i) => ({
      values: [...matrices.subarray(6 * i, 6 * i + 6)],
      share: 1e-4,
    }));
    return {
      run: () => void contender.pack(cull),
      evidence: [{ values: [count], share: 1e-4 }, ...quads],
    };
  },

  /** The miss is among the nodes, not beside the scene. */
  pickMiss(contender) {
    settle(contender);
    const random = seeded(4);
    const points = range(0, 20).map(() => ({ x: random() * EXTENT, y: random() * EXTENT }));
    const hits = points.map(contender.pick);
    const miss = points[hits.indexOf(-1)];
    return { run: () => void contender.pick(miss), evidence: exactly(hits) };
  },

  drawOrder({ scene }) {
    scene.drawOrder();
    return { run: () => void scene.drawOrder() };
  },

  sort(contender) {
    let frame = 0;
    const run = () => contender.sortByDepth(++frame);
    run();
    run();
    return { run, evidence: exactly(contender.drawnDepths().filter((_, i) => i % 97 === 0)) };
  },

  snapshot({ scene }, _, reuses) {
    const { buffer } = scene.snapshot();
    return { run: () => void scene.snapshot(reuses ? buffer : undefined) };
  },

  /** The least that returning a new snapshot can cost: allocating its bytes and writing them once. */
  copySnapshot({ scene }) {
    const bytes = scene.snapshot();
    return { run: () => void bytes.slice() };
  },

  restore({ scene }) {
    const bytes = scene.snapshot();
    return { before: () => void scene.update(), run: () => scene.restore(bytes) };
  },

  updateRestored({ scene }) {
    const bytes = scene.snapshot();
    return { before: () => scene.restore(bytes), run: () => void scene.update() };
  },

  copy: (_, { count }, bytesPerNode) => ({ run: plainCopy(count * bytesPerNode, ArrayBuffer) }),
  copyShared: (_, { count }, bytesPerNode) => ({
    run: plainCopy(count * bytesPerNode, SharedArrayBuffer),
  }),

  /** A reader takes every frame, between the timed calls. */
  async publish({ scene }, _, transport) {
    const { publisher, reader } = await openFrames(scene, transport);
    publisher.publish();
    return { before: async () => void (await reader.next()), run: () => publisher.publish() };
  },

  async latest({ scene }) {
    const { publisher, reader } = await openFrames(scene, "shared");
    publisher.publish();
    await reader.next();
    // Each timed call finds a new frame. The copy leaves the caches equally cold at any size.
    const evict = plainCopy(48e6, ArrayBuffer);
    return { before: () => evict(publisher.publish()), run: () => void reader.latest() };
  },
};

/** One copy of some bytes, between the same two buffers every time. */
function plainCopy(byteLength, Target) {
  const from = new Uint8Array(byteLength).fill(1);
  const to = new Uint8Array(new Target(byteLength));
  return () => to.set(from);
}

async function openFrames(scene, transport) {
  const { FramePublisher, FrameReader } = await import("worldmatrix/worker");
  const { port1, port2 } = new MessageChannel();
  return {
    publisher: new FramePublisher(scene, port1, { transport }),
    reader: new FrameReader(port2),
  };
}
