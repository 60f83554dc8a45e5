// The frames that a SceneSprites was given: their numbers, their names, and the props that show them.

import { Spritesheet, Texture } from "pixi.js";
import {
  checkInteger,
  checkNumber,
  checkObject,
  checkOptions,
  isList,
  isObject,
  refuse,
} from "../checks.js";
import { Clip, type Column, type Scene, type Track } from "../index.js";
import type { List, RotationMode, Space } from "../types.js";

/** A place in `textures`, a name there, or one of them. */
export type SpriteFrame = number | string | Texture;

/** What makes a node show a frame as a PixiJS `Sprite` would. */
export interface FrameProps<T = number> {
  width: T;
  height: T;
  anchorX: T;
  anchorY: T;
  columns: Record<string, T>;
}

export interface FlipbookOptions {
  /** Frames a second. */
  fps: number;
  /** The offset in the prefab that shows the frames: 0 by default. */
  node?: number;
  /** The Clip's name. */
  name?: string;
}

const SHAPE = ["width", "height", "anchorX", "anchorY"] as const;

function entriesOf(call: string, given: unknown): [string | number, unknown][] {
  if (given instanceof Spritesheet)
    return [given, ...given.linkedSheets].flatMap(({ textures }) => Object.entries(textures ?? {}));
  if (Array.isArray(given)) return [...given.entries()];
  if (isObject(given) && !(given instanceof Texture)) return Object.entries(given);
  refuse(call, "textures", "an array or a record of Textures, or a Spritesheet", given);
}

export class Frames {
  readonly textures: Texture[] = [];
  readonly #numbers = new Map<unknown, number>();
  readonly #column: Column | undefined;
  /** Of the Column's type, to find the numbers that it cannot hold. */
  readonly #probe: Column["values"] | undefined;
  #room = new Float32Array(0);

  constructor(call: string, given: unknown, column: Column | undefined) {
    for (const [key, texture] of entriesOf(call, given)) {
      if (!(texture instanceof Texture) || texture.destroyed)
        refuse(call, `textures[${JSON.stringify(key)}]`, "a Texture that is alive", texture);
      const number = this.textures.push(texture) - 1;
      this.#numbers.set(number, number).set(key, number).set(texture, number);
    }
    if (this.textures.length === 0) refuse(call, "textures", "one or more Textures", given);
    this.#column = column;
    this.#probe = column?.values.slice(0, 1);
  }

  propsOf(call: string, frame: unknown): FrameProps {
    const number = this.#numberOf(call, frame);
    const { orig, defaultAnchor } = this.textures[number];
    return {
      width: orig.width,
      height: orig.height,
      anchorX: defaultAnchor?.x ?? 0,
      anchorY: defaultAnchor?.y ?? 0,
      columns: this.#column ? { [this.#column.name]: number } : {},
    };
  }

  show(scene: Scene<Space, RotationMode>, list: List, frame: unknown): void {
    const call = "show";
    if (!isList(list)) refuse(call, "the list", "an array or typed array of indices", list);
    if (typeof frame !== "object" || frame instanceof Texture)
      return scene.setEach(list, this.propsOf(call, frame));
    if (!isList(frame)) scene._open(call).userColumns.behind(call, "frame", frame);
    else if (frame.length !== list.length)
      refuse(call, "frame", `exactly as long as the list, ${list.length}`, frame);
    const frameAt = (i: number) => (isList(frame) ? frame[i] : (frame as Column).values[list[i]]);
    // A skipped entry may have any frame.
    const props = this.#arrays(call, list.length, (i) => (scene.isAlive(list[i]) ? frameAt(i) : 0));
    scene.setEach(list, props);
  }

  flipbook(frames: unknown, options: FlipbookOptions): Clip {
    const call = "flipbook";
    if (!Array.isArray(frames) || frames.length < 1)
      refuse(call, "frames", "an array of one or more frames", frames);
    checkObject(call, "options", options);
    checkOptions(call, options, ["fps", "node", "name"]);
    const { fps, node = 0, name } = options;
    checkNumber(call, "fps", fps);
    if (fps <= 0) refuse(call, "fps", "above 0", fps);
    checkInteger(call, "node", node, 0, Infinity);
    const props = this.#arrays(call, frames.length, (i) => frames[i]);
    const times = Array.from(props.width, (_, i) => i / fps);
    const keys = { node, times, interpolation: "step", isPicture: true } as const;
    const tracks: Track[] = [
      ...SHAPE.map((property) => ({ ...keys, property, values: props[property] })),
      ...Object.entries(props.columns).map(([column, values]) => ({ ...keys, column, values })),
    ];
    return new Clip(tracks, { name, duration: frames.length / fps });
  }

  /** The result lasts until the next call. */
  #arrays(
    call: string,
    count: number,
    frameAt: (position: number) => unknown,
  ): FrameProps<Float32Array> {
    if (this.#room.length < 5 * count) this.#room = new Float32Array(6 * count);
    const [width, height, anchorX, anchorY, numbers] = [0, 1, 2, 3, 4].map((row) =>
      this.#room.subarray(row * count, (row + 1) * count),
    );
    for (let i = 0; i < count; i++) {
      const { orig, defaultAnchor } =
        this.textures[(numbers[i] = this.#numberOf(call, frameAt(i)))];
      width[i] = orig.width;
      height[i] = orig.height;
      anchorX[i] = defaultAnchor?.x ?? 0;
      anchorY[i] = defaultAnchor?.y ?? 0;
    }
    const columns = this.#column ? { [this.#column.name]: numbers } : {};
    return { width, height, anchorX, anchorY, columns };
  }

  #numberOf(call: string, frame: unknown): number {
    const number = this.#numbers.get(frame);
    if (number === undefined) {
      const expected = `one of the textures, its name, or a number from 0 to ${this.textures.length - 1}`;
      refuse(call, "a frame", expected, frame);
    }
    const probe = this.#probe;
    if (probe) probe[0] = number;
    if (number !== (probe ? probe[0] : 0))
      refuse(call, "a frame's number", "one that the frame Column holds, or 0 without it", number);
    return number;
  }
}
