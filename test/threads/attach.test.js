// A team's jobs in another module, over another memory.

import { expect, onTestFinished, test } from "vitest";
import { Team } from "../../src/threads/team.ts";
import { COUNTER, MEMORY } from "./counter.js";
import { sleep, spyOnWorkers } from "./support.js";

const module = new WebAssembly.Module(COUNTER);
const newMemory = () => new WebAssembly.Memory(MEMORY);

async function startTeam(threads) {
  const team = new Team(threads);
  onTestFinished(() => team.end());
  await team.start({}, module, newMemory(), () => ({ mark: -1 }));
  return team;
}

/** Attaches a new memory. Returns a function that runs a job there, and gives the marks that it left. */
function attach(team, base) {
  const memory = newMemory();
  const words = new Int32Array(memory.buffer);
  team.attach(module, memory, (thread) => ({ mark: base + thread }));
  return (count, onChunk) => {
    words.fill(0);
    team.run(count, (chunk) => {
      words[2 * chunk]++;
      words[2 * chunk + 1] = base;
      onChunk?.(chunk);
    });
    const runs = words.filter((_, i) => i % 2 === 0);
    expect(runs.findIndex((n, chunk) => n !== +(chunk < count))).toBe(-1);
    return new Set(words.filter((_, i) => i % 2 && i < 2 * count));
  };
}

test("each chunk is done once, by a thread with the latest attachment", async () => {
  const team = await startTeam(3);
  // All of this is synchronous, and jobs come before the workers are ready.
  for (let base = 10; base <= 100; base += 10) {
    attach(team, -9);
    const run = attach(team, base);
    const marks = new Set();
    for (let job = 0; job < 8 || marks.size < 3; job++) {
      const count = [0, 1, 2, 5000][job % 4];
      for (const mark of run(count, (chunk) => job > 7 && chunk === 0 && sleep(2))) marks.add(mark);
    }
    expect(marks).toEqual(new Set([base, base + 1, base + 2]));
  }
});

test("a worker that has not yet instantiated the module misses the job", async () => {
  spyOnWorkers(() => {
    const { Instance } = WebAssembly;
    let count = 0;
    WebAssembly.Instance = function (module, imports) {
      if (count++ === 2) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      return new Instance(module, imports);
    };
  });
  const team = await startTeam(2);
  const first = attach(team, 10);
  while (!first(2, () => sleep(2)).has(11));
  expect(attach(team, 20)(10, () => sleep(2))).toEqual(new Set([20]));
});

test("after the caller's chunk has thrown, no worker writes, and the team goes on", async () => {
  const team = await startTeam(3);
  const memory = newMemory();
  const words = new Int32Array(memory.buffer);
  team.attach(module, memory, (mark) => ({ mark }));
  for (let i = 0; i < 10; i++) {
    expect(() => team.run(10_000, () => JSON.parse(""))).toThrow(SyntaxError);
    const written = words.join();
    sleep(5);
    expect(words.join() === written).toBe(true);
  }
  expect(attach(team, 10)(1)).toEqual(new Set([10]));
});

test("a team that has ended leaves every chunk to the caller", async () => {
  const team = await startTeam(2);
  team.end();
  expect(attach(team, 10)(50)).toEqual(new Set([10]));
});
