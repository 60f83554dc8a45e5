import { expect, test } from "vitest";
import { openPage, textOf } from "./pages.js";

function removeWebGL2() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind === "webgl2" ? null : getContext.call(this, kind, ...rest);
  };
}

test.each(["/", "/three/", "/crowd/", "/pixi/", "/horde/"])(
  "%s says that it needs WebGL2",
  async (path) => {
    const page = await openPage(path, { prepare: removeWebGL2 });
    expect(await textOf(page, "[role=alert]")).toMatch(/WebGL2.*hardware acceleration/);
    expect(await page.getByRole("alert").isVisible()).toBe(true);
  },
);

test("the spaces page works without WebGL2", async () => {
  const page = await openPage("/spaces/", { prepare: removeWebGL2 });
  await expect.poll(() => textOf(page, "#world")).toBe("470.0, 370.0");
  expect(await page.getByRole("alert").count()).toBe(0);
});
