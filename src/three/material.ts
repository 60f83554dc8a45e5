// Teaches a material to place each instance from the palette. The vertex shader is wrapped, not
// rewritten: macros turn three.js's matrices for the object into those of the instance, so its own
// code for skinning, normals, shadows and displacement runs as it would for a single model.

import type { IUniform, Material } from "three";
import type { Binding } from "./parts.js";

/** How an instance shows a mesh. It is stored in the spare float, `[0].w`, of the mesh's matrix. */
export const FRONT = 0;
export const MIRRORED = 1;
export const HIDDEN = 2;

export interface PartUniforms {
  wmPalette: IUniform;
  /** Matrices an instance, the place of the mesh's own, that of its first bone, and its vertex count. */
  wmLayout: IUniform<Int32Array>;
  wmBind: IUniform;
  wmBindInverse: IUniform;
}

const PLACING = /* glsl */ `
uniform highp sampler2D wmPalette;
uniform highp ivec4 wmLayout;
mat4 wmModel, wmModelView, wmUnbind;
mat3 wmNormal;

mat4 wmFetch(int place) {
  int texel = 4 * (gl_InstanceID * wmLayout.x + place), width = textureSize(wmPalette, 0).x;
  ivec2 at = ivec2(texel % width, texel / width);
  return mat4(
    texelFetch(wmPalette, at, 0), texelFetch(wmPalette, at + ivec2(1, 0), 0),
    texelFetch(wmPalette, at + ivec2(2, 0), 0), texelFetch(wmPalette, at + ivec2(3, 0), 0));
}

bool wmPlace() {
  mat4 world = wmFetch(wmLayout.y);
  if (int(world[0].w) != (gl_VertexID < wmLayout.w ? ${FRONT} : ${MIRRORED})) return false;
  world[0].w = 0.0;
  vec3 x = world[0].xyz, y = world[1].xyz, z = world[2].xyz;
  mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
  float volume = dot(x, cofactors[0]);
  mat3 inverseTranspose = volume == 0.0 ? cofactors : cofactors / volume;
  wmModel = modelMatrix * world;
  wmModelView = modelViewMatrix * world;
  wmNormal = normalMatrix * inverseTranspose;
  wmUnbind = mat4(transpose(inverseTranspose));
  wmUnbind[3].xyz = -(world[3].xyz * inverseTranspose);
  return true;
}

#define modelMatrix wmModel
#define modelViewMatrix wmModelView
#define normalMatrix wmNormal
#define main wmMain
`;

/** In place of the chunk `skinning_pars_vertex`, and of what three.js declares for a SkinnedMesh. */
const skinning = ({ isDetached }: Binding) => /* glsl */ `
#define USE_SKINNING
attribute vec4 skinIndex;
attribute vec4 skinWeight;
uniform mat4 wmBind, wmBindInverse;
#define bindMatrix wmBind
#define bindMatrixInverse ${isDetached ? "wmBindInverse" : "wmUnbind"}
mat4 getBoneMatrix(float bone) { return wmFetch(wmLayout.z + int(bone)); }
`;

/** A triangle that is not shown has all its corners at one point outside the view. */
const MAIN = /* glsl */ `
#undef main
void main() {
  if (wmPlace()) wmMain();
  else gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
`;

/** A copy of `source` for one part. It keeps the source's own changes to its shaders. */
export function instancedCopy(
  source: Material,
  uniforms: PartUniforms,
  binding?: Binding,
): Material {
  const copy = source.clone();
  const prefix = PLACING + (binding ? skinning(binding) : "");
  const kind = binding ? (binding.isDetached ? "detached" : "attached") : "rigid";
  // clone() leaves these behind.
  if (source.defines) copy.defines = { ...source.defines };
  copy.onBeforeRender = source.onBeforeRender;
  copy.customProgramCacheKey = () => `worldmatrix ${kind} ${source.customProgramCacheKey()}`;
  copy.onBeforeCompile = (shader, renderer) => {
    source.onBeforeCompile.call(copy, shader, renderer);
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader =
      prefix + shader.vertexShader.replace("#include <skinning_pars_vertex>", "") + MAIN;
  };
  return copy;
}
