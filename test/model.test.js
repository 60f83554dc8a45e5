// Random sequences of calls, against the model in support/. The steps are in model/.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import * as propertySteps from "./model/property-steps.js";
import { poolsFor, Run } from "./model/run.js";
import * as sceneSteps from "./model/scene-steps.js";
import * as treeSteps from "./model/tree-steps.js";
import * as worldSteps from "./model/world-steps.js";
import { check } from "./support/arbitraries.js";
import { addressOf, countPasses, latestKernel } from "./support/passes.js";
import { seeded } from "./support/random.js";
import { KINDS, QUATERNION_KINDS } from "./support/reference.js";

/** `MODEL_SEEDS=4,5,6` searches further. */
const SEEDS = process.env.MODEL_SEEDS?.split(",").map(Number) ?? [1, 2, 3];
const RUNS = 8;

const STEPS = { ...treeSteps, ...propertySteps, ...sceneSteps, ...worldSteps };
const FREQUENT = [
  "create",
  "reparent",
  "set",
  "writeViews",
  "tick",
  "read",
  "query",
  "update",
  "update",
];
const step = fc.tuple(
  fc.constantFrom(...Object.keys(STEPS), ...FREQUENT),
  fc.noShrink(fc.noBias(fc.nat())),
);
const sequence = fc.noBias(fc.array(step, { maxLength: 120, size: "max" }));

const kinds = [...KINDS.map((kind) => ({ ...kind, rotationMode: "euler" })), ...QUATERNION_KINDS];

describe.each(kinds)("$convention in $space, $rotationMode", (kind) => {
  test.each(["sparse", "dense"])(
    "any sequence of calls matches the model on the %s path",
    (path) => {
      const passes = countPasses();
      const kernel = latestKernel();
      for (const base of SEEDS) {
        const seed = 100 * base + 2 * kinds.indexOf(kind) + (path === "dense");
        const pools = poolsFor(kind, seed);
        const property = fc.property(sequence, (steps) => {
          const run = new Run(kind, path, pools);
          for (const [name, choices] of [...steps, ["update", 0], ["query", 0]]) {
            run.random = seeded(choices);
            STEPS[name](run);
            run.reconcile();
            kernel.exports.checkInvariants();
          }
          for (const index of run.model.nodes.keys()) run.expectProps(index);
        });
        check(property, RUNS, seed);
      }
      // Setting a run up takes one pass of each kind, and a restore a dense one.
      expect(passes[path]).toBeGreaterThan(1.5 * passes[path === "sparse" ? "dense" : "sparse"]);
    },
  );
});

test.for([
  ["childCount", 0, 1, "more children than childCount"],
  ["parent", 2, 1, "a child that has another parent"],
  ["previousSibling", 2, 2, "siblings that disagree"],
])("only the debug kernel catches a wrong %s", ([column, index, value, message], { task }) => {
  const kernel = latestKernel();
  new Scene().createNodes(2);
  const { exports, imports } = kernel;
  exports.checkInvariants();
  new Int32Array(imports.env.memory.buffer, addressOf(imports.layout, column))[index] = value;
  if (task.file.projectName === "release") expect(exports.checkInvariants).not.toThrow();
  else expect(exports.checkInvariants).toThrow(`${message} at assembly/graph/invariants.ts:`);
});
