import * as M from "../../assembly/abi/motions.js";
import * as P from "../../assembly/abi/plays.js";
import { asksForLoan, outOf, type Skin } from "../animate/skin.js";
import {
  checkBoolean,
  checkLength,
  checkOptions,
  isFloat32,
  readFlatPoint,
  refuse,
  refuseIn2d,
  refuseNumber,
} from "../checks.js";
import { rigDrawing } from "../draw/rigs.js";
import { isDrawn } from "../draw/search.js";
import { setPoint } from "../draw/view.js";
import { SceneError } from "../errors.js";
import type { Blueprint } from "../graph/blueprint.js";
import { spawn } from "../graph/create.js";
import { placeInOrder } from "../graph/placement.js";
import { setMissingRig } from "../graph/rigs.js";
import { rigKernel } from "../kernel/extensions.js";
import type { NodeProps } from "../node/node.js";
import { storeOfScene } from "../scene/scene.js";
import type { Scene } from "../scene/scene.js";
import { checkLive } from "../store/handles.js";
import { type CheckedList, EntryValues, readList } from "../store/lists.js";
import { Result } from "../store/result.js";
import { MissingRig } from "../store/rigs.js";
import type { Store } from "../store/store.js";
import type { Floats, Indices, List, Point, ReuseOptions, RotationMode, Space } from "../types.js";
import { Definition } from "./definition.js";
import { drawingOf } from "./drawing.js";
import { outsideFinder } from "./outside.js";
import { CALL, invalid } from "./parts.js";
import { Player } from "./player.js";
import { type Plan, Program } from "./program.js";
import { RigRenderer } from "./renderer.js";
import type { PlayOptions, PlayState, RigOptions, RigPart, StopOptions } from "./types.js";

const STOP_OPTIONS = ["layer", "fade"];
const PLAY_OPTIONS = ["layer", "fade", "loop", "time", "speed", "weight"];
const NO_OPTIONS: PlayOptions = {};

/** A fraction that is handed to a larger function is boxed, which would be garbage in every call. */
const isFade = (fade: unknown): boolean => typeof fade === "number" && fade >= 0 && fade < 1e38;

/** All rigs share these. A getter that plays a clip in its turn finds none, and makes more. */
let spareEntries: EntryValues[] | undefined;

/**
 * A kind of animated character. Each is one node, whose parts are worked out only when they are drawn or
 * asked for.
 */
export class Rig {
  /** @internal */
  readonly _renderer: RigRenderer;
  readonly #name: string;
  readonly #store: Store;
  /** Entry 0 alone. */
  readonly #top: Blueprint;
  readonly #indices = new Result<Uint32Array>(Uint32Array);
  readonly #floats = new Result<Float32Array>(Float32Array);

  /** Bakes the clips, at a cost that follows their keys. It takes over the nodes that lack a rig of its name. */
  constructor(scene: Scene<Space, RotationMode>, options: RigOptions) {
    const store = (this.#store = storeOfScene(CALL, scene));
    const definition = new Definition(store, options);
    const name = (this.#name = definition.name);
    const id = store.rigs.numberFor(name);
    const before = store.rigs.all[id];
    if (before && !(before instanceof MissingRig))
      invalid(
        `the scene has a Rig named ${JSON.stringify(name)}; choose another name, or dispose() of that one`,
      );
    this.#top = {
      edits: definition.blueprint.edits.slice(0, 1),
      parents: Int32Array.of(-1),
      ...placeInOrder(1),
      members: [0],
    };
    const { stage } = drawingOf(store, CALL);
    const player = new Player(stage, new Program(stage, definition), id);
    const saved = before?.save();
    try {
      player.makeRoom(CALL, store.slots.count, saved);
    } catch (error) {
      player.free();
      throw error;
    }
    store.rigs.all[id] = player;
    player.load(saved);
    store.rigs.owners.set(this, player);
    store.rigs.findOutside ??= outsideFinder(stage);
    stage.attach(CALL);
    this._renderer = new RigRenderer(store, definition.prefab, (call) => this.#open(call));
  }

  get name(): string {
    return this.#name;
  }

  /** As `scene.spawn`, from the prefab's entry 0 and then `props`. The nodes are at rest. */
  spawn(count: number, props?: NodeProps, out?: Uint32Array): Indices {
    const store = this.#store;
    const player = this.#open("spawn");
    const nodes = spawn(store, "spawn", count, props, out, this.#top, player);
    player.adopt(nodes);
    return store.announceGrowth(nodes);
  }

  /** All of its live nodes, ascending. */
  nodes(out?: Uint32Array): Indices {
    const player = this.#open("nodes");
    return player.listAll(this.#indices.take("nodes", player.size, out));
  }

  /** Plays a clip or a blend. A node that is playing it on that layer carries on, with the options that are given. */
  play(list: List, clip: string, options: PlayOptions = NO_OPTIONS): void {
    const call = "play";
    const { motionNames, clips, blendSourceCount } = this.#open(call).program.definition;
    checkOptions(call, options, PLAY_OPTIONS);
    const { layer: layerName, fade = 0, loop, time, speed, weight } = options;
    const motion = motionNames.need(call, clip);
    const layer = this.#layerOf(call, layerName);
    if (!isFade(fade)) checkLength(call, "fade", fade);
    if (loop !== undefined) checkBoolean(call, "loop", loop);
    const entries = spareEntries ?? [new EntryValues(), new EntryValues(), new EntryValues()];
    spareEntries = undefined;
    entries[0].read(call, "time", time === undefined ? 0 : time);
    entries[1].read(call, "speed", speed === undefined ? 1 : speed);
    entries[2].read(call, "weight", weight === undefined ? 1 : weight);
    const checked = readList(this.#store, call, list);
    const player = this.#open(call);
    const { stage } = player;
    player.list(call, checked);
    stage.open(call, layer, stage.slots);
    const times = this.#bringOptions(checked, entries);
    spareEntries = entries;
    if (motion > clips.length) stage.bringInputs(call, player.program, blendSourceCount);
    const given =
      (time === undefined ? 0 : M.GIVES_TIME) |
      (speed === undefined ? 0 : M.GIVES_SPEED) |
      (weight === undefined ? 0 : M.GIVES_WEIGHT) |
      (loop === undefined ? 0 : M.GIVES_LOOP);
    player.display();
    player.stage.heap.doubles[player.fadePlace] = fade;
    const { playListed } = rigKernel(call, stage.heap.kernel);
    playListed(
      player.program.address,
      layer,
      stage.nodes.block.address,
      checked.length,
      motion,
      given,
      loop !== false,
      times,
    );
  }

  /** Fades a layer out, and the base layer to rest. */
  stop(list: List, options: StopOptions = NO_OPTIONS): void {
    checkOptions("stop", options, STOP_OPTIONS);
    const { layer: layerName, fade = 0 } = options;
    const layer = this.#layerOf("stop", layerName);
    if (!isFade(fade)) checkLength("stop", "fade", fade);
    const checked = readList(this.#store, "stop", list);
    const player = this.#open("stop");
    player.list("stop", checked);
    player.display();
    player.stage.heap.doubles[player.fadePlace] = fade;
    const { heap, nodes } = player.stage;
    const { stopListed } = rigKernel("stop", heap.kernel);
    stopListed(player.program.address, layer, nodes.block.address, checked.length, true);
  }

  /** Moves every node's clips and fades on by some seconds, in view or not, and applies root motion. */
  advance(seconds: number): void {
    const player = this.#open("advance");
    checkLength("advance", "seconds", seconds);
    player.advance(seconds);
  }

  /** The live nodes that passed that event in the last `advance`, ascending. */
  fired(event: string, out?: Uint32Array): Indices {
    const { log, program } = this.#open("fired");
    return log.find(this.#store, "fired", program.definition.eventNames.need("fired", event), out);
  }

  /** The live nodes whose `loop: false` play of that clip reached its end in the last `advance`, ascending. */
  ended(clip: string, out?: Uint32Array): Indices {
    const { log, program } = this.#open("ended");
    return log.find(this.#store, "ended", -program.definition.motionNames.need("ended", clip), out);
  }

  /** What a node plays on a layer, the base layer by default; or `null` if that has been stopped. */
  stateOf(index: number, layer?: string): PlayState | null {
    const number = this.#layerOf("stateOf", layer);
    const player = this.#listOne("stateOf", index);
    const { motionNames, clips } = player.program.definition;
    const rows = player.rowsOf("stateOf", index);
    let at = 0;
    while (at < rows.length && rows[at + P.ROW_LAYER] !== number) at += P.ROW_SIZE;
    if (at === rows.length || rows[at + P.ROW_FLAGS] & P.STOPPED) return null;
    const motion = rows[at + P.ROW_MOTION] - 1;
    return {
      clip: motionNames.all[motion],
      time: Math.max(Math.min(rows[at + P.ROW_TIME], clips[motion]?.duration ?? 1), 0),
      speed: rows[at + P.ROW_SPEED],
      loop: (rows[at + P.ROW_FLAGS] & P.LOOPS) !== 0,
      weight: rows[at + P.ROW_WEIGHT],
    };
  }

  /** One part's displayed world matrix for each entry, laid out as in `views.world`, with zeros for a skipped one. */
  matrices(list: List, part: RigPart, out?: Float32Array): Floats {
    const call = "matrices";
    const checked = readList(this.#store, call, list);
    const { program } = this.#open(call);
    const plan = program.matrixPlan(call, program.definition.parts.find(call, "part", part));
    return this.#pose(call, checked, plan, out);
  }

  /**
   * `world · inverseBind` for each joint of each entry, as 12 floats: the top three rows, row by row. With
   * `reuse` it is on loan until this Rig's next such call.
   */
  palettes(list: List, skin: Skin, out?: Float32Array | ReuseOptions): Floats {
    const call = "palettes";
    const reuse = asksForLoan(out);
    const checked = readList(this.#store, call, list);
    const player = this.#open(call);
    if (!this.#store.is3d) refuseIn2d(call, "a skin needs a 3D scene");
    const plan = player.program.palettePlan(call, skin);
    return reuse
      ? player.pose(call, checked, plan, player.loan)
      : this.#pose(call, checked, plan, outOf(out));
  }

  /** The offset of the node's topmost part at that point, or −1. */
  partAt(index: number, worldPoint: Point): number {
    const point = readFlatPoint("partAt", worldPoint, { x: 0, y: 0 });
    this.#listOne("partAt", index);
    if (!isDrawn(this.#store, index)) return -1;
    setPoint(this.#store, point);
    return rigDrawing(this.#store).topmostParts("partAt", [index], point).get(index) ?? -1;
  }

  /** Frees the name and what was baked. Its nodes then lack their rig. A second call does nothing. */
  dispose(): void {
    const store = this.#store;
    const player = store.rigs.owners.get(this) as Player | undefined;
    if (!player) return;
    setMissingRig(store, player.id, player.save());
    store.rigs.owners.delete(this);
    player.free();
  }

  get [Symbol.toStringTag](): string {
    return "Rig";
  }

  #open(call: string): Player {
    this.#store.checkOpen(call);
    const player = this.#store.rigs.owners.get(this);
    if (player) return player as Player;
    throw new SceneError(
      "DISPOSED",
      `${call}: the Rig ${JSON.stringify(this.#name)} has been disposed of; create a new one`,
    );
  }

  #layerOf(call: string, name: string | undefined): number {
    const { layerNames } = this.#open(call).program.definition;
    return name === undefined ? 0 : layerNames.need(call, name);
  }

  #listOne(call: string, index: number): Player {
    const player = this.#open(call);
    checkLive(this.#store, call, "index", index);
    player.list(call, [index]);
    return player;
  }

  /** Checks the times, speeds and weights of the stage's nodes. Returns where it has put them, in that order. */
  #bringOptions(list: CheckedList, entries: readonly EntryValues[]): number {
    const { store, heap, nodes, spare } = this.#open("play").stage;
    const count = list.length;
    const address = spare.reserve(heap, "play", 16 * count);
    const { words, floats, doubles } = heap;
    const times = entries[0].resolve(store, "play", "time", list);
    const speeds = entries[1].resolve(store, "play", "speed", list);
    const weights = entries[2].resolve(store, "play", "weight", list);
    for (let i = 0; i < count; i++) {
      if (words[nodes.block.address / 4 + i] < 0) continue;
      const time = (doubles[address / 8 + i] = times.at(i));
      const speed = (floats[address / 4 + 2 * count + i] = speeds.at(i));
      const weight = (floats[address / 4 + 3 * count + i] = weights.at(i));
      if (!isFloat32(time)) refuseNumber("play", "time", time);
      if (!isFloat32(speed)) refuseNumber("play", "speed", speed);
      if (!(weight >= 0 && weight <= 1)) refuse("play", "weight", "from 0 to 1", weight);
    }
    for (let i = 0; i < entries.length; i++) entries[i].release();
    return address;
  }

  #pose(call: string, list: CheckedList, plan: Plan, out: Float32Array | undefined): Floats {
    const player = this.#open(call);
    const result = this.#floats.take(call, plan.size * list.length, out);
    result.set(player.pose(call, list, plan, player.stage.spare));
    return result;
  }
}
