// Small skeletons, written as Spine 4.2 exports them, and the same for 4.3.

import * as spine42 from "@esotericsoftware/spine-core";
import * as spine43 from "spine-core-4.3";
import { fromSpine } from "worldmatrix/spine";
import { loadSkeleton } from "./compare.js";

export const RUNTIMES = { 4.2: spine42, 4.3: spine43 };

export const ATLAS = `body.png
size: 256, 128
filter: Linear, Linear
plain
bounds: 2, 2, 20, 40
turned
bounds: 30, 2, 20, 40
rotate: 90
trimmed
bounds: 80, 2, 12, 30
offsets: 5, 2, 20, 40
both
bounds: 100, 2, 12, 30
offsets: 1, 7, 20, 40
rotate: 90
upside-down
bounds: 140, 2, 12, 30
offsets: 3, 6, 20, 40
rotate: 180
sideways
bounds: 160, 2, 12, 30
offsets: 6, 1, 20, 40
rotate: 270

glow.png
size: 64, 64
filter: Nearest, Nearest
pma: true
fire1
bounds: 0, 0, 10, 10
offsets: 5, 0, 20, 20
fire2
bounds: 12, 0, 16, 14
offsets: 2, 1, 20, 20
rotate: 90
fire3
bounds: 30, 0, 20, 20
`;

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** 4.3 has one list of constraints, and a transform constraint names each property that it copies. */
function as43({ ik = [], transform = [], path = [], physics = [], slider = [], ...rest }) {
  const copied = { rotate: 0, x: 0, y: 0, scaleX: 0, scaleY: 0, shearY: 0 };
  const properties = mapValues(copied, (_, name) => ({ to: { [name]: {} } }));
  const lists = {
    ik,
    transform: transform.map((each) => ({ ...each, source: each.target, properties })),
    path: path.map((each) => ({ ...each, slot: each.target })),
    physics,
    slider,
  };
  const all = Object.entries(lists).flatMap(([type, list]) => list.map((c) => ({ type, ...c })));
  return { ...rest, constraints: all.sort((a, b) => a.order - b.order) };
}

export const region = (path, more) => ({ path, width: 20, height: 40, ...more });

/** A square of `size`, with a fifth vertex in its middle. */
export const mesh = (path, size = 40) => ({
  type: "mesh",
  path,
  uvs: [0, 1, 1, 1, 1, 0, 0, 0, 0.5, 0.5],
  vertices: [0, 0, size, 0, size, size, 0, size, size / 2, size / 2],
  triangles: [0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4],
  hull: 4,
});

/** A chain of three bones, about 100 high. Each has a slot of its own name, which shows "it". */
export function arm({ bones = {}, slots = {}, attachments = {}, skins = [], ...rest } = {}) {
  const all = {
    upper: { parent: "root", rotation: 80, length: 40 },
    lower: { parent: "upper", x: 40, rotation: 20, length: 40 },
    hand: { parent: "lower", x: 40, rotation: -15, length: 10 },
  };
  const named = (usual, given) =>
    Object.keys({ ...usual, ...given }).map((name) => ({ name, ...usual[name], ...given[name] }));
  const limb = (path) => ({ it: region(path, { x: 20, rotation: -90 }) });
  const worn = { upper: limb("plain"), lower: limb("turned"), hand: limb("both") };
  const shown = mapValues(all, (_, bone) => ({ bone, attachment: "it" }));
  return {
    bones: named({ root: {}, ...all }, bones),
    slots: named(shown, slots),
    skins: [{ name: "default", attachments: { ...worn, ...attachments } }, ...skins],
    ...rest,
  };
}

export function dataOf(version, json) {
  const file = { skeleton: { spine: `${version}.10`, height: 100 }, ...structuredClone(json) };
  return loadSkeleton(RUNTIMES[version], version === "4.3" ? as43(file) : file, ATLAS);
}

export function modelOf(version, json, options) {
  const [runtime, data] = [RUNTIMES[version], dataOf(version, json)];
  return { runtime, data, model: fromSpine(data, { runtime, ...options }) };
}

const INHERITS = [
  "normal",
  "onlyTranslation",
  "noRotationOrReflection",
  "noScale",
  "noScaleOrReflection",
];

/** Eight bones with every kind of key and curve, two constraints, and a height of about 250. */
export function randomSkeleton(random) {
  const between = (low, high) => low + (high - low) * random();
  const oneOf = (list) => list[Math.floor(random() * list.length)];
  const maybe = (chance, make) => (random() < chance ? make() : undefined);
  const scale = () => oneOf([1, 1, 1, 0, -1, between(0.5, 1.5), between(0.5, 1.5)]);
  const keys = (make, numbers = []) => {
    let time = oneOf([0, 0, 0.1]);
    const list = Array.from({ length: oneOf([1, 2, 3, 4]) }, () => {
      const key = { time, ...make() };
      time += oneOf([1, 3, 7, 10]) / 30;
      return key;
    });
    list.slice(1).forEach((next, i) => {
      const mix = (name, share) => list[i][name] + share * (next[name] - list[i][name]);
      const handle = (name) => [mix("time", random()), mix(name, between(-0.3, 1.3))];
      const bezier = numbers.flatMap((name) => [...handle(name), ...handle(name)]);
      list[i].curve = oneOf([undefined, "stepped", bezier.length > 0 ? bezier : undefined]);
    });
    return list;
  };
  const pair = (make) => keys(() => ({ x: make(), y: make() }), ["x", "y"]);
  const color = () => (0x1_0000_0000 + Math.floor(random() * 2 ** 32)).toString(16).slice(1);
  const names = ["a", "b", "c", "d", "e", "f", "g", "h"];
  const parents = ["root", "a", "b", "c", "a", "e", "root", oneOf(["d", "f", "g"])];
  const each = (make) => Object.fromEntries(names.map((name) => [name, make()]));
  const image = () =>
    region(oneOf(["plain", "turned", "trimmed", "both"]), {
      x: between(0, 30),
      rotation: between(-180, 180),
      scaleX: oneOf([1, -1, 2]),
      color: maybe(0.3, color),
    });
  const animation = () => ({
    bones: each(() => ({
      ...maybe(0.7, () => ({ rotate: keys(() => ({ value: between(-300, 300) }), ["value"]) })),
      ...maybe(0.4, () => ({ translate: pair(() => between(-30, 30)) })),
      ...maybe(0.3, () => ({ scale: pair(scale) })),
      ...maybe(0.2, () => ({ shear: pair(() => between(-30, 30)) })),
      ...maybe(0.1, () => ({ inherit: keys(() => ({ inherit: oneOf(INHERITS) })) })),
    })),
    slots: each(() => ({
      ...maybe(0.3, () => ({ attachment: keys(() => ({ name: oneOf(["p", "q", null]) })) })),
      ...maybe(0.3, () => ({ rgba: keys(() => ({ color: color() })) })),
    })),
    ik: { reach: keys(() => ({ mix: oneOf([0, 1, 0.5]), bendPositive: random() < 0.5 })) },
    drawOrder: keys(() => ({ offsets: [{ slot: "c", offset: oneOf([-2, -1, 1, 4]) }] })),
  });
  return {
    bones: [
      { name: "root" },
      ...names.map((name, i) => ({
        name,
        parent: parents[i],
        x: between(20, 60),
        rotation: between(-90, 90),
        length: 40,
        ...maybe(0.3, () => ({ scaleX: between(0.7, 1.3), shearY: between(-20, 20) })),
        ...maybe(0.25, () => ({ inherit: oneOf(INHERITS) })),
      })),
    ],
    slots: names.map((name) => ({ name, bone: name, attachment: oneOf(["p", "p", "q"]) })),
    ik: [{ name: "reach", order: 0, bones: ["b", "c"], target: "g", stretch: random() < 0.3 }],
    transform: [
      { name: "copy", order: 1, bones: ["f"], target: "g", mixRotate: random(), mixX: random() },
    ],
    skins: [
      {
        name: "default",
        attachments: each(() => ({ p: image(), q: random() < 0.2 ? mesh("sideways") : image() })),
      },
    ],
    animations: { one: animation(), two: animation() },
  };
}
