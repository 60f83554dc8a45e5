import { setImmediate as turn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { Scene } from "worldmatrix";
import { FramePublisher, FrameReader } from "worldmatrix/worker";
import { ramp, simpleRig } from "../rig/support.js";

/** Lets messages cross the channel several times over. */
async function deliverMessages() {
  for (let i = 0; i < 12; i++) await turn();
}

describe.each(["shared", "transfer"])("%s transport", (transport) => {
  function setUp({ space = "2d", late = false } = {}) {
    const { port1, port2 } = new MessageChannel();
    onTestFinished(() => port1.close());
    const scene = new Scene({ space });
    const node = scene.createNode({ width: 2, height: 2 });
    const publisher = new FramePublisher(scene, port1, { transport });
    /** Publishes frames in which the node's x is the tick. */
    const step = (times = 1) => {
      for (let i = 0; i < times; i++) {
        node.x++;
        publisher.publish();
      }
    };
    const reader = late ? undefined : new FrameReader(port2);
    return { port1, port2, scene, node, publisher, reader, step };
  }
  const tickAndX = (frame) => [frame.tick, frame.matrices[10]];

  test.each(["2d", "3d"])("a frame holds the fresh world matrices in %s", async (space) => {
    const { scene, node, publisher, reader } = setUp({ space });
    scene.createNode({ parent: node, x: 3, angle: 30 });
    expect(publisher.transport).toBe(transport);
    expect(reader.latest()).toBeNull();
    publisher.publish();
    const frame = await reader.next();
    scene.update();
    const matrices = scene.views.world.slice(0, space === "3d" ? 48 : 18);
    expect(frame).toEqual({ tick: 1, count: 3, indices: null, matrices });
    expect(frame.matrices.buffer.byteLength).toBeLessThanOrEqual(4096);
    expect(reader.latest()).toBe(frame);
  });

  test("a result's fields are read once, before the scene", async () => {
    const { scene, publisher, reader } = setUp();
    const fields = { ...scene.pack() };
    const take = (_, key) => [fields[key], delete fields[key]][0];
    publisher.publish(new Proxy({}, { get: take }));
    expect(await reader.next()).toEqual({ tick: 1, ...scene.pack() });

    const disposing = new Proxy(scene.pack(), { get: (from, key) => (scene.dispose(), from[key]) });
    expect(() => publisher.publish(disposing)).toThrow(/disposed/);
    expect(await reader.next()).toBeNull();
  });

  test("packed, empty and plain frames can follow one another", async () => {
    const { scene, publisher, reader } = setUp();
    scene.createNodes(300, { width: 3, height: 4, x: 5 });
    const cull = { x: 900, y: 900, width: 1, height: 1 };
    for (const [i, options] of [{}, { layout: "mat4" }, { cull }].entries()) {
      const packed = scene.pack(options);
      publisher.publish(packed);
      expect(await reader.next()).toEqual({ tick: i + 1, ...packed });
    }
    publisher.publish();
    expect(await reader.next()).toMatchObject({ count: 302, indices: null });
  });

  test("colours and columns of every type come and go with the frames that have them", async () => {
    const { scene, publisher, reader } = setUp();
    const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array];
    types.push(Float64Array, Int32Array, Uint32Array, Float32Array);
    const columns = types.map((type) => scene.column(type.name, type));
    for (let i = 0; i < 300; i++) {
      const { index } = scene.createNode({ width: 3, height: 4, tint: 999 * i, alpha: i / 300 });
      for (const { values } of columns) values[index] = 1000.1 * i - 5000;
    }
    const cull = { x: 900, y: 900, width: 1, height: 1 };
    const all = { colors: true, columns };
    const requests = [all, {}, { columns: [] }, { colors: true }, { ...all, cull }, { columns }];
    for (const [i, options] of requests.entries()) {
      const packed = scene.pack(options);
      publisher.publish(packed);
      expect(await reader.next()).toStrictEqual({ tick: i + 1, ...packed });
    }
    publisher.publish();
    expect(Object.keys(await reader.next())).toEqual(["tick", "count", "indices", "matrices"]);
  });

  test("a pack of rigs comes whole, as it grows to more quads than slots and shrinks", async () => {
    const { scene, publisher, reader } = setUp();
    const { rig } = simpleRig({ walk: [ramp(1, "x", 0, 10)] }, {}, scene);
    const team = scene.column("team", Uint8Array);
    const all = { parts: true, colors: true, columns: [team] };
    const cull = { x: 900, y: 900, width: 1, height: 1 };
    const requests = [all, { parts: true }, {}, { ...all, cull }, all];
    for (const [i, options] of requests.entries()) {
      rig.play(rig.spawn(7 ** i, { tint: 999 * i, columns: { team: i } }), "walk");
      rig.advance(0.1);
      // The lent arrays lie in the rigs' memory.
      publisher.publish(scene.pack({ ...options, reuse: true }));
      expect(await reader.next()).toStrictEqual({ tick: i + 1, ...scene.pack(options) });
    }
    expect(reader.latest().count).toBeGreaterThan(scene.slotCount);
    expect([...reader.latest().parts.subarray(0, 5)]).toEqual([0, 1, 2, 1, 2]);
  });

  test("parts, colours and columns outlast a next() that was already pending", async () => {
    const { scene, node, publisher, reader } = setUp();
    const hp = scene.column("hp", Int16Array);
    const publish = (value) => {
      node.tint = hp.values[node.index] = value;
      publisher.publish(scene.pack({ parts: true, colors: true, columns: [hp] }));
    };
    publish(1);
    await reader.next();
    const pending = reader.next();
    const { parts, colors, columns } = reader.latest();
    for (let value = 2; value < 9; value++) {
      publish(value);
      await pending;
      await deliverMessages();
    }
    expect([...parts, ...colors, ...columns[0]]).toEqual([0, 0, 0, 1, 255, 1]);
  });

  test.each([
    { parts: new Uint32Array(2) },
    { parts: new Int32Array(1) },
    { colors: new Uint8Array(3) },
    { colors: new Float32Array(4) },
    { colors: null },
    { columns: new Uint8Array(1) },
    { columns: [[1]] },
    { columns: [new Uint8Array(2)] },
    { columns: [new BigInt64Array(1)] },
  ])("bad parts, colours or columns are refused, and take no tick: %#", async (extra) => {
    const { scene, publisher, reader } = setUp();
    expect(() => publisher.publish({ ...scene.pack(), ...extra })).toThrow(/packed\.(parts|col)/);
    publisher.publish();
    expect((await reader.next()).tick).toBe(1);
  });

  test("publishing leaves the change set to update()", () => {
    const { scene, node, step } = setUp();
    scene.update();
    step();
    expect(scene.update()).toBe(1);
    expect([...scene.changedIndices()]).toEqual([node.index]);
  });

  test("a frame holds still until the following call, and the last one arrives", async () => {
    const { reader, step } = setUp();
    step();
    const frame = await reader.next();
    for (let i = 0; i < 5; i++) {
      step(10);
      await deliverMessages();
    }
    expect(tickAndX(frame)).toEqual([1, 1]);
    expect(tickAndX(reader.latest())).toEqual([51, 51]);
  });

  test("a frame from latest() outlasts a next() that was already pending", async () => {
    const { reader, step } = setUp();
    for (let tick = 1; tick <= 2; tick++) {
      step();
      await reader.next();
    }
    const pending = reader.next();
    const frame = reader.latest();
    step();
    expect((await pending).tick).toBe(3);
    step(5);
    await deliverMessages();
    expect(tickAndX(frame)).toEqual([2, 2]);
  });

  test("every pending next() gets the frame, even if latest() saw it first", async () => {
    const { reader, step } = setUp();
    await deliverMessages();
    const pending = [reader.next(), reader.next()];
    step();
    reader.latest();
    expect((await Promise.all(pending)).map((frame) => frame.tick)).toEqual([1, 1]);
  });

  test("a loop over next() lets timers run, though a frame is always ready", async () => {
    const { reader, step } = setUp();
    let fired = false;
    setTimeout(() => (fired = true));
    for (let i = 0; i < 900 && !fired; i++) {
      step();
      await reader.next();
      const until = performance.now() + 0.1;
      while (performance.now() < until);
    }
    expect(fired).toBe(true);
  });

  test("the last frame arrives across growth, when close() follows at once", async () => {
    const { scene, publisher, reader, step } = setUp();
    step();
    const first = await reader.next();
    for (let i = 0; i < 20; i++) {
      scene.createNodes(500);
      step();
    }
    publisher.close();
    await deliverMessages();
    expect(tickAndX(first)).toEqual([1, 1]);
    expect(reader.closed).toBe(true);
    const last = await reader.next();
    expect([...tickAndX(last), last.count]).toEqual([21, 21, 10_002]);
    expect(await reader.next()).toBeNull();
    expect(reader.latest()).toBe(last);
  });

  test("steady growth costs few messages", async () => {
    const { port2, scene, reader, step } = setUp();
    let messageCount = 0;
    port2.on("message", () => messageCount++);
    for (let i = 0; i < 1000; i++) {
      scene.createNodes(20);
      step();
    }
    await deliverMessages();
    expect(reader.latest().count).toBe(20_002);
    expect(messageCount).toBeLessThan(20);
  });

  test.each([false, true])("a late reader gets the last frame (dropped: %s)", async (drops) => {
    const { port2, step } = setUp({ late: true });
    if (drops) port2.on("message", () => {});
    step(9);
    await deliverMessages();
    const reader = new FrameReader(port2);
    await deliverMessages();
    expect(tickAndX(reader.latest())).toEqual([9, 9]);
  });

  test("a late publisher reaches a reader whose greeting was dropped", async () => {
    const { port1, port2 } = new MessageChannel();
    onTestFinished(() => port1.close());
    port1.on("message", () => {});
    const reader = new FrameReader(port2);
    await deliverMessages();
    const publisher = new FramePublisher(new Scene(), port1, { transport });
    for (let i = 0; i < 9; i++) publisher.publish();
    await deliverMessages();
    expect(reader.latest().tick).toBe(9);
  });

  test.each(["publisher", "reader", "port1"])("closing %s ends both sides", async (side) => {
    const parts = setUp();
    const { port1, port2, publisher, reader, step } = parts;
    step();
    const frame = await reader.next();
    const pending = [reader.next(), reader.next()];
    await deliverMessages();
    parts[side].close();
    parts[side].close();
    expect(await Promise.all(pending)).toEqual([null, null]);
    await deliverMessages();
    step(5);
    expect([publisher.closed, reader.closed]).toEqual([true, true]);
    expect(await reader.next()).toBeNull();
    expect(tickAndX(frame)).toEqual([1, 1]);
    expect(reader.latest()).toBe(frame);
    expect(port1.listenerCount("message") + port2.listenerCount("message")).toBe(0);
  });

  test("publishing a disposed scene throws, and ends the stream after its last frame", async () => {
    const { scene, publisher, reader, step } = setUp();
    step(7);
    scene.dispose();
    expect(() => publisher.publish()).toThrow(expect.objectContaining({ code: "DISPOSED" }));
    await deliverMessages();
    expect(tickAndX(await reader.next())).toEqual([7, 7]);
    expect(await reader.next()).toBeNull();
  });

  test("a port serves a new pair, whatever the closed pair left in it", async () => {
    const { port1, port2, publisher, reader, step } = setUp();
    step(5);
    publisher.close();
    reader.close();
    const nextReader = new FrameReader(port2);
    new FramePublisher(new Scene(), port1, { transport }).publish();
    await deliverMessages();
    expect(nextReader.latest()).toMatchObject({ tick: 1, count: 1 });
    expect(nextReader.closed).toBe(false);
  });

  test("foreign and malformed messages are ignored, and the port outlives the stream", async () => {
    const { port1, port2, publisher, reader, step } = setUp();
    const heard = [];
    port2.on("message", (message) => message?.worldmatrix || heard.push(message));
    const foreign = [null, undefined, 7, "end", [], { type: "end" }];
    const malformed = ["ring", "frame", "return", "other"].flatMap((worldmatrix) =>
      [undefined, 7, new ArrayBuffer(3), new ArrayBuffer(4096), new SharedArrayBuffer(16)].map(
        (buffer) => ({
          worldmatrix,
          stream: 0,
          buffer,
          signals: buffer,
          spare: buffer,
          buffers: [buffer, buffer, buffer],
        }),
      ),
    );
    for (const message of [...foreign, ...malformed]) {
      port1.postMessage(message);
      port2.postMessage(message);
    }
    await deliverMessages();
    expect(reader.latest()).toBeNull();
    step(9);
    await deliverMessages();
    expect(tickAndX(reader.latest())).toEqual([9, 9]);
    publisher.close();
    port1.postMessage("after");
    await deliverMessages();
    expect(heard).toEqual([...foreign, "after"]);
  });
});
