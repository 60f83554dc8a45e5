import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { spatialKernel } from "../../src/kernel/extensions.js";

/** Adds two pages of entries, as `SpatialIndex.build` does. They descend, so the kernel needs `work`. */
function addTwoPages(betweenPages) {
  const scene = new Scene({ capacity: 16 });
  scene.createNodes(8);
  const { kernel, shared } = scene._open("test");
  const { addEntries } = spatialKernel("test", kernel);
  const [list, out] = [shared.list.byteOffset, shared.bulk.byteOffset];
  shared.list.set([4, 3, 2, 1]);
  const kept = addEntries(out, out + 256, 0, 0, list, 4, 0);
  betweenPages(scene);
  shared.list.set([8, 7, 2, 1]);
  return addEntries(out, out + 256, 0, kept, list, 4, 0);
}

test("the debug kernel traps when a job reads scratch that another has taken since", () => {
  expect(addTwoPages(() => {})).toBe(6);
  expect(() => addTwoPages((scene) => scene.node(8).getWorldMatrix())).toThrow(
    "scratch that another job took",
  );
});
