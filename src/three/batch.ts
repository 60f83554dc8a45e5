// One mesh of a model, drawn for many instances at once. Its material is an ordinary one: the renderer
// is taught to place the instances with whichever material it comes to draw them in.

import {
  type Box3,
  type InstancedBufferGeometry,
  type Intersection,
  type Material,
  Mesh,
  Object3D,
  type Raycaster,
  Sphere,
  type Vector3,
  Vector4,
} from "three";
import { fail } from "../checks.js";
import { bothWaysRound, instancedGeometry } from "./geometry.js";
import type { Binding } from "./layout.js";
import { copyMaterial } from "./material.js";
import { type Drawn, PosedMesh } from "./posed-mesh.js";
import type { Selection } from "./selection.js";

export interface Crowd extends Drawn {
  readonly object: Object3D;
  readonly batches: Batch[];
  /** Is called before each draw call, with the renderer. */
  teach(renderer: object): void;
}

const HOOKS = ["onBeforeRender", "onBeforeShadow", "onAfterRender", "onAfterShadow"] as const;
const FLAGS = ["castShadow", "receiveShadow"] as const;

type Hook = (this: Mesh, renderer: object, ...rest: unknown[]) => void;

export class Batch extends Mesh<InstancedBufferGeometry, Material | Material[]> {
  /** In no frustum: a batch is `frustumCulled` just while it is empty, and `visible` stays the user's. */
  readonly boundingSphere = new Sphere(undefined, -Infinity);
  readonly source: Mesh;
  readonly crowd: Crowd;
  readonly binding: Binding;
  readonly selection: Selection;
  /**
   * What a shader needs: the matrices of an instance, the binding's `place` and `unbind`, and the first
   * vertex of the reversed triangles, or 0 for none.
   */
  readonly layout: Vector4;
  readonly #posed: PosedMesh;
  readonly #flags = { castShadow: false, receiveShadow: false };
  readonly #hooks = {} as Record<(typeof HOOKS)[number], Hook>;
  /** The copies that it made. */
  readonly #materials: Material[] = [];
  readonly #plain: InstancedBufferGeometry;
  #twoWay?: InstancedBufferGeometry;
  #geometry: InstancedBufferGeometry;
  #attributes: Selection["attributes"] = {};

  constructor(source: Mesh, crowd: Crowd, binding: Binding, selection: Selection) {
    const geometry = instancedGeometry(source.geometry);
    if (binding.skinIndex) geometry.setAttribute("skinIndex", binding.skinIndex.clone());
    else geometry.deleteAttribute("skinIndex");
    super(geometry, source.material);
    this.source = source;
    this.crowd = crowd;
    this.binding = binding;
    this.selection = selection;
    this.layout = new Vector4(crowd.palette.stride / 12, binding.place, binding.unbind);
    this.#geometry = this.#plain = geometry;
    this.#intercept();
    this.#adopt(source, (each) => this.#materials[this.#materials.push(copyMaterial(each)) - 1]);
    this.#posed = new PosedMesh(this);
    crowd.batches.push(this);
    this.show();
  }

  /** `Box3` reads it. */
  get boundingBox(): Box3 {
    return this.#posed.bounds();
  }

  /** Takes on the selection as it is now. */
  show(): void {
    const { count, attributes } = this.selection;
    const { place, ownMatrix } = this.binding;
    const mirrors = count > 0 && this.crowd.palette.mirrors(place, ownMatrix.determinant());
    if (attributes !== this.#attributes || (mirrors && !this.#twoWay)) {
      // Only this frees the buffers of the old attributes.
      if (attributes !== this.#attributes) this.#disposeOfGeometries();
      for (const name in attributes) this.#plain.deleteAttribute(name);
      if (mirrors) this.#twoWay ??= bothWaysRound(this.#plain);
      for (const each of [this.#plain, this.#twoWay])
        Object.assign(each?.attributes ?? {}, attributes);
      this.#attributes = attributes;
    }
    this.#geometry = mirrors ? (this.#twoWay as InstancedBufferGeometry) : this.#plain;
    this.#geometry.instanceCount = count;
    this.layout.w = mirrors ? this.#plain.attributes.position.count : 0;
  }

  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    this.#posed.raycast(raycaster, hits);
  }

  /** A precise `Box3` asks for every vertex, and gets the two corners of the box of all the instances. */
  override getVertexPosition(index: number, target: Vector3): Vector3 {
    const shows = (batch: Batch) => batch.visible && !batch.frustumCulled;
    if (shows(this)) return this.#posed.corner(index, target);
    // It must be given some point, which had better be inside another mesh's box.
    const other = this.crowd.batches.find((batch) => shows(batch) && batch.parent);
    return other ? other.#posed.anyVertex(target) : target.set(0, 0, 0);
  }

  /** It draws the same instances, until the InstancedModel is disposed of. */
  override clone(recursive?: boolean): this {
    return new Batch(this.source, this.crowd, this.binding, this.selection).copy(
      this,
      recursive,
    ) as this;
  }

  override copy(source: Batch, recursive?: boolean): this {
    const view = Object.create(source, { userData: { value: {} } });
    Object3D.prototype.copy.call(this, view, recursive);
    this.#adopt(source, (material) => material);
    return this;
  }

  release(): void {
    this.removeFromParent();
    this.#disposeOfGeometries();
    for (const material of this.#materials) material.dispose();
  }

  #disposeOfGeometries(): void {
    this.#plain.dispose();
    this.#twoWay?.dispose();
  }

  #adopt(source: Mesh, take: (material: Material) => Material): void {
    const { material, name, renderOrder, morphTargetDictionary } = source;
    Object.assign(this, { name, renderOrder, morphTargetDictionary });
    this.material = Array.isArray(material)
      ? material.map((each) => each && take(each))
      : take(material);
    this.customDepthMaterial = source.customDepthMaterial && take(source.customDepthMaterial);
    this.customDistanceMaterial =
      source.customDistanceMaterial && take(source.customDistanceMaterial);
    this.morphTargetInfluences = source.morphTargetInfluences?.slice();
    this.userData = { ...source.userData };
    this.layers.mask = source.layers.mask;
    const { castShadow, receiveShadow } = source;
    Object.assign(this.#flags, #flags in source ? source.#flags : { castShadow, receiveShadow });
    for (const hook of HOOKS)
      this[hook] = (#hooks in source ? source.#hooks : source)[hook] as never;
  }

  /** These properties stay the user's to set, whatever the batch needs of them. */
  #intercept(): void {
    const define = (name: string, get: () => unknown, set: (value: never) => void = () => {}) =>
      Object.defineProperty(this, name, { get, set });
    const flags = this.#flags;
    const { object, teach } = this.crowd;
    for (const flag of FLAGS)
      define(
        flag,
        () => flags[flag] || object[flag],
        (value) => (flags[flag] = value),
      );
    define("frustumCulled", () => this.selection.count === 0);
    for (const name of HOOKS) {
      let wrapped: Hook;
      define(
        name,
        () => wrapped,
        (hook: Hook) => {
          this.#hooks[name] = hook;
          wrapped = function (renderer, ...rest) {
            teach(renderer);
            hook.call(this, renderer, ...rest);
          };
        },
      );
    }
    const problem = "a mesh's geometry is fixed; change the model's, and call fromObject3D again";
    define(
      "geometry",
      () => this.#geometry,
      () => fail("INVALID_ARGUMENT", "InstancedModel", problem),
    );
  }
}
