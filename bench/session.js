// Runs the entries of a row side by side: a process for each contender and workload, whose results
// are checked against ours, and which then take turns, so that the machine's noise hits them alike.

import { fork } from "node:child_process";

class Child {
  #process;
  #waiting;

  constructor(name, options) {
    const script = new URL("child.js", import.meta.url);
    const settings = { execArgv: ["--expose-gc"], serialization: "advanced" };
    this.#process = fork(script, [JSON.stringify({ name, options })], settings);
    this.#process.on("message", ({ reply }) => this.#waiting.resolve(reply));
    this.#process.on("exit", (code) =>
      this.#waiting.reject(new Error(`${name} ended with ${code}`)),
    );
    this.ready = this.#reply();
  }

  async ask(...request) {
    await this.ready;
    this.#process.send(request);
    return this.#reply();
  }

  end() {
    this.#process.kill();
  }

  #reply() {
    return new Promise((resolve, reject) => (this.#waiting = { resolve, reject }));
  }
}

export function checkEvidence(label, theirs, ours) {
  if (theirs.length !== ours.length)
    throw new Error(`${label} gives ${theirs.length} results, not ${ours.length}`);
  ours.forEach(({ values, share }, i) => {
    // A matrix's axes are judged apart from its translation, which is far larger.
    const split = { 6: 4, 16: 12 }[values.length] ?? 0;
    const size = (k) =>
      Math.max(...(k < split ? values.slice(0, split) : [100, ...values]).map(Math.abs));
    const isClose = (value, k) => Math.abs(theirs[i].values[k] - value) <= share * size(k);
    if (!values.every(isClose))
      throw new Error(`${label} gives [${theirs[i].values}], not [${values}]`);
  });
}

export function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)];
}

/** `turns` holds the samples of each turn. */
function summarize(turns, count) {
  const samples = turns.flat();
  const medianMs = quantile(samples, 0.5);
  return {
    medianMs,
    p99Ms: quantile(samples, 0.99),
    nsPerNode: (medianMs * 1e6) / count,
    samples: samples.length,
    turnMediansMs: turns.map((turn) => quantile(turn, 0.5)),
  };
}

export class Session {
  #children = new Map();

  /** Entries are `{ contender, options, action | gauge, argument }`; results have their labels. */
  async measure({ entries, turns = 15, turnMs = 20 }) {
    const all = Object.entries(entries).map(([label, entry]) => ({ ...entry, label, samples: [] }));
    const timed = all.filter((entry) => entry.action);
    for (const entry of timed) entry.child = this.#child(entry);
    await this.#prepare(timed);

    for (const { child, label } of timed) await child.ask("warmUp", label, (turns * turnMs) / 4);
    for (let turn = 0; turn < turns; turn++) {
      for (const entry of timed) {
        entry.samples.push(await entry.child.ask("time", entry.label, turnMs));
      }
    }

    const results = {};
    for (const { label, samples, gauge, argument, contender, options } of all) {
      if (!gauge) {
        results[label] = summarize(samples, options.count);
        continue;
      }
      const child = new Child(contender, options);
      results[label] = {
        value: await child.ask("gauge", gauge, argument).finally(() => child.end()),
      };
    }
    return results;
  }

  end() {
    for (const child of this.#children.values()) child.end();
    this.#children.clear();
  }

  #child({ contender, options }) {
    const key = JSON.stringify([contender, options]);
    if (!this.#children.has(key)) this.#children.set(key, new Child(contender, options));
    return this.#children.get(key);
  }

  async #prepare(entries) {
    await Promise.all(
      [...this.#children.values()].map(async (child) => {
        for (const entry of entries.filter((each) => each.child === child)) {
          entry.evidence = await child.ask("prepare", entry.label, entry.action, entry.argument);
        }
      }),
    );
    const job = ({ options, action, argument }) => JSON.stringify([options, action, argument]);
    for (const entry of entries.filter(({ contender }) => contender !== "views")) {
      const ours = entries.find(
        (other) => other.contender === "views" && job(other) === job(entry),
      );
      checkEvidence(entry.label, entry.evidence, ours.evidence);
    }
  }
}
