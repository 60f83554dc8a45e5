// npm run conformance -- FOLDER: replays the recordings in FOLDER through the built package.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { replayDrawOrders, replayMatrices, replayViewports } from "./replay.js";

const FILES = {
  "cocos2d-x-3.2.json": replayMatrices,
  "cocos2d-x-3.17.2.json": replayMatrices,
  "creator-2.1.3.json": replayMatrices,
  "real-scenes.json": replayMatrices,
  "viewports.json": replayViewports,
  "draw-order.json": replayDrawOrders,
};

const folder = process.argv[2];
if (folder === undefined) {
  console.error(`Usage: npm run conformance -- FOLDER\nIt holds ${Object.keys(FILES).join(", ")}.`);
  process.exit(2);
}

for (const [name, replay] of Object.entries(FILES)) {
  const path = resolve(process.env.INIT_CWD ?? ".", folder, name);
  if (!existsSync(path)) {
    console.log(`FAIL ${name}: not in ${folder}`);
    process.exitCode = 1;
    continue;
  }
  const recording = JSON.parse(readFileSync(path, "utf8"));
  const { count, worst, worstShare, mismatches } = replay(recording);
  const passed = count > 0 && mismatches.length === 0;
  console.log(
    `${passed ? "ok  " : "FAIL"} ${name.padEnd(22)} ${String(recording.cases.length).padStart(4)} cases ` +
      `${String(count).padStart(7)} numbers; worst error ${worst.toExponential(1)}, ` +
      `and at most ${(100 * worstShare).toFixed(1)}% of a tolerance`,
  );
  for (const mismatch of [...new Set(mismatches)].slice(0, 10)) console.log(`     ${mismatch}`);
  if (!passed) process.exitCode = 1;
}
