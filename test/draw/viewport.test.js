import { afterEach, expect, test, vi } from "vitest";
import { Viewport } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { product, T } from "../support/reference.js";
import { xy } from "../support/shapes.js";

afterEach(() => vi.unstubAllGlobals());

const size = (width, height) => ({ width, height });
const options = { frameSize: size(1600, 600), designSize: size(800, 600), policy: "show-all" };

test("the free side of a fixed policy rounds up in float32", () => {
  const wide = { frameSize: size(2208, 1242), designSize: size(1, 1080), policy: "fixed-height" };
  const tall = { frameSize: size(1242, 2208), designSize: size(1080, 1), policy: "fixed-width" };
  expect([new Viewport(wide).winSize, new Viewport(tall).winSize]).toEqual([
    size(1920, 1080),
    size(1080, 1920),
  ]);
});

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

test("a pointer needs an event and a canvas that is shown", () => {
  const viewport = new Viewport(options);
  const event = { clientX: 1, clientY: 1 };
  expectRefusal("INVALID_ARGUMENT", () => viewport.pointerToGL({}, canvasAt(1, [0, 0, 8, 6], {})));
  expectRefusal("INVALID_ARGUMENT", () => viewport.pointerToGL(event, {}));
  expectRefusal("INVALID_ARGUMENT", () =>
    viewport.pointerToGL(event, canvasAt(1, [0, 0, 0, 0], {})),
  );
});
