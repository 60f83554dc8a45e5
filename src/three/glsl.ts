// Shaders are wrapped, not rewritten: macros turn three.js's matrices for the object into those of the
// instance, so its own code for skinning, normals, shadows and displacement runs as for a single mesh.

import { ShaderChunk } from "three";

export interface Variant {
  readonly isSkinned: boolean;
  /** Whether the material is the mesh's own, and not a shadow's or an override. */
  readonly isOwn: boolean;
  /** How alpha applies. A shader that can discard is slower, so there is none until an instance fades. */
  readonly fade: "none" | "blend" | "dither";
}

/** What both shaders declare. The fragment shader reads an object's matrices only in these two cases. */
const SHARED = /* glsl */ `
flat varying vec4 wmTint;
#ifdef USE_TRANSMISSION
flat varying
#endif
mat4 wmModel;
#ifdef USE_NORMALMAP_OBJECTSPACE
flat varying
#endif
mat3 wmNormal;
#define main wmMain
`;

const vertexStart = ({ isSkinned }: Variant) => /* glsl */ `${SHARED}
${isSkinned ? "" : "#undef USE_SKINNING"}
uniform highp sampler2D boneTexture;
uniform highp mat4 bindMatrix, bindMatrixInverse;
attribute vec4 wmColor;
attribute highp float wmInstance;
mat4 wmModelView, wmUnbind;
// The batch's layout.
highp ivec4 wmLayout;

mat4 wmFetch(highp int place) {
  highp int texel = 3 * (int(wmInstance) * wmLayout.x + place), width = textureSize(boneTexture, 0).x;
  highp ivec2 at = ivec2(texel % width, texel / width);
  return transpose(mat4(texelFetch(boneTexture, at, 0), texelFetch(boneTexture, at + ivec2(1, 0), 0),
    texelFetch(boneTexture, at + ivec2(2, 0), 0), vec4(0, 0, 0, 1)));
}

mat3 wmInverseTranspose(mat4 m) {
  mat3 cofactors = mat3(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
  float volume = dot(m[0].xyz, cofactors[0]);
  return volume == 0.0 ? cofactors : cofactors / volume;
}

bool wmPlace() {
  wmLayout = ivec4(bindMatrixInverse[3]);
  mat4 world = wmFetch(wmLayout.y)${isSkinned ? "" : " * bindMatrix"};
  if (wmLayout.w > 0 && (determinant(mat3(world)) < 0.0) != (gl_VertexID >= wmLayout.w)) return false;
  mat3 inverseTranspose = wmInverseTranspose(world);
  wmTint = wmColor;
  wmModel = modelMatrix * world;
  wmModelView = modelViewMatrix * world;
  wmNormal = normalMatrix * inverseTranspose;
#ifdef USE_SKINNING
  if (wmLayout.z != wmLayout.y) {
    world = wmFetch(wmLayout.z);
    inverseTranspose = wmInverseTranspose(world);
  }
  wmUnbind = mat4(transpose(inverseTranspose));
  wmUnbind[3].xyz = -(world[3].xyz * inverseTranspose);
#endif
  return true;
}

mat4 getBoneMatrix(highp float place) { return wmFetch(int(place)); }
#define bindMatrixInverse wmUnbind
#define modelMatrix wmModel
#define modelViewMatrix wmModelView
#define normalMatrix wmNormal
`;

/** A triangle that is not shown has all its corners at one point outside the view. */
const VERTEX_END = /* glsl */ `
#undef main
void main() {
  if (wmPlace()) wmMain();
  else gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
`;

/** Interleaved gradient noise decides which pixels of a faded instance are left out. */
const fragmentEnd = ({ fade }: Variant, tintsOutput: boolean) => /* glsl */ `
#undef main
void main() {
  wmMain();
#ifdef gl_FragColor
  ${tintsOutput ? "gl_FragColor.rgb *= linearToOutputTexel(wmTint).rgb;" : ""}
#endif
#if ${+(fade === "blend")} && defined(gl_FragColor) && defined(PREMULTIPLIED_ALPHA)
  gl_FragColor *= wmTint.a;
#elif ${+(fade === "blend")} && defined(gl_FragColor)
  gl_FragColor.a *= wmTint.a;
#elif ${+(fade !== "none")}
  if (wmTint.a <= fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))))) discard;
#endif
}
`;

const DIFFUSE = /vec4\s+diffuseColor\s*=\s*vec4\(\s*diffuse\b/;

export function wrapShaders(
  shader: { vertexShader: string; fragmentShader: string; shaderID?: string },
  variant: Variant,
): void {
  const vertex = shader.vertexShader
    .replace("#include <skinning_pars_vertex>", "")
    .replace(ShaderChunk.skinning_pars_vertex, "");
  const fragment = shader.fragmentShader
    .replace(DIFFUSE, "$& * wmTint.rgb")
    .replace("#include <transmission_pars_fragment>", "$&\n#define modelMatrix wmModel")
    .replace(
      "#include <normalmap_pars_fragment>",
      "$&\n#ifdef USE_NORMALMAP_OBJECTSPACE\n#define normalMatrix wmNormal\n#endif",
    );
  const tintsOutput = variant.isOwn && !DIFFUSE.test(fragment) && shader.shaderID !== "normal";
  shader.vertexShader = vertexStart(variant) + vertex + VERTEX_END;
  shader.fragmentShader = SHARED + fragment + fragmentEnd(variant, tintsOutput);
}
