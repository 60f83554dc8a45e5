import { afterEach, expect, test, vi } from "vitest";
import { Viewport } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { product, T } from "../support/reference.js";
import { xy } from "../support/shapes.js";

afterEach(() => vi.unstubAllGlobals());

const size = (width, height) => ({ width, height });
const options = { frameSize: size(1600, 600), designSize: size(800, 600), policy: "show-all" };

test("the free side of a fixed policy is not rounded up when it is whole", () => {
  const wide = { frameSize: size(2208, 1242), designSize: size(1, 1080), policy: "fixed-height" };
  const tall = { frameSize: size(1242, 2208), designSize: size(1080, 1), policy: "fixed-width" };
  expect([new Viewport(wide).winSize, new Viewport(tall).winSize]).toEqual([
    size(1920, 1080),
    size(1080, 1920),
  ]);
});

test("whole pixels stay whole", () => {
  const fit = (policy, designSize, frameSize) => new Viewport({ policy, designSize, frameSize });
  expect(fit("show-all", size(1280, 720), size(1920, 917)).viewport.height).toBe(917);
  expect(fit("fixed-height", size(1920, 1080), size(2240, 1260)).winSize.width).toBe(1920);

  const design = size(1280, 720);
  for (let side = 1; side <= 2400; side++) {
    const [wide, tall] = [size(5000, side), size(side, 5000)];
    expect([
      fit("show-all", design, wide).viewport.height,
      fit("show-all", design, wide).viewport.y,
      fit("show-all", design, tall).viewport.width,
      fit("exact-fit", design, tall).viewport.width,
      fit("no-border", design, size(side, 1)).viewport.width >= side,
      fit("no-border", design, tall).visibleRect.height,
      fit("fixed-height", design, wide).viewport.height,
      fit("fixed-height", design, wide).winSize.width,
      fit("fixed-width", design, tall).winSize.height,
      fit("fixed-height", design, size(16 * side, 9 * side)).winSize.width,
    ]).toEqual([
      ...[side, 0, side, side, true, 720, side],
      ...[Math.ceil((5000 * 720) / side), Math.ceil((5000 * 1280) / side), 1280],
    ]);
  }
});

/** An object whose fields are NaN from their second read on. */
function readableOnce(fields, onRead) {
  const left = { ...fields };
  const get = (_, key) => (onRead?.(), [left[key], (left[key] = NaN)][0]);
  return new Proxy(fields, { get });
}

test.each(["screenToGL", "glToScreen", "convertToGL", "convertToUI"])(
  "%s reads its point once, before the fit",
  (method) => {
    const frameSize = size(300, 900);
    const fixed = { ...options, policy: "fixed-width" };
    const viewport = new Viewport(readableOnce({ ...fixed, designSize: readableOnce(size(8, 6)) }));
    const point = readableOnce({ x: 5, y: 6 }, () => viewport.resize(readableOnce(frameSize)));
    const plain = new Viewport({ ...fixed, frameSize, designSize: size(8, 6) });
    expect(viewport[method](point)).toEqual(plain[method]({ x: 5, y: 6 }));
  },
);

test("the projection takes winSize to clip space, and follows resize", () => {
  const viewport = new Viewport({ ...options, policy: "fixed-height" });
  const clip = (x, y) => product([...viewport.projection], T(x, y)).slice(12);
  expectClose([...clip(0, 0), ...clip(1600, 600)], [-1, -1, 0, 1, 1, 1, 0, 1]);
  viewport.resize(size(300, 300));
  expectClose(clip(600, 600), [1, 1, 0, 1]);
});

test("a hidden canvas's size is ignored, and bad sizes are refused", () => {
  const viewport = new Viewport(options);
  viewport.resize(size(0, 0));
  viewport.resize(size(10, 0));
  for (const bad of [size(NaN, 1), size(-1, 1), size("8", 1), size(1e-300, 1e-300), undefined]) {
    expectRefusal("INVALID_ARGUMENT", () => viewport.resize(bad));
    expectRefusal("INVALID_ARGUMENT", () => new Viewport({ ...options, frameSize: bad }));
  }
  for (const bad of [{ designSize: size(0, 1) }, { policy: "SHOW_ALL" }, { frame: 1 }]) {
    expectRefusal("INVALID_ARGUMENT", () => new Viewport({ ...options, ...bad }));
  }
  expect(viewport.viewport).toEqual({ x: 400, y: 0, width: 800, height: 600 });
});

/** A stand-in for a canvas with the given border box. test/browser tries real ones. */
function canvasAt(ratio, [left, top, width, height], style, cssScale = 1) {
  vi.stubGlobal("getComputedStyle", () => style);
  return {
    ...size(800 * ratio, 600 * ratio),
    offsetWidth: width,
    offsetHeight: height,
    getBoundingClientRect: () => ({ left, top, ...size(width * cssScale, height * cssScale) }),
  };
}

const edges = {
  borderLeftWidth: "4px",
  borderTopWidth: "2px",
  paddingLeft: "6px",
  paddingBottom: "8px",
};
test.each([
  ["contained", [0, 0, 500, 300], { objectFit: "contain" }, 1, [150, 75]],
  ["stretched", [10, 20, 400, 600], {}, 1, [110, 170]],
  ["covering", [0, 0, 400, 200], { objectFit: "cover" }, 1, [100, 25]],
  [
    "pushed right",
    [0, 0, 500, 300],
    { objectFit: "contain", objectPosition: "calc(100% - 10px) 0%" },
    1,
    [190, 75],
  ],
  ...[
    ["30px 50%", 30, 0],
    ["calc(-10% + 25px) 1e+01px", 15, 10],
  ].map(([objectPosition, left, top]) => {
    const style = { objectFit: "contain", objectPosition };
    return [objectPosition, [0, 0, 500, 300], style, 1, [100 + left, 75 + top]];
  }),
  ["bordered and scaled", [0, 0, 410, 310], edges, 2, [220, 154]],
])(
  "a pointer on a %s canvas maps to the world at any pixel ratio",
  (_, box, style, cssScale, [clientX, clientY]) => {
    for (const ratio of [1, 1.5, 2]) {
      const canvas = canvasAt(ratio, box, style, cssScale);
      const viewport = new Viewport({ ...options, frameSize: canvas });
      expectClose(xy(viewport.pointerToGL({ clientX, clientY }, canvas)), [200, 450]);
    }
  },
);

test("a pointer's event and canvas are read once, and its out is only written", () => {
  const canvas = canvasAt(1, [0, 0, 500, 300], { objectFit: "contain" });
  const viewport = new Viewport({ ...options, frameSize: canvas });
  const box = readableOnce(canvas.getBoundingClientRect());
  const out = new Proxy({}, { get: () => NaN });
  viewport.pointerToGL(
    readableOnce({ clientX: 150, clientY: 75 }),
    readableOnce({ ...canvas, getBoundingClientRect: () => box }),
    out,
  );
  const { x, y } = Object.getOwnPropertyDescriptors(out);
  expectClose([x.value, y.value], [200, 450]);
});

test("a pointer needs an event and a canvas that is shown", () => {
  const viewport = new Viewport(options);
  const event = { clientX: 1, clientY: 1 };
  expectRefusal("INVALID_ARGUMENT", () => viewport.pointerToGL({}, canvasAt(1, [0, 0, 8, 6], {})));
  expectRefusal("INVALID_ARGUMENT", () => viewport.pointerToGL(event, {}));
  expectRefusal("INVALID_ARGUMENT", () =>
    viewport.pointerToGL(event, canvasAt(1, [0, 0, 0, 0], {})),
  );
});
