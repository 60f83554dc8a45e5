// Seeded rigs, and the instances of the same prefabs that say how they must look.

import { Clip, Prefab, Rig, Scene } from "worldmatrix";
import { randomTrack } from "../animate/reference.js";
import { range, seeded } from "../support/random.js";

const COLUMNS = { frame: Uint8Array, id: Float64Array, mass: Float32Array, team: Int16Array };
const ORDERS = ["arrival", "arrival", "index", "y-ascending", "y-descending"];

class Dice {
  constructor(seed, kind) {
    this.next = seeded(seed);
    this.is3d = kind.space === "3d";
    this.usesQuaternions = kind.rotationMode === "quaternion";
  }

  between = (low, high) => Math.fround(low + (high - low) * this.next());
  below = (count) => Math.floor(this.next() * count);
  pick = (items) => items[this.below(items.length)];
  maybe = (chance, make) => (this.next() < chance ? make() : {});
  scale = () => this.between(0.6, 1.5) * this.pick([1, 1, 1, -1]);

  pose(reach) {
    const { between, maybe, is3d } = this;
    return {
      x: between(-reach, reach),
      y: between(-reach, reach),
      ...maybe(0.7, () => ({ angle: between(-180, 180) })),
      ...maybe(0.5, () => ({ scaleX: this.scale(), scaleY: this.scale() })),
      ...maybe(+is3d, () => ({
        z: between(-10, 10),
        rotationX: between(-50, 50),
        rotationY: between(-50, 50),
      })),
      ...maybe(0.3 * is3d, () => ({ scaleZ: this.scale() })),
    };
  }

  looks() {
    const { between, maybe, below } = this;
    return {
      ...maybe(0.3, () => ({ anchorX: between(-0.5, 1.5), anchorY: between(0, 1) })),
      ...maybe(0.3, () => ({ tint: below(2 ** 24), alpha: between(0, 1) })),
      ...maybe(0.6, () => ({
        columns: {
          frame: below(200),
          ...maybe(0.3, () => ({ id: 2 ** 40 + below(9), team: -below(9) })),
        },
      })),
    };
  }

  entry(offset) {
    const { between, maybe, pick } = this;
    const shear = [1, 0.2, 0, 0, -0.1, 1, 0, 0, 0, 0, 1, 0, 3, 4, 0, 1];
    return {
      name: `part ${offset}`,
      parent: this.below(offset),
      childOrder: pick(ORDERS),
      ...this.pose(20),
      ...this.looks(),
      ...maybe(0.8, () => ({ width: between(2, 20), height: between(2, 20) })),
      ...maybe(0.15, () => ({ skewX: between(-30, 30), skewY: between(-30, 30) })),
      ...maybe(0.08, () => ({ ignoreAnchorPointForPosition: true })),
      ...maybe(0.08 * !this.usesQuaternions, () => ({
        rotationSkewY: between(-30, 30),
        rotationSkewX: between(-30, 30),
      })),
      ...maybe(0.08, () => ({ additionalTransform: shear })),
      ...maybe(0.15, () => ({ inheritRotation: false })),
      ...maybe(0.15, () => ({ inheritScale: false })),
      ...maybe(0.2, () => ({ zIndex: pick([-2, -1, 1]) })),
      ...maybe(0.1, () => ({ globalZIndex: pick([-1, 1]) })),
      ...maybe(0.05, () => ({ visible: false })),
      ...maybe(0.03, () => ({ scaleX: 0 })),
    };
  }

  track(node) {
    const { pick, below, between } = this;
    const turns = this.usesQuaternions
      ? ["quaternion"]
      : this.is3d
        ? ["angle", "rotationX", "rotationY"]
        : ["angle"];
    const others = [
      "x",
      "y",
      "scaleX",
      "skewX",
      "width",
      "anchorY",
      "alpha",
      "tint",
      "visible",
      "zIndex",
      "globalZIndex",
      "frame",
      "id",
    ];
    const property = pick([pick(turns), pick(others), pick(others), this.is3d ? "position" : "y"]);
    const steps = ["visible", "zIndex", "globalZIndex", "frame", "id"].includes(property);
    const how = steps
      ? "step"
      : pick(property === "tint" ? ["linear"] : ["linear", "linear", "cubic"]);
    const track = randomTrack(this.next, node, property, how, 1 + below(8));
    const around = (middle, size) => (value, i) =>
      (how === "cubic" && i % 3 !== 1 ? 0 : middle) + size * value;
    const values = Array.from(
      track.values,
      {
        quaternion: (value) => value,
        scaleX: around(1, 0.4),
        width: around(10, 5),
        alpha: around(0.5, 0.4),
        anchorY: around(0.5, 1),
        angle: around(0, 300),
        skewX: around(0, 8),
        tint: () => below(2 ** 24),
        visible: () => +(below(4) > 0),
        zIndex: () => between(-3, 3),
        frame: () => below(200),
        id: () => 2 ** 45 + below(9),
      }[property] ?? ((value) => 25 * value),
    );
    return {
      ...track,
      values,
      ...(property in COLUMNS && { property: undefined, column: property }),
    };
  }

  control(part) {
    const { between, pick, maybe } = this;
    const choice = () => ({
      ...this.looks(),
      ...maybe(0.5, () => ({ width: between(1, 40), x: between(-40, 40) })),
      ...maybe(0.2, () => ({ visible: false })),
    });
    return pick([
      { part, property: pick(["scaleX", "y", "height", "alpha"]), from: "mass", range: [0.25, 2] },
      { part, from: "team", choices: range(0, 3).map(choice) },
      {
        part,
        lookAt: true,
        axis: pick(this.is3d ? ["+z", "-z", "+x", "-x"] : ["+x", "-x", "+y", "-y"]),
      },
    ]);
  }
}

/** A scene with the Columns, and a target to look at. */
function sceneOf(kind, parentProps) {
  const scene = new Scene({ ...kind, capacity: 600 });
  const columns = Object.fromEntries(
    Object.entries(COLUMNS).map(([name, type]) => [name, scene.column(name, type)]),
  );
  const target = scene.createNode({ x: 130, y: -70, ...(kind.space === "3d" && { z: 45 }) });
  return { scene, columns, target, parent: scene.createNode(parentProps) };
}

export class RandomRig {
  /** `more(dice, parts)` gives further options of the Rig. */
  constructor(seed, kind, more = () => ({})) {
    const dice = (this.dice = new Dice(seed, kind));
    const size = 2 + dice.below(12);
    const own = dice.maybe(0.4, () => ({ width: 9, height: 7, ...dice.looks() }));
    const parts = () => 1 + dice.below(size - 1);
    this.kind = kind;
    this.entries = [
      { childOrder: dice.pick(ORDERS), ...own },
      ...range(1, size).map((offset) => dice.entry(offset)),
    ];
    this.prefab = new Prefab(this.entries);
    this.tracks = range(0, 3).map(() =>
      range(0, dice.below(3 * size)).map(() => dice.track(parts())),
    );
    this.clips = this.tracks.map((tracks, i) => new Clip(tracks, { name: `clip ${i}` }));
    this.controls = range(0, dice.below(4)).map(() => dice.control(parts()));
    this.parentProps = { ...dice.pose(50), tint: 0xe0ffc0, alpha: 0.9 };
    this.props = range(0, 7).map((i) => ({
      ...dice.pose(150),
      ...(seed % 2 === 1 && { childOrder: ORDERS[i % ORDERS.length] }),
      ...dice.maybe(0.3, () => ({
        width: dice.between(5, 90),
        height: 12,
        anchorX: 0.8,
        tint: dice.below(2 ** 24),
      })),
      columns: { frame: 250, id: 7, mass: dice.between(0, 3), team: dice.below(5) - 1 },
    }));

    Object.assign(this, sceneOf(kind, this.parentProps));
    const controls = this.controls.map(({ from, lookAt, ...rest }) => ({
      ...rest,
      ...(lookAt ? { lookAt: this.target } : { from: this.columns[from] }),
    }));
    this.rig = new Rig(this.scene, {
      name: "random",
      prefab: this.prefab,
      clips: this.clips,
      controls,
      ...more(dice, parts),
    });
    this.nodes = this.props.map((props) => this.rig.spawn(1, { ...props, parent: this.parent })[0]);
  }

  /** A Clip of the rest value of all that the clips animate, for an instance that is at rest. */
  restOf({ scene, columns }, top) {
    const tracks = this.tracks.flat().map(({ node, property, column }) => {
      const member = scene.node(top + node);
      const vector = {
        position: () => member.getPosition(),
        quaternion: () => member.getQuaternion(),
      }[property];
      const values = vector
        ? Object.values(vector())
        : [column ? columns[column].values[top + node] : member[property]];
      return { node, property, column, times: [0], values };
    });
    return new Clip(tracks);
  }

  /** A scene of instances. `pose(scene, tops, i, rest)` applies the clips to one. */
  instances(pose) {
    const twin = sceneOf(this.kind, this.parentProps);
    const { scene, columns, target, parent } = twin;
    const tops = this.props.map((props, i) => {
      const [top] = scene.instantiate(this.prefab, 1, { ...props, parent });
      this.entries.forEach((entry, offset) => {
        for (const [name, { values }] of Object.entries(columns))
          if (entry.columns?.[name] === undefined) values[top + offset] = values[top];
      });
      pose(scene, [top], i, this.restOf(twin, top));
      for (const { part, property, from, range, choices, lookAt, axis } of this.controls) {
        const value = columns[from]?.values[top];
        if (lookAt) scene.lookAtEach([top + part], target, { axis });
        else if (choices) scene.node(top + part).set(choices[value] ?? {});
        else scene.node(top + part)[property] = Math.min(Math.max(value, range[0]), range[1]);
      }
      return top;
    });
    return { ...twin, tops };
  }
}

/** A pack as one row for each quad. */
export function rowsOf({ count, indices, matrices, colors, columns, parts }) {
  const size = matrices.length / count;
  return range(0, count).map((i) => ({
    node: indices[i],
    part: parts[i],
    matrix: [...matrices.subarray(size * i, size * (i + 1))],
    color: [...colors.subarray(4 * i, 4 * i + 4)],
    values: columns.map((values) => values[i]),
  }));
}

export function packRows({ scene, columns }, options) {
  return rowsOf(
    scene.pack({ ...options, colors: true, parts: true, columns: Object.values(columns) }),
  );
}

/** What the rigged `nodes` must give, from their instances one by one. */
export function expectedRows(twin, nodes, options) {
  return twin.tops.flatMap((top, i) =>
    packRows(twin, { ...options, under: twin.scene.node(top) }).map((row) => ({
      ...row,
      node: nodes[i],
      part: row.node - top,
    })),
  );
}
