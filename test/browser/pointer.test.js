import { expect, test } from "vitest";
import { openPage, pictureOf } from "./pages.js";
import { servePage } from "./static-server.js";

/** An 800×600 canvas with a red spot at the GL point (350, 340), which no style below crops. */
const SCRIPT = `
import { Viewport } from "/dist/index.js";

document.body.innerHTML =
  '<div class="stage" style="height: 100vh"><canvas width="800" height="600"></canvas></div>';
const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d");
context.fillStyle = "red";
context.fillRect(350 - 6, 600 - 340 - 6, 12, 12);

const viewport = new Viewport({ frameSize: canvas, designSize: canvas, policy: "exact-fit" });
canvas.onpointerdown = (event) => (window.clicked = viewport.pointerToGL(event, canvas));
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
  BOX + "object-fit: fill; object-position: 30px -20px",
  BOX + EDGES + "object-fit: cover; object-position: 25% 80%; scale: 0.75",
];

async function openCanvas(ratio) {
  const page = await openPage(await servePage(SCRIPT), { ratio, width: 640, height: 400 });
  const setStyle = (css) =>
    page.locator("canvas").evaluate((c, text) => void (c.style = text), css);
  const click = async (x, y) => {
    await page.mouse.click(x, y);
    return page.evaluate(() => [window.clicked, delete window.clicked][0]);
  };
  return { page, setStyle, click };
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
    const { setStyle, click } = await openCanvas(ratio);
    await setStyle(`${BOX}object-fit: contain`);
    expect(await click(150, 75)).toEqual({ x: expect.closeTo(200, 3), y: expect.closeTo(450, 3) });
  },
);

test.each([1, 2])("a click on a painted spot gives its place, at ratio %i", async (ratio) => {
  const { page, setStyle, click } = await openCanvas(ratio);
  for (const css of STYLES) {
    await setStyle(css);
    const spot = findSpot(await pictureOf(page), ratio);
    const { x, y } = await click(spot.x, spot.y);
    // Painting snaps to whole pixels, and one of those covers up to two units.
    expect.soft(Math.hypot(x - 350, y - 340), css).toBeLessThan(2);
  }
});
