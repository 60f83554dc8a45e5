// One shader, in GLSL and in WGSL. The uniforms are those that PixiJS gives every Mesh.

import { GlProgram, GpuProgram, Shader, type TextureSource } from "pixi.js";
import { TEXELS_A_FRAME } from "./frame-table.js";
import { ATTRIBUTES } from "./quads.js";

/** How many atlases one draw call can have. */
export const MOST_SLOTS = 8;
export const SLOT_NAMES = /* @__PURE__ */ Array.from({ length: MOST_SLOTS }, (_, slot) => ({
  texture: `uTexture${slot}`,
  sampler: `uSampler${slot}`,
}));
/** It has the slots in their order, so that in WebGL a slot is its texture unit, and then the frames. */
export const TEXTURE_GROUP = 2;

type Slots = typeof SLOT_NAMES;

const forEach = <T>(items: readonly T[], line: (item: T, place: number) => string) =>
  items.map(line).join("\n");
/** The start of a slot's branch in a chain of if and else. */
const branch = (slots: Slots, slot: number) =>
  (slot > 0 ? "else " : "") + (slot < slots.length - 1 ? `if (slot < ${slot}.5)` : "");

/** `ownSlot` is 1 if a frame's slot is the number of its atlas, and 0 if `aSlot` has it. */
const glslVertex = (ownSlot: number) => `#version 300 es
layout(location = 0) in vec2 aPosition;
${forEach(ATTRIBUTES, ({ name, size }, i) => `layout(location = ${i + 1}) in ${size > 1 ? `vec${size}` : "float"} ${name};`)}
uniform mat3 uProjectionMatrix, uWorldTransformMatrix, uTransformMatrix;
uniform vec4 uWorldColorAlpha, uColor;
uniform vec2 uResolution;
uniform float uRound;
uniform highp sampler2D uFrames;
out vec2 vUV;
out vec4 vColor;
out vec3 vMode;

void main() {
  int side = textureSize(uFrames, 0).x;
  bool exists = aFrame >= 0.0 && aFrame < float(side * side / ${TEXELS_A_FRAME});
  int first = exists ? int(aFrame) * ${TEXELS_A_FRAME} : 0;
  ivec2 at = ivec2(first % side, first / side);
  vec4 corner = texelFetch(uFrames, at, 0);
  vec4 extent = texelFetch(uFrames, at + ivec2(1, 0), 0);
  vec4 topEdge = texelFetch(uFrames, at + ivec2(2, 0), 0);
  vec4 leftEdge = texelFetch(uFrames, at + ivec2(3, 0), 0);
  vUV = vec2(corner.z, extent.z) + mat2(topEdge.xy, leftEdge.xy) * aPosition;
  vColor = vec4(aColor.rgb * aColor.a, aColor.a) * uColor * uWorldColorAlpha;
  vMode = vec3(mix(aSlot, topEdge.z, ${ownSlot}.0), leftEdge.z, float(aAdditive == 0.0));

  vec2 world = aOrigin + mat2(aAxisX, aAxisY) * (corner.xy + extent.xy * aPosition * float(exists));
  vec2 clip = (uProjectionMatrix * uWorldTransformMatrix * uTransformMatrix * vec3(world, 1.0)).xy;
  if (uRound == 1.0) clip = floor((clip * 0.5 + 0.5) * uResolution + 0.5) / uResolution * 2.0 - 1.0;
  gl_Position = vec4(clip, 0.0, 1.0);
}`;

// The mode is the slot, 1 for straight alpha, and 0 for a quad that is added. Premultiplied blending
// adds a colour that has no alpha, so both kinds of quad fit in one draw call.
const glslFragment = (slots: Slots) => `#version 300 es
in highp vec2 vUV;
in vec4 vColor;
in vec3 vMode;
${forEach(slots, ({ texture }) => `uniform sampler2D ${texture};`)}
out vec4 finalColor;

void main() {
  float slot = vMode.x;
  vec4 color;
  ${forEach(slots, ({ texture }, i) => `${branch(slots, i)} color = texture(${texture}, vUV);`)}
  color *= vColor;
  finalColor = vec4(color.rgb * mix(1.0, color.a, vMode.y), color.a * vMode.z);
}`;

const wgsl = (slots: Slots, ownSlot: number) => `
struct GlobalUniforms {
  uProjectionMatrix: mat3x3<f32>,
  uWorldTransformMatrix: mat3x3<f32>,
  uWorldColorAlpha: vec4<f32>,
  uResolution: vec2<f32>,
}
struct LocalUniforms {
  uTransformMatrix: mat3x3<f32>,
  uColor: vec4<f32>,
  uRound: f32,
}
struct Corner {
  @builtin(position) position: vec4<f32>,
  @location(0) uv: vec2<f32>,
  @location(1) color: vec4<f32>,
  @location(2) mode: vec3<f32>,
}
@group(0) @binding(0) var<uniform> globalUniforms: GlobalUniforms;
@group(1) @binding(0) var<uniform> localUniforms: LocalUniforms;
${forEach(slots, ({ texture }, i) => `@group(2) @binding(${2 * i}) var ${texture}: texture_2d<f32>;`)}
${forEach(slots, ({ sampler }, i) => `@group(2) @binding(${2 * i + 1}) var ${sampler}: sampler;`)}
@group(2) @binding(${2 * slots.length}) var uFrames: texture_2d<f32>;

@vertex
fn placeCorner(
  @location(0) aPosition: vec2<f32>,
  ${forEach(ATTRIBUTES, ({ name, size }, i) => `@location(${i + 1}) ${name}: ${size > 1 ? `vec${size}<f32>` : "f32"},`)}
) -> Corner {
  let side = i32(textureDimensions(uFrames).x);
  let exists = aFrame >= 0.0 && aFrame < f32(side * side / ${TEXELS_A_FRAME});
  let first = select(0, i32(aFrame) * ${TEXELS_A_FRAME}, exists);
  let at = vec2(first % side, first / side);
  let corner = textureLoad(uFrames, at, 0);
  let extent = textureLoad(uFrames, at + vec2(1, 0), 0);
  let topEdge = textureLoad(uFrames, at + vec2(2, 0), 0);
  let leftEdge = textureLoad(uFrames, at + vec2(3, 0), 0);
  let uv = vec2(corner.z, extent.z) + mat2x2(topEdge.xy, leftEdge.xy) * aPosition;
  let color = vec4(aColor.rgb * aColor.a, aColor.a) * localUniforms.uColor;
  let mode = vec3(mix(aSlot, topEdge.z, ${ownSlot}.0), leftEdge.z, f32(aAdditive == 0.0));

  let world = aOrigin + mat2x2(aAxisX, aAxisY) * (corner.xy + extent.xy * aPosition * f32(exists));
  let toClip = globalUniforms.uProjectionMatrix * globalUniforms.uWorldTransformMatrix;
  var clip = (toClip * localUniforms.uTransformMatrix * vec3(world, 1.0)).xy;
  if (localUniforms.uRound == 1.0) {
    let size = globalUniforms.uResolution;
    clip = floor((clip * 0.5 + 0.5) * size + 0.5) / size * 2.0 - 1.0;
  }
  return Corner(vec4(clip, 0.0, 1.0), uv, color * globalUniforms.uWorldColorAlpha, mode);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
  let slot = corner.mode.x;
  let uv = corner.uv;
  let dx = dpdx(uv);
  let dy = dpdy(uv);
  var color: vec4<f32>;
  ${forEach(slots, ({ texture, sampler }, i) => `${branch(slots, i)} { color = textureSampleGrad(${texture}, ${sampler}, uv, dx, dy); }`)}
  color *= corner.color;
  return vec4(color.rgb * mix(1.0, color.a, corner.mode.y), color.a * corner.mode.z);
}`;

/** PixiJS keeps the programs, so shaders with as many slots share them. */
export function createShader(atlases: readonly TextureSource[], frames: TextureSource): Shader {
  const name = "scene-sprites";
  const slots = SLOT_NAMES.slice(0, atlases.length);
  const ownSlot = +(atlases.length <= MOST_SLOTS);
  const [vertex, source] = [glslVertex(ownSlot), wgsl(slots, ownSlot)];
  const glProgram = GlProgram.from({ name, vertex, fragment: glslFragment(slots) });
  const gpuProgram = GpuProgram.from({
    name,
    vertex: { source, entryPoint: "placeCorner" },
    fragment: { source, entryPoint: "shade" },
  });
  // PixiJS takes every texture to be filterable, which one of float32 is not. 1 is the vertex stage.
  const [binding, texture] = [2 * slots.length, { sampleType: "unfilterable-float" } as const];
  gpuProgram.gpuLayout[TEXTURE_GROUP][binding] = { binding, visibility: 1, texture };
  const resources: Record<string, unknown> = { uFrames: frames };
  slots.forEach((names, i) => {
    resources[names.texture] = atlases[i];
    resources[names.sampler] = atlases[i].style;
  });
  return new Shader({ glProgram, gpuProgram, resources });
}
