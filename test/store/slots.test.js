// The choice of slots, against brute force.

import { expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";

const CAPACITY = 3000;

/** Takes the lowest runs in `used`, and returns their starts. They may pass the capacity. */
function takeRuns(used, length, count) {
  return range(0, count).map(() => {
    let start = 1;
    for (let slot = 1; slot < start + length; slot++) if (used[slot]) start = slot + 1;
    used.fill(1, start, start + length);
    return start;
  });
}

test.each([
  ["short runs", [1, 1, 2, 3, 5, 6]],
  ["runs about a word long", [1, 2, 30, 31, 32, 33, 63, 64, 65]],
  ["long runs", [1, 4, 40, 97, 128, 200, 450]],
])("new nodes always take the lowest run that fits, among %s", (_, lengths) => {
  const prefabs = lengths.map((length) => new Prefab(range(0, length).map(() => ({}))));
  let refusals = 0;
  for (const seed of [1, 2, 3, 4]) {
    const random = seeded(seed);
    const below = (count) => Math.floor(random() * count);
    const scene = new Scene({ capacity: CAPACITY });
    let used = new Uint8Array(10 * CAPACITY);
    let saved = [scene.snapshot(), used.slice()];

    function take() {
      const prefab = prefabs[below(prefabs.length)];
      const { nodeCount } = prefab;
      const some = 1 + below(Math.ceil(150 / nodeCount) + 1);
      const [length, count, action] = [
        [nodeCount, 1, () => [scene.createNodes(nodeCount)]],
        [nodeCount, some, () => [...scene.instantiate(prefab, some)]],
        [1, some, () => [...scene.spawn(some)]],
      ][below(3)];
      const after = used.slice();
      const starts = takeRuns(after, length, count);
      if (after.includes(1, CAPACITY + 1)) {
        expectRefusal("CAPACITY", action);
        refusals++;
        return;
      }
      expect(action()).toEqual(starts);
      used = after;
      // Each node can then be destroyed alone, which leaves holes of every size.
      for (const start of starts) scene.setNodes(start, length, { parent: null });
    }

    function free() {
      const start = 1 + below(CAPACITY);
      const end = Math.min(start + lengths[below(lengths.length)] + below(60), CAPACITY + 1);
      const share = [1, 1, 0.9, 0.5][below(4)];
      const doomed = range(start, end).filter(() => random() < share);
      scene.despawn(doomed);
      for (const slot of doomed) used[slot] = 0;
    }

    for (let step = 0; step < 1000; step++) {
      const choice = below(100);
      if (choice === 0) saved = [scene.snapshot(), used.slice()];
      else if (choice === 1) [, used] = [scene.restore(saved[0]), saved[1].slice()];
      else if (choice < (step % 400 < 200 ? 55 : 15)) take();
      else free();
    }
    expect(range(1, CAPACITY + 1).filter((slot) => scene.isAlive(slot) !== !!used[slot])).toEqual(
      [],
    );
  }
  expect(refusals).toBeGreaterThan(0);
});
