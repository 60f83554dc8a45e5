// One mesh of a model, drawn for every instance at once.

import {
  type InstancedBufferGeometry,
  type IUniform,
  type Material,
  Mesh,
  MeshBasicMaterial,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
} from "three";
import { bothWaysRound, instancedGeometry } from "./geometry.js";
import { instancedCopy } from "./material.js";
import type { Part } from "./parts.js";

/** The flag is on for a mesh if it is on for the mesh itself or for its owner. */
function inherit(mesh: Mesh, flag: "castShadow" | "receiveShadow", own: boolean, owner: Object3D) {
  Object.defineProperty(mesh, flag, {
    get: () => own || owner[flag],
    set: (value: boolean) => void (own = value),
  });
}

export class Batch {
  readonly part: Part;
  /** One for each material: three.js would cast the shadows of them all with one cut-out. */
  readonly meshes: Mesh[] = [];
  readonly #plain: InstancedBufferGeometry;
  #twoWay?: InstancedBufferGeometry;
  readonly #materials: Material[] = [];

  /** `stride` is the number of matrices in an instance's palette. */
  constructor(owner: Object3D, part: Part, palette: IUniform, stride: number) {
    const { mesh: source, place, binding } = (this.part = part);
    const vertexCount = source.geometry.attributes.position.count;
    const uniforms = {
      wmPalette: palette,
      wmLayout: { value: Int32Array.of(stride, place, binding?.firstBone ?? 0, vertexCount) },
      wmBind: { value: binding?.bindMatrix },
      wmBindInverse: { value: binding?.bindMatrix.clone().invert() },
    };
    const copy = (material: Material) => {
      const made = instancedCopy(material, uniforms, binding);
      this.#materials.push(made);
      return made;
    };

    this.#plain = instancedGeometry(source.geometry);
    const { material, name, renderOrder } = source;
    const materials = Array.isArray(material) ? material : [material];
    const unused = new MeshBasicMaterial({ visible: false });
    materials.forEach((each, index) => {
      if (!each) return;
      const own = copy(each);
      const only =
        materials === material ? materials.map((_, i) => (i === index ? own : unused)) : own;
      const mesh = new Mesh(this.#plain, only);
      Object.assign(mesh, { name, renderOrder, visible: false, frustumCulled: false });
      mesh.layers.mask = source.layers.mask;
      mesh.morphTargetInfluences = source.morphTargetInfluences?.slice();
      mesh.customDepthMaterial = copy(source.customDepthMaterial ?? new MeshDepthMaterial());
      mesh.customDistanceMaterial = copy(
        source.customDistanceMaterial ?? new MeshDistanceMaterial(),
      );
      // A Raycaster would find one model, in its bind pose, at the origin.
      mesh.raycast = () => undefined;
      inherit(mesh, "castShadow", source.castShadow, owner);
      inherit(mesh, "receiveShadow", source.receiveShadow, owner);
      this.meshes.push(mesh);
    });
  }

  show(instanceCount: number, anyMirrored: boolean): void {
    const geometry = anyMirrored ? (this.#twoWay ??= bothWaysRound(this.#plain)) : this.#plain;
    geometry.instanceCount = instanceCount;
    for (const mesh of this.meshes) {
      mesh.geometry = geometry;
      mesh.visible = instanceCount > 0;
    }
  }

  dispose(): void {
    for (const mesh of this.meshes) mesh.removeFromParent();
    for (const each of [this.#plain, this.#twoWay, ...this.#materials]) each?.dispose();
  }
}
