// Teaches a WebGLRenderer to place instances. Whatever material a batch comes to be drawn in, be it a
// shadow's or a scene's overrideMaterial, gets one more program, for the length of that draw call. So
// nothing is left in a material that an edit could undo, and its uniforms work as for any other mesh.

import {
  type Material,
  Matrix4,
  type WebGLProgramParametersWithUniforms as Shader,
  type WebGLRenderer,
} from "three";
import { fail } from "../checks.js";
import { Batch } from "./batch.js";
import { type Variant, wrapShaders } from "./glsl.js";
import { InstancedModelBase } from "./instanced-model.js";
import type { Arguments } from "./options.js";

const TAUGHT = /* @__PURE__ */ new WeakSet<object>();
/** For each program of ours, the key of its variant. */
const KEYS = /* @__PURE__ */ new WeakMap<object, string>();
const DISGUISES = /* @__PURE__ */ new WeakMap<Batch, Batch & { bindMatrixInverse: Matrix4 }>();

/**
 * The renderer sets a texture and two matrices for each skinned mesh, whatever its material. So it is
 * shown one, whose `boneTexture` is the palette, and whose `bindMatrixInverse` holds its `layout`.
 */
function disguise(batch: Batch): Batch {
  const mesh =
    DISGUISES.get(batch) ??
    Object.assign(Object.create(batch), {
      isSkinnedMesh: true,
      skeleton: batch.crowd.palette,
      bindMatrix: batch.binding.bindMatrix,
      bindMatrixInverse: new Matrix4(),
    });
  DISGUISES.set(batch, mesh);
  batch.layout.toArray(mesh.bindMatrixInverse.elements, 12);
  return mesh;
}

/** Runs `action` while an object has these properties in place of its own, which may be accessors. */
function lending(object: object, properties: object, action: () => void): void {
  const before = Object.keys(properties).map(
    (name) => [name, Object.getOwnPropertyDescriptor(object, name)] as const,
  );
  Object.defineProperties(object, Object.getOwnPropertyDescriptors(properties));
  try {
    action();
  } finally {
    for (const [name, own] of before.reverse()) {
      if (own) Object.defineProperty(object, name, own);
      else Reflect.deleteProperty(object, name);
    }
  }
}

function variantOf({ binding, selection, material: own }: Batch, material: Material): Variant {
  if ("isRawShaderMaterial" in material || "isNodeMaterial" in material) {
    const problem = `a ${material.type} cannot be drawn; a node material needs worldmatrix/three/webgpu`;
    fail("INVALID_ARGUMENT", "InstancedModel", problem);
  }
  const isOwn = Array.isArray(own) ? own.includes(material) : own === material;
  const fade = !selection.isFaded ? "none" : isOwn && material.transparent ? "blend" : "dither";
  return { isSkinned: !!binding.skinIndex, isOwn, fade };
}

function teach(given: object): void {
  if (TAUGHT.has(given)) return;
  if ("isWebGPURenderer" in given) {
    const problem = "for a WebGPURenderer, import it from worldmatrix/three/webgpu";
    fail("INVALID_ARGUMENT", "InstancedModel", problem);
  }
  TAUGHT.add(given);
  const renderer = given as WebGLRenderer;
  const draw = renderer.renderBufferDirect;
  const programOf = (material: Material) =>
    (renderer.properties.get(material) as { currentProgram: object }).currentProgram;
  renderer.renderBufferDirect = (camera, scene, geometry, material, object, group) => {
    const variant = object instanceof Batch ? variantOf(object, material) : undefined;
    const key = variant && ` worldmatrix ${variant.isSkinned} ${variant.isOwn} ${variant.fade}`;
    if (KEYS.get(programOf(material)) !== key) material.needsUpdate = true;
    if (!variant) return draw.call(renderer, camera, scene, geometry, material, object, group);

    const { onBeforeCompile, customProgramCacheKey } = material;
    const hooks = {
      onBeforeCompile(shader: Shader) {
        onBeforeCompile.call(material, shader, renderer);
        wrapShaders(shader, variant);
      },
      customProgramCacheKey() {
        let own;
        // By default it is the text of `onBeforeCompile`.
        lending(material, { onBeforeCompile }, () => (own = customProgramCacheKey.call(material)));
        return `${own}${key}`;
      },
    };
    lending(material, hooks, () =>
      draw.call(renderer, camera, scene, geometry, material, disguise(object as Batch), group),
    );
    KEYS.set(programOf(material), key as string);
  };
}

/** Draws instances of a model with a `WebGLRenderer`, in one call for each mesh and material. */
export class InstancedModel extends InstancedModelBase {
  constructor(...given: Arguments) {
    super(teach, ...given);
  }
}
