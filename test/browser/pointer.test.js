import { expect, test } from "vitest";
import { openPage, pictureOf } from "./pages.js";
import { servePage } from "./static-server.js";

/** An 800×600 canvas with a red spot at the GL point (350, 340), which no style below crops. */
const SCRIPT = `
import { Viewport } from "/dist/index.js";

document.body.innerHTML =
  '<div class="stage" style="height: 100vh; overflow: hidden"><div id="parent">' +
  '<canvas width="800" height="600"></canvas></div></div>';
const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d");
context.fillStyle = "red";
context.fillRect(350 - 6, 600 - 340 - 6, 12, 12);

const viewport = new Viewport({ frameSize: canvas, designSize: canvas, policy: "exact-fit" });
window.seen = {};
for (const type of ["pointerdown", "mousedown", "touchstart"]) {
  const note = (event) => (seen[type] = viewport.pointerToGL(event.touches?.[0] ?? event, canvas));
  addEventListener(type, note);
}
`;

const BOX = "width: 500px; height: 300px;";
const EDGES = "border: solid; border-width: 3px 11px 17px 7px; padding: 5px 9px 21px 30px;";
const STYLES = [
  BOX,
  BOX + EDGES,
  BOX + EDGES + "box-sizing: border-box; margin: 23px 41px",
  BOX + EDGES + "transform: scale(0.8, 1.2); transform-origin: 20px 0",
  BOX + EDGES + "zoom: 1.2; object-fit: contain",
  ...["fill", "contain", "cover", "none", "scale-down"].map((fit) => `${BOX}object-fit: ${fit}`),
  "width: 900px; height: 700px; object-fit: scale-down",
  BOX + "object-fit: contain; object-position: right 15px top 10px",
  BOX + "object-fit: contain; object-position: clamp(10px, 90%, 30px) max(10%, 25px)",
  BOX + "object-fit: contain; object-position: right min(80%, 15px) top 0",
  BOX + "object-fit: cover; object-position: 0 calc(10px - 2 * max(-20%, 5px) + min(30%, 1em) / 2)",
  BOX + "object-fit: contain; object-position: round(33%, 20px) 0",
  BOX + "object-fit: fill; object-position: 30px -20px",
  BOX + EDGES + "object-fit: cover; object-position: 25% 80%; scale: 0.75",
];

/** The canvas's style, and its parent's. */
const TRANSFORMS = [
  [BOX + "transform: rotate(90deg)"],
  [BOX + EDGES + "rotate: -30deg; scale: -1 0.9; translate: 20px 10px; object-fit: contain"],
  [BOX + "transform: skew(20deg, -10deg)"],
  [BOX + EDGES + "rotate: 180deg", "transform: rotate(20deg) scale(1.3, 0.8); zoom: 1.1"],
  [BOX + "transform: rotateY(35deg) rotateX(20deg)", "perspective: 600px"],
];

async function openCanvas(options) {
  const page = await openPage(await servePage(SCRIPT), { width: 640, height: 400, ...options });
  const setStyle = (own, inherited = "") =>
    page
      .locator("canvas")
      .evaluate(
        (canvas, styles) => void ([canvas.style, canvas.parentElement.style] = styles),
        [own, inherited],
      );
  const takeSeen = () => page.evaluate(() => [window.seen, (window.seen = {})][0]);
  const click = async (x, y) => (await page.mouse.click(x, y), (await takeSeen()).pointerdown);
  return { page, setStyle, takeSeen, click };
}

/** Where the browser really painted the spot: the mean of the red pixels, in CSS pixels. */
function findSpot({ data }, ratio) {
  const width = 640 * ratio;
  const sum = { x: 0, y: 0, weight: 0 };
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    const redness = data[4 * pixel] - data[4 * pixel + 1];
    sum.x += redness * ((pixel % width) + 0.5);
    sum.y += redness * (Math.floor(pixel / width) + 0.5);
    sum.weight += redness;
  }
  return { x: sum.x / sum.weight / ratio, y: sum.y / sum.weight / ratio };
}

test.each([1, 1.5, 2, 3])(
  "a contained canvas maps (150, 75) to (200, 450) at ratio %d",
  async (ratio) => {
    const { setStyle, click } = await openCanvas({ ratio });
    await setStyle(`${BOX}object-fit: contain`);
    expect(await click(150, 75)).toEqual({ x: expect.closeTo(200, 3), y: expect.closeTo(450, 3) });
  },
);

test.each([1, 2])("a click on a painted spot gives its place, at ratio %i", async (ratio) => {
  const { page, setStyle, click } = await openCanvas({ ratio });
  for (const css of STYLES) {
    await setStyle(css);
    const spot = findSpot(await pictureOf(page), ratio);
    const { x, y } = await click(spot.x, spot.y);
    // Painting snaps to whole pixels, and one of those covers up to two units.
    expect.soft(Math.hypot(x - 350, y - 340), css).toBeLessThan(2);
  }
});

test("on a canvas that is turned to force landscape, (500, 200) is (200, 500)", async () => {
  const { setStyle, click } = await openCanvas({ width: 600, height: 800 });
  await setStyle("transform-origin: 0 0; transform: translateX(600px) rotate(90deg)");
  expect(await click(500, 200)).toEqual({ x: expect.closeTo(200, 3), y: expect.closeTo(500, 3) });
});

test.each(["the canvas", "an element over it"])(
  "every kind of event on %s finds a painted spot, through any transform",
  async (target) => {
    const { page, setStyle, takeSeen } = await openCanvas({ touch: true });
    if (target !== "the canvas") {
      const content = '.stage::after { content: ""; position: absolute; inset: 9px }';
      await page.addStyleTag({ content });
    }
    for (const styles of TRANSFORMS) {
      await setStyle(...styles);
      const spot = findSpot(await pictureOf(page), 1);
      await page.touchscreen.tap(spot.x, spot.y);
      await page.waitForFunction(() => window.seen.mousedown);
      const seen = Object.entries(await takeSeen());
      expect(seen).toHaveLength(3);
      for (const [type, { x, y }] of seen) {
        // A mouse event's own coordinates are whole pixels.
        const slack = type === "mousedown" ? 5 : 2;
        expect.soft(Math.hypot(x - 350, y - 340), `${type}, ${styles}`).toBeLessThan(slack);
      }
    }
  },
);

test("a turned canvas in a shadow tree, on a scrolled page, maps a point outside it", async () => {
  const { page, setStyle, click } = await openCanvas();
  await setStyle(
    "display: block; transform-origin: 0 0; transform: translateX(300px) rotate(90deg) scale(0.5)",
  );
  await page.evaluate(() => {
    const parent = document.querySelector("#parent");
    parent.attachShadow({ mode: "closed" }).append(parent.firstChild);
    document.body.style.padding = "1000px 0";
    scrollTo(0, 950);
  });
  expect(await click(400, 150)).toEqual({ x: expect.closeTo(200, 3), y: expect.closeTo(800, 3) });
});
