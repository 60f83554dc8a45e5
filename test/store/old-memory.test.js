// In a file of its own, so that no other test has had V8 optimize code, which may hold on to arrays.

import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/**
 * Collects until the target is gone, or ten seconds are up. Finalizers run in tasks of their own, so
 * no fixed number of rounds will do.
 */
async function isCollected(target) {
  for (const end = Date.now() + 10_000; Date.now() < end;) {
    // A task of its own for each, since `deref` keeps its target until the task ends.
    await setTimeout(5);
    gc();
    await setTimeout(5);
    if (target.deref() === undefined) return true;
  }
  return false;
}

test("an old memory is let go of with the program's last view of it, and no write with it", async () => {
  const scene = new Scene();
  scene.createNodes(2);
  // In a function of its own, since a suspended one keeps its temporaries alive.
  const unused = (() => new WeakRef(scene.views.x.buffer))();
  scene.createNodes(2000);
  let { y } = scene.views;
  scene.createNodes(5000);
  expect(await isCollected(unused)).toBe(true);

  y[1] = 5;
  const written = new WeakRef(y);
  // eslint-disable-next-line no-useless-assignment
  y = undefined;
  expect(await isCollected(written)).toBe(true);
  expectRefusal("STALE_VIEWS", () => scene.markDirty(1));
});

test("a Prefab does not keep the Columns of a scene that it was instantiated in", async () => {
  const prefab = new Prefab([{ columns: { health: 3 } }]);
  const values = (() => {
    const scene = new Scene({ capacity: 100 });
    const health = scene.column("health", Float32Array);
    expect(health.values[scene.instantiate(prefab, 1)[0]]).toBe(3);
    return new WeakRef(health.values);
  })();
  expect(await isCollected(values)).toBe(true);
  expect(prefab.nodeCount).toBe(1);
});
