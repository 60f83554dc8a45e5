// How far each input of a rig can go, over all its clips, layers and controls; and so how far its parts can.

import * as K from "../../assembly/abi/constants.js";
import type { Lanes } from "../animate/bake.js";
import { type Channel, keyOf } from "../animate/channels.js";
import { rangeOf } from "../animate/splines.js";
import { MAX_FLOAT32 } from "../checks.js";
import type { Store } from "../store/store.js";
import type { Definition } from "./definition.js";
import type { Part } from "./parts.js";
import { laneKey, type Workspace } from "./workspace.js";

type Range = readonly number[];

/** Covers rounding, and blends that leave a quaternion a little long. */
const MARGIN = 1.001;

const join = (a: Range, b: Range): Range => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
const lengthOf = (...parts: number[]): number =>
  Math.sqrt(parts.reduce((sum, x) => sum + x * x, 0));

export class Ranges {
  readonly #known = new Map<string, Range>();

  /** `clips` has the lanes of each. */
  constructor(
    { layers, controls, traveller }: Definition,
    { bundles }: Workspace,
    clips: readonly Lanes[][],
  ) {
    bundles.forEach(({ lanes }, bundle) =>
      lanes.forEach((lane, i) => {
        const over = layers.slice(1).filter(({ mask }) => mask.has(lane.part));
        const base = traveller && bundle === 0 ? bundles.length : bundle;
        let range = this.of(lane.part, lane.input);
        let change: Range = [0, 0];
        for (const clip of clips) {
          if (clip[base][i] && !Array.isArray(clip[base][i]))
            range = join(range, rangeOf(clip[base][i] as Channel));
          if (over.length === 0 || Array.isArray(clip[bundle][i])) continue;
          const channel = clip[bundle][i] as Channel;
          const own = rangeOf(channel);
          if (over.some(({ isAdditive }) => !isAdditive)) range = join(range, own);
          change = join(
            change,
            own.map((value) => value - channel.cubics[0][0]),
          );
        }
        const additions = over.filter(({ isAdditive }) => isAdditive).length;
        this.#known.set(
          laneKey(lane),
          range.map((value, end) => value + additions * change[end]),
        );
      }),
    );
    for (const { part, writes } of controls)
      for (const [input, range] of writes)
        this.#known.set(laneKey({ part, input }), join(this.of(part, input), range));
  }

  /** The least and the greatest value. */
  of(part: Part, input: string): Range {
    const rest = part.rest.get(input) ?? +(input === "scaleZ");
    return this.#known.get(keyOf({ node: part.offset, input })) ?? [rest, rest];
  }

  is(part: Part, input: string, value: number): boolean {
    return this.of(part, input).every((end) => end === value);
  }

  /** The greatest size of the value. */
  sizeOf(part: Part, input: string): number {
    return Math.max(...this.of(part, input).map(Math.abs));
  }
}

function shearOf({ kernel }: Store, [least, most]: Range): number {
  if (Math.floor((least - 90) / 180) !== Math.floor((most - 90) / 180)) return Infinity;
  return Math.max(Math.abs(kernel.tangent(least)), Math.abs(kernel.tangent(most)));
}

/**
 * A distance from the origin of the node's children that holds every part's quad and origin, in units of the
 * node's scale. If a part inherits no scale, it `keepsSize`: it holds if that scale is taken as at least 1.
 */
export class Bound {
  reach = 0;
  keepsSize = false;
  /** For each part, the most that its world matrix stretches, and the farthest that its origin goes. */
  readonly parts = new Map<Part, { stretch: number; distance: number }>();

  /** Widens it to hold a sphere about a part's origin, with a radius in that part's units. */
  cover(part: Part, radius: number): void {
    const { stretch, distance } = this.parts.get(part) as { stretch: number; distance: number };
    const reach = MARGIN * (distance + stretch * radius);
    // An unbounded skew times a size of 0 is not a number.
    this.reach = Math.max(this.reach, reach < MAX_FLOAT32 ? reach : MAX_FLOAT32);
  }
}

export function boundOf(store: Store, { parts }: Definition, ranges: Ranges): Bound {
  const { pivotsAtAnchor, formula } = store.settings.traits;
  const anchorOf = (part: Part): number =>
    lengthOf(
      ranges.sizeOf(part, "anchorX") * ranges.sizeOf(part, "width"),
      ranges.sizeOf(part, "anchorY") * ranges.sizeOf(part, "height"),
    );
  const bound = new Bound();
  const bounds = bound.parts.set(parts.all[0], { stretch: 1, distance: 0 });
  for (const part of parts.all.slice(1)) {
    const { flags, additional } = part;
    const parent = part.parent as Part;
    let { stretch, distance } = bounds.get(parent) as { stretch: number; distance: number };
    const inherited = stretch;
    if (flags & K.OWN_SCALE) stretch = flags & K.OWN_ROTATION ? 1 : Math.sqrt(store.is3d ? 3 : 2);
    if (flags & K.OWN_SCALE) bound.keepsSize = true;
    if (flags & (K.OWN_SCALE | K.OWN_ROTATION) && pivotsAtAnchor) {
      // The node's own anchor is the game's to change: see `partsRadius` in the kernel.
      if (parent === parts.all[0]) bound.keepsSize = true;
      else distance += (inherited + stretch) * anchorOf(parent);
    }

    const size = (input: string) => ranges.sizeOf(part, input);
    const scale = Math.max(size("scaleX"), size("scaleY"), store.is3d ? size("scaleZ") : 0);
    const shear = Math.max(
      shearOf(store, ranges.of(part, "skewX")),
      shearOf(store, ranges.of(part, "skewY")),
    );
    const own = scale * (1 + shear) * (flags & K.HAS_SPLIT ? Math.SQRT2 : 1);
    let offset =
      lengthOf(size("x"), size("y"), size("z")) + (flags & K.IGNORES_ANCHOR ? anchorOf(part) : 0);
    // cocos2d-x 3.2 also tilts about the scaled anchor.
    if (pivotsAtAnchor)
      offset += own * anchorOf(part) * (store.is3d && formula === K.COCOS_3_2 ? 1 + 2 * scale : 1);
    const axes = additional?.slice(0, store.is3d ? 12 : 4);
    if (additional) offset += own * lengthOf(...additional.slice(axes?.length, 15));
    distance += stretch * offset;
    stretch *= own * (axes ? lengthOf(...axes) : 1);
    bounds.set(part, { stretch, distance });

    const across = (anchor: string) =>
      pivotsAtAnchor ? 1 : Math.max(...ranges.of(part, anchor).map((a) => Math.max(a, 1 - a)));
    bound.cover(
      part,
      lengthOf(size("width") * across("anchorX"), size("height") * across("anchorY")),
    );
  }
  return bound;
}
