// What a renderer needs of a Rig beyond its public calls.

import type { Skin } from "../animate/skin.js";
import { setRig } from "../graph/rigs.js";
import { readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";
import type { Part } from "./parts.js";
import type { Player } from "./player.js";
import { paints } from "./quads.js";
import { Room } from "./stage.js";
import type { RigPart } from "./types.js";

const CALL = "InstancedModel.draw";

export class RigRenderer {
  readonly scene: unknown;
  readonly prefab: object;
  readonly #store: Store;
  readonly #open: (call: string) => Player;
  readonly #loans = new WeakMap<object, Room>();

  constructor(store: Store, prefab: object, open: (call: string) => Player) {
    this.scene = store.settings.owner;
    this.prefab = prefab;
    this.#store = store;
    this.#open = open;
  }

  /** Moves the rig's own nodes to the start of a list of live ones. Returns how many there are. */
  keepOwn(list: Uint32Array): number {
    const { id } = this.#open(CALL);
    const { rig } = this.#store.columns;
    let kept = 0;
    for (let i = 0; i < list.length; i++) if (rig[list[i]] === id) list[kept++] = list[i];
    return kept;
  }

  /** `length` floats that start with the `palettes`, on loan until the next call with this `owner`, or `release`. */
  palettes(list: List, skin: Skin, owner: object, length: number): Float32Array {
    const checked = readList(this.#store, CALL, list);
    const player = this.#open(CALL);
    let room = this.#loans.get(owner);
    if (!room) {
      this.#loans.set(owner, (room = new Room()));
      player.stage.heap.freeWith(owner, room.block);
    }
    const { heap } = player.stage;
    const plan = player.program.palettePlan(CALL, skin);
    // A list that is refused must not cost the owner its last palettes.
    if (room.block.size < 4 * length + 16) player.list(CALL, checked);
    room.reserve(heap, CALL, 4 * length);
    const { buffer, byteOffset } = player.pose(CALL, checked, plan, room);
    return new Float32Array(buffer, byteOffset, length);
  }

  release(owner: object): void {
    const room = this.#loans.get(owner);
    if (room) (this.#store.heap as Player["stage"]["heap"] | undefined)?.free(room.block);
  }

  /** Whether a track, a control or root motion can change a part's local matrix. */
  moves(offset: number): boolean {
    return this.#open(CALL).program.moves(this.#part(offset));
  }

  /** Whether a part's own `visible`, `tint` or `alpha` is ever other than the default. */
  restyles(offset: number): boolean {
    const { ranges } = this.#open(CALL).program;
    const part = this.#part(offset);
    return !ranges.is(part, "visible", 1) || paints(ranges, part);
  }

  /** Whether a part's own `visible` is always false. */
  hides(offset: number): boolean {
    return this.#open(CALL).program.ranges.is(this.#part(offset), "visible", 0);
  }

  /** Whether neither a part nor any above it `restyles`. */
  inheritsLooks(offset: number): boolean {
    for (let part = this.#part(offset); part.parent; part = part.parent)
      if (this.restyles(part.offset)) return false;
    return true;
  }

  /**
   * Four floats an entry: r, g, b and a from 0 to 1, multiplied over a part and the parts above it, with an
   * `a` of −1 if one of those is hidden. They last until the next call on any of the scene's rigs.
   */
  looks(list: List, offset: number): Float32Array {
    const checked = readList(this.#store, CALL, list);
    const player = this.#open(CALL);
    return player.pose(
      CALL,
      checked,
      player.program.looksPlan(CALL, this.#part(offset)),
      player.stage.spare,
    );
  }

  /** Widens the rig's bound to hold a sphere about a part's origin, in that part's units. Returns its offset. */
  cover(call: string, key: RigPart, radius: number): number {
    const player = this.#open(call);
    const { bound, definition } = player.program;
    const part = definition.parts.find(call, "the socket's part", key);
    const { reach } = bound;
    bound.cover(part, radius);
    if (bound.reach === reach) return part.offset;
    setRig(
      this.#store,
      player.listAll(new Int32Array(player.size)),
      player.id,
      bound.reach,
      bound.keepsSize,
    );
    return part.offset;
  }

  #part(offset: number): Part {
    return this.#open(CALL).program.definition.parts.find(CALL, "the part", offset);
  }
}
