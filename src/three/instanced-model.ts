// What the InstancedModels of both renderers share, which is everything but the shader.

import { type Camera, Matrix4, Object3D, type Scene as Stage, type Sphere } from "three";
import { fail, isList, refuse } from "../checks.js";
import type { Column, List, Skin } from "../index.js";
import { Batch, type Crowd } from "./batch.js";
import { blame } from "./blame.js";
import { Culler } from "./cameras.js";
import { Hull } from "./hull.js";
import { type Binding, Layout } from "./layout.js";
import { Levels } from "./levels.js";
import { type Arguments, readOptions, type Setup } from "./options.js";
import { MAX_FLOATS, Palette } from "./palette.js";
import { type Looks, Selection } from "./selection.js";

const CALL = "InstancedModel.draw";

export abstract class InstancedModelBase extends Object3D {
  /** @internal With these two, both renderers call `update` with their camera before they list the meshes. */
  readonly isLOD = true;
  /** @internal */
  readonly autoUpdate = true;
  readonly #setup: Setup;
  readonly #skin: Skin;
  readonly #crowd: Crowd;
  readonly #looks = new Map<number, Looks>();
  readonly #levels: Levels[];
  readonly #selections = new Map<string, Selection>();
  readonly #culler = new Culler();
  readonly #matrix = new Matrix4();
  /** A draw's list stays here until it has been accepted. */
  #spare = new Int32Array(0);
  #depths = new Float32Array(0);
  /** The camera that chooses levels: that of the draw, or else the first to render after it. */
  #viewer?: Camera;
  #hasCulled = false;
  #disposed = false;

  /** `teach` makes a renderer place the instances, or refuses it. */
  constructor(teach: (renderer: object) => void, ...given: Arguments) {
    super();
    const setup = (this.#setup = readOptions(...given));
    const { joints, parts, lods } = setup.contents;
    const { source } = setup;
    const layout = new Layout(joints, source.moves);
    const shown = parts.filter(({ offset }) => source.looksOf(offset) >= 0);
    const skinnedFirst = [...shown].sort((a, b) => +!a.bones - +!b.bones);
    const bindings = new Map(skinnedFirst.map((part) => [part, layout.bind(part)]));
    this.#levels = lods.map((lod) => new Levels(lod, layout.placeOf(lod.offset)));
    this.#skin = layout.skin(setup.socket);
    const [palette, nodes] = [new Palette(layout.size), new Int32Array(0)];
    this.#crowd = { object: this, palette, hull: new Hull(), batches: [], nodes, teach };

    const names = setup.columns.map(({ name }) => name);
    for (const part of shown) {
      const offset = source.looksOf(part.offset);
      const looks = this.#looks.get(offset) ?? { offset, values: new Float32Array(0) };
      const key = [offset, part.levels].join();
      const conditions = part.levels.map(([lod, level]) => [this.#levels[lod], level] as const);
      const selection = this.#selections.get(key) ?? new Selection(looks, conditions, names);
      this.#looks.set(offset, looks);
      this.#selections.set(key, selection);
      this.add(new Batch(part.mesh, this.#crowd, bindings.get(part) as Binding, selection));
    }
    this.layers.enableAll();
  }

  /**
   * Shows these instances, posed as they are now, in every render until the next call. A mesh that
   * is hidden, detached or destroyed is left out. It costs a palette for each entry, and no other.
   */
  draw(tops: List): void;
  /** The same for the rig's nodes that any of the cameras sees. The first chooses the levels of detail. */
  draw(camera: Camera, ...others: Camera[]): void;
  draw(...given: (List | Camera)[]): void {
    if (this.#disposed) fail("DISPOSED", CALL, "it has been disposed of");
    const camera = (given[0] as Camera | undefined)?.isCamera ? (given[0] as Camera) : undefined;
    try {
      this.#gather(camera ? this.#cull(given) : (given[0] as List));
    } catch (error) {
      throw blame(error, CALL);
    }
    this.#viewer = camera;
    this.#hasCulled = !!camera;
    this.#chooseLevels();
    this.#fill(camera, true);
  }

  /** @internal */
  update(camera: Camera): void {
    let isShadowPass = false;
    this.traverseAncestors(
      (each) =>
        (isShadowPass ||= "isShadowPassMaterial" in ((each as Stage).overrideMaterial ?? each)),
    );
    if (isShadowPass || this.#disposed) return;
    this.#viewer ??= camera;
    const chooses = this.#levels.length > 0 && !this.#hasCulled && camera === this.#viewer;
    if (chooses) this.#chooseLevels();
    this.#fill(camera, chooses);
  }

  /** The copy shows what this does, until its own first `draw`. Like a mesh's, it shares the materials. */
  override clone(recursive = true): this {
    const { scene, model, options } = this.#setup;
    const Kind = this.constructor as new (...args: unknown[]) => this;
    const copy = new Kind(scene, model, options).copy(this, false);
    const { palette, nodes } = this.#crowd;
    const twins = new Map(copy.#crowd.batches.map((twin) => [twin.source, twin]));
    copy.clear();
    for (const child of this.children) {
      const twin = child instanceof Batch && twins.get(child.source);
      if (twin) copy.add((twin.parent ? twin.clone(false) : twin).copy(child, recursive));
      else if (recursive) copy.add(child.clone());
    }
    copy.#crowd.palette.show(palette.floats.slice(), palette.count);
    copy.#crowd.nodes = nodes.slice();
    copy.#looks.forEach(
      (looks, offset) => (looks.values = (this.#looks.get(offset) as Looks).values.slice()),
    );
    copy.#viewer = this.#viewer;
    copy.#hasCulled = this.#hasCulled;
    copy.#chooseLevels();
    copy.#fill(undefined, true);
    return copy;
  }

  /** Frees what it made on the GPU, and draws no more. The model's textures stay. */
  override dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#crowd.palette.dispose();
    this.#setup.source.dispose();
    for (const selection of this.#selections.values()) selection.fill(0);
    for (const batch of this.#crowd.batches) batch.release();
    // Older versions of three.js have none.
    super.dispose?.();
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "InstancedModel";
  }

  #cull(cameras: (List | Camera)[]): List {
    const { scene, rig } = this.#setup;
    const problem =
      "a camera needs the option rig or socket; for instances, pass a list from inView";
    if (!rig) fail("INVALID_ARGUMENT", CALL, problem);
    for (const each of cameras)
      if (!(each as Camera | undefined)?.isCamera) refuse(CALL, "each argument", "a Camera", each);
    this.updateWorldMatrix(true, false);
    const seen = this.#culler.find(scene, cameras as Camera[], this.matrixWorld);
    return seen.subarray(0, rig.keepOwn(seen));
  }

  /** Reads all that it needs of the scene. */
  #gather(tops: List): void {
    const { scene, source, columns } = this.#setup;
    const { palette } = this.#crowd;
    const count = isList(tops) ? tops.length : -1;
    if (count < 0) refuse(CALL, "tops", "a list of indices, or a Camera", tops);
    if (count * palette.stride > MAX_FLOATS)
      fail("CAPACITY", CALL, `the palettes of ${count} instances exceed 1 GB; draw those in view`);
    if (this.#spare.length < count) this.#spare = new Int32Array(2 * count);
    const nodes = scene.members(tops, 0, this.#spare);
    const store = scene._open(CALL);
    store.views.checkUnmarked(CALL, true);
    palette.show(source.pose(nodes, this.#skin, palette.lengthFor(nodes.length)), nodes.length);
    if (this.#crowd.nodes.length < count) this.#crowd.nodes = new Int32Array(2 * count);
    this.#crowd.nodes.set(nodes);

    const size = 4 + columns.length;
    for (const looks of this.#looks.values()) {
      if (looks.values.length < size * count) looks.values = new Float32Array(2 * size * count);
      source.look(store, nodes, looks.offset, looks.values, size);
      for (let c = 0; c < columns.length; c++) gather(columns[c], nodes, looks.values, 4 + c, size);
    }
  }

  #chooseLevels(): void {
    const camera = this.#viewer as (Camera & { zoom?: number }) | undefined;
    if (this.#levels.length === 0) return;
    const toEye = camera && this.#matrix.copy(this.matrixWorld);
    for (let i = 12; toEye && i < 15; i++) toEye.elements[i] -= camera.matrixWorld.elements[i];
    toEye?.multiplyScalar(1 / (camera?.zoom ?? 1));
    for (const levels of this.#levels) levels.choose(this.#crowd.palette, this.#crowd.nodes, toEye);
  }

  /** Fills the selections that must be sorted for the camera, and if `isStale` the others too. */
  #fill(camera: Camera | undefined, isStale: boolean): void {
    const { palette, batches } = this.#crowd;
    for (const selection of this.#selections.values()) {
      const glass = camera && batches.find((each) => each.selection === selection && isGlass(each));
      if (glass || isStale) selection.fill(palette.count, glass && this.#depthsOf(glass, camera));
    }
    if (isStale) for (const batch of batches) batch.show();
  }

  /** How far in front of the camera each instance of a mesh has its centre. */
  #depthsOf(batch: Batch, camera: Camera): Float32Array {
    const { floats: m, stride, count } = this.#crowd.palette;
    const { place, ownMatrix } = batch.binding;
    const view = this.#matrix.multiplyMatrices(
      camera.matrixWorldInverse,
      this.matrixWorld,
    ).elements;
    if (!batch.geometry.boundingSphere) batch.geometry.computeBoundingSphere();
    const { x, y, z } = (batch.geometry.boundingSphere as Sphere).center
      .clone()
      .applyMatrix4(ownMatrix);
    if (this.#depths.length < count) this.#depths = new Float32Array(2 * count);
    for (let i = 0; i < count; i++) {
      let depth = 0;
      for (let row = 0, at = i * stride + 12 * place; row < 3; row++, at += 4)
        depth -= view[4 * row + 2] * (m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3]);
      this.#depths[i] = depth;
    }
    return this.#depths;
  }
}

function isGlass({ material }: Batch): boolean {
  return Array.isArray(material)
    ? material.some((each) => each?.transparent)
    : material.transparent;
}

function gather(
  { values }: Column,
  nodes: Int32Array,
  out: Float32Array,
  at: number,
  stride: number,
): void {
  for (let i = 0; i < nodes.length; i++, at += stride)
    out[at] = nodes[i] < 0 ? 0 : values[nodes[i]];
}
