import { expect, onTestFinished, test, vi } from "vitest";
import { Scene } from "worldmatrix";
import { Team } from "../../src/threads/team.ts";
import { createTroop, SKIN, TROOPS } from "../engines/troop.js";
import { create, expectSameBits, expectSameFrame, sleep } from "./support.js";

const SOLID = TROOPS.at(-1);

/** Counts the jobs in the rigs' memory, and the chunks of them that the caller left to workers. */
function watchPalettes() {
  const watch = { jobs: 0, byWorkers: 0 };
  const { run } = Team.prototype;
  const spy = vi.spyOn(Team.prototype, "run").mockImplementation(function (count, runChunk) {
    watch.jobs++;
    watch.byWorkers += count;
    run.call(this, count, (chunk) => {
      watch.byWorkers--;
      runChunk(chunk);
      if (chunk === 0) sleep(20);
    });
  });
  onTestFinished(() => spy.mockRestore());
  return watch;
}

test.each([2, 5])(
  "%i threads share palettes, also once their memory has grown",
  async (threads) => {
    const watch = watchPalettes();
    const [plain, threaded] = [new Scene(SOLID), await create({ ...SOLID, threads })].map(
      createTroop,
    );
    for (const number of [1, 2]) expectSameFrame(number, plain.play, threaded.play);
    expect(watch.jobs).toBeGreaterThan(0);

    const nodes = [...plain.rig.nodes(), -1];
    const sizes = [nodes, Array(8).fill(nodes).flat()].map((list) => {
      const expected = plain.rig.palettes(list, SKIN);
      let lent;
      watch.byWorkers = 0;
      // A worker misses the jobs that come before it is ready.
      for (let tries = 0; tries < 200 && watch.byWorkers === 0; tries++) {
        lent?.fill(NaN);
        lent = threaded.rig.palettes(list, SKIN, { reuse: true });
        expectSameBits(lent, expected);
      }
      expect(watch.byWorkers).toBeGreaterThan(0);
      return lent.buffer.byteLength;
    });
    expect(sizes[1]).toBeGreaterThan(sizes[0]);
  },
);

test("the palettes of a few nodes wake no worker", async () => {
  const watch = watchPalettes();
  const { rig } = createTroop(await create({ ...SOLID, threads: 2 }));
  expect(rig.palettes(rig.spawn(20), SKIN)).toHaveLength(20 * 15 * 12);
  expect(watch.jobs).toBe(0);
});
