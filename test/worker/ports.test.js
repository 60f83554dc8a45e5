import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Scene, SceneError } from "worldmatrix";
import { FramePublisher, FrameReader } from "worldmatrix/worker";

afterEach(() => vi.unstubAllGlobals());

function channel() {
  const ports = new MessageChannel();
  onTestFinished(() => ports.port1.close());
  return ports;
}

/** As a browser's port, it has only the event target methods and is silent until started. */
function asBrowserPort(port, { isolated }) {
  const target = new EventTarget();
  target.start = () => {
    port.onmessage = ({ data }) => target.dispatchEvent(new MessageEvent("message", { data }));
  };
  target.postMessage = (message, transfer) => {
    if (!isolated && Object.values(message).some((value) => value instanceof SharedArrayBuffer)) {
      throw new DOMException("not isolated", "DataCloneError");
    }
    port.postMessage(message, transfer);
  };
  return target;
}

function expectRefusal(call, code, message) {
  expect(call).toThrow(SceneError);
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
}

test.each([
  [true, "shared"],
  [false, "transfer"],
])("a browser port (isolated: %s) gets the %s transport", async (isolated, transport) => {
  const { port1, port2 } = channel();
  const publisher = new FramePublisher(new Scene(), asBrowserPort(port1, { isolated }));
  const reader = new FrameReader(asBrowserPort(port2, { isolated }));
  expect(publisher.transport).toBe(transport);
  for (let tick = 1; tick <= 10; tick++) {
    publisher.publish();
    expect((await reader.next()).tick).toBe(tick);
  }
});

test("where shared memory is posted but never arrives, the frames come by transfer", async () => {
  const { port1, port2 } = channel();
  const inSharedWorker = asBrowserPort(port2, { isolated: false });
  inSharedWorker.start = () => {
    port2.onmessage = ({ data }) => {
      const isShared = Object.values(data).some((value) => value instanceof SharedArrayBuffer);
      inSharedWorker.dispatchEvent(
        isShared ? new Event("messageerror") : new MessageEvent("message", { data }),
      );
    };
  };
  const scene = new Scene();
  scene.createNode({ x: 5, width: 2, height: 2 });
  const publisher = new FramePublisher(scene, port1);
  publisher.publish();
  publisher.publish(scene.pack({ colors: true }));
  const reader = new FrameReader(inSharedWorker);
  const { tick, matrices, colors } = await reader.next();
  expect([tick, matrices[4], colors[3], publisher.transport]).toEqual([2, 4, 255, "transfer"]);
  for (let tick = 3; tick <= 10; tick++) {
    publisher.publish();
    expect((await reader.next()).tick).toBe(tick);
  }
}, 5000);

test("without SharedArrayBuffer, 'shared' is refused and the default is to transfer", async () => {
  vi.stubGlobal("SharedArrayBuffer", undefined);
  const { port1, port2 } = channel();
  const force = () => new FramePublisher(new Scene(), port1, { transport: "shared" });
  expectRefusal(force, "INVALID_ARGUMENT", /cross-origin isolated/);
  const publisher = new FramePublisher(new Scene(), port1);
  publisher.publish();
  expect(publisher.transport).toBe("transfer");
  expect((await new FrameReader(port2).next()).tick).toBe(1);
});

test("bad arguments to the constructors are refused before the port is touched", () => {
  const { port1 } = channel();
  const post = vi.spyOn(port1, "postMessage");
  const scene = new Scene();
  for (const [call, message] of [
    [() => new FramePublisher(undefined, port1), /scene must be a Scene/],
    [() => new FramePublisher(port1, scene), /scene must be a Scene/],
    [() => new FramePublisher(scene, null), /port must be/],
    [() => new FramePublisher(scene, port1, "shared"), /options must be/],
    [() => new FramePublisher(scene, port1, { transports: "shared" }), /"transports"/],
    [() => new FramePublisher(scene, port1, { transport: "copy" }), /"copy"/],
    [() => new FrameReader({ postMessage() {} }), /port must be/],
  ]) {
    expectRefusal(call, "INVALID_ARGUMENT", message);
  }
  scene.dispose();
  expectRefusal(() => new FramePublisher(scene, port1), "DISPOSED", /new FramePublisher/);
  expect(post).not.toHaveBeenCalled();
  expect(port1.listenerCount("message")).toBe(0);
});

test("a refused publish() uses up no tick", async () => {
  const { port1, port2 } = channel();
  const scene = new Scene();
  scene.createNodes(1000, { width: 1, height: 1 });
  const publisher = new FramePublisher(scene, port1);
  const packed = scene.pack();
  for (const [bad, message] of [
    [null, /pack\(\)/],
    [16.7, /pack\(\)/],
    [{ ...packed, count: -1 }, /count/],
    [{ ...packed, count: 2 }, /indices/],
    [{ ...packed, indices: [...packed.indices] }, /indices/],
    [{ ...packed, matrices: new Float64Array(6000) }, /matrices/],
    [{ ...packed, matrices: new Float32Array(7000) }, /matrices/],
  ]) {
    expectRefusal(() => publisher.publish(bad), "INVALID_ARGUMENT", message);
  }
  vi.stubGlobal("SharedArrayBuffer", function () {
    throw new RangeError("Array buffer allocation failed");
  });
  expectRefusal(() => publisher.publish(packed), "CAPACITY", /no memory/);
  vi.unstubAllGlobals();
  publisher.publish(packed);
  expect(await new FrameReader(port2).next()).toMatchObject({ tick: 1, count: 1000 });
});
