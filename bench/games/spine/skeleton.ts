// A walker as Spine would export it, like a usual game unit: 21 bones, 21 regions, and 350 high.

import * as spine from "@esotericsoftware/spine-core";
import { seeded } from "../../random.js";

/** Each limb is a chain of bones, which hangs from another bone. */
const LIMBS = {
  back: ["hip", 3],
  arm: ["back1", 4],
  other: ["back1", 4],
  leg: ["hip", 4],
  shin: ["hip", 4],
} as const;

export function loadWalker(): spine.SkeletonData {
  const random = seeded(7);
  const between = (low: number, high: number) => low + (high - low) * random();
  const limbs = Object.entries(LIMBS).flatMap(([limb, [base, count]]) =>
    Array.from({ length: count }, (_, i) => ({
      name: limb + i,
      parent: i > 0 ? limb + (i - 1) : base,
      x: 45,
      rotation: i > 0 ? between(-20, 20) : base === "hip" && limb !== "back" ? -90 : 90,
    })),
  );
  const bones = [{ name: "root" }, { name: "hip", parent: "root", y: 180 }, ...limbs];
  const names = bones.map(({ name }) => name);

  /** A loop of eight keys a second, of which half are eased. */
  const loop = (fields: string[], size: number) => {
    const values = Array.from({ length: 8 }, () => between(-size, size));
    return [...values, values[0]].map((value, k) => {
      const ease = [(k + 0.3) / 8, value, (k + 0.7) / 8, values[(k + 1) % 8]];
      const curve = k % 2 ? fields.flatMap(() => ease) : undefined;
      return { time: k / 8, curve, ...Object.fromEntries(fields.map((field) => [field, value])) };
    });
  };
  const moves = limbs.map(({ name }, i) => {
    const translate = i % 4 ? {} : { translate: loop(["x", "y"], 4) };
    return [name, { rotate: loop(["value"], 20), ...translate }];
  });
  const blink = [
    { time: 0.7, name: "shut" },
    { time: 0.8, name: "back2" },
  ];

  const images = (name: string) => ({
    [name]: { x: 22, rotation: between(-100, -80), width: 30, height: 60 },
    ...(name === "back2" && { shut: { x: 20, rotation: -90, width: 34, height: 50 } }),
  });
  const atlas = [...names, "shut"].map((name, i) => `${name}\nbounds: ${32 * i}, 0, 30, 60\n`);
  const regions = new spine.TextureAtlas(`walker.png\nsize: 1024, 64\n${atlas.join("")}`);
  return new spine.SkeletonJson(new spine.AtlasAttachmentLoader(regions)).readSkeletonData({
    skeleton: { spine: "4.2.43" },
    bones,
    slots: names.map((name) => ({ name, bone: name, attachment: name })),
    skins: [{ name: "default", attachments: Object.fromEntries(names.map((n) => [n, images(n)])) }],
    animations: {
      walk: { bones: Object.fromEntries(moves), slots: { back2: { attachment: blink } } },
    },
  });
}
