// One shader, in GLSL and in WGSL. The uniforms are those that PixiJS gives every Mesh.

import { GlProgram, GpuProgram, Shader, type TextureSource } from "pixi.js";
import { TEXELS_A_FRAME } from "./atlas.js";

const GLSL_VERTEX = `#version 300 es
in vec2 aPosition, aAxisX, aAxisY, aOrigin;
in vec4 aColor;
in float aFrame;
uniform mat3 uProjectionMatrix, uWorldTransformMatrix, uTransformMatrix;
uniform vec4 uWorldColorAlpha, uColor;
uniform vec2 uResolution;
uniform float uRound;
uniform highp sampler2D uFrames;
out vec2 vUV;
out vec4 vColor;

void main() {
  int side = textureSize(uFrames, 0).x;
  bool exists = aFrame >= 0.0 && aFrame < float(side * side / ${TEXELS_A_FRAME});
  int first = exists ? int(aFrame) * ${TEXELS_A_FRAME} : 0;
  ivec2 at = ivec2(first % side, first / side);
  vec4 corner = texelFetch(uFrames, at, 0);
  vec4 extent = texelFetch(uFrames, at + ivec2(1, 0), 0);
  vec2 topEdge = texelFetch(uFrames, at + ivec2(2, 0), 0).xy;
  vec2 leftEdge = texelFetch(uFrames, at + ivec2(3, 0), 0).xy;
  vUV = vec2(corner.z, extent.z) + mat2(topEdge, leftEdge) * aPosition;
  vColor = vec4(aColor.rgb * aColor.a, aColor.a) * uColor * uWorldColorAlpha;

  vec2 world = aOrigin + mat2(aAxisX, aAxisY) * (corner.xy + extent.xy * aPosition * float(exists));
  vec2 clip = (uProjectionMatrix * uWorldTransformMatrix * uTransformMatrix * vec3(world, 1.0)).xy;
  if (uRound == 1.0) clip = floor((clip * 0.5 + 0.5) * uResolution + 0.5) / uResolution * 2.0 - 1.0;
  gl_Position = vec4(clip, 0.0, 1.0);
}`;

const GLSL_FRAGMENT = `#version 300 es
in highp vec2 vUV;
in vec4 vColor;
uniform sampler2D uTexture;
out vec4 finalColor;

void main() {
  finalColor = texture(uTexture, vUV) * vColor;
}`;

const WGSL = `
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
}
@group(0) @binding(0) var<uniform> globalUniforms: GlobalUniforms;
@group(1) @binding(0) var<uniform> localUniforms: LocalUniforms;
@group(2) @binding(0) var uTexture: texture_2d<f32>;
@group(2) @binding(1) var uSampler: sampler;
@group(2) @binding(2) var uFrames: texture_2d<f32>;

@vertex
fn placeCorner(
  @location(0) aPosition: vec2<f32>,
  @location(1) aAxisX: vec2<f32>,
  @location(2) aAxisY: vec2<f32>,
  @location(3) aOrigin: vec2<f32>,
  @location(4) aColor: vec4<f32>,
  @location(5) aFrame: f32,
) -> Corner {
  let side = i32(textureDimensions(uFrames).x);
  let exists = aFrame >= 0.0 && aFrame < f32(side * side / ${TEXELS_A_FRAME});
  let first = select(0, i32(aFrame) * ${TEXELS_A_FRAME}, exists);
  let at = vec2(first % side, first / side);
  let corner = textureLoad(uFrames, at, 0);
  let extent = textureLoad(uFrames, at + vec2(1, 0), 0);
  let topEdge = textureLoad(uFrames, at + vec2(2, 0), 0).xy;
  let leftEdge = textureLoad(uFrames, at + vec2(3, 0), 0).xy;
  let uv = vec2(corner.z, extent.z) + mat2x2(topEdge, leftEdge) * aPosition;
  let color = vec4(aColor.rgb * aColor.a, aColor.a) * localUniforms.uColor;

  let world = aOrigin + mat2x2(aAxisX, aAxisY) * (corner.xy + extent.xy * aPosition * f32(exists));
  let toClip = globalUniforms.uProjectionMatrix * globalUniforms.uWorldTransformMatrix;
  var clip = (toClip * localUniforms.uTransformMatrix * vec3(world, 1.0)).xy;
  if (localUniforms.uRound == 1.0) {
    let size = globalUniforms.uResolution;
    clip = floor((clip * 0.5 + 0.5) * size + 0.5) / size * 2.0 - 1.0;
  }
  return Corner(vec4(clip, 0.0, 1.0), uv, color * globalUniforms.uWorldColorAlpha);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
  return textureSample(uTexture, uSampler, corner.uv) * corner.color;
}`;

/** PixiJS keeps the programs, so all instances share them. */
export function createShader(atlas: TextureSource, frames: TextureSource): Shader {
  const name = "scene-sprites";
  const glProgram = GlProgram.from({ name, vertex: GLSL_VERTEX, fragment: GLSL_FRAGMENT });
  const gpuProgram = GpuProgram.from({
    name,
    vertex: { source: WGSL, entryPoint: "placeCorner" },
    fragment: { source: WGSL, entryPoint: "shade" },
  });
  // PixiJS takes every texture to be filterable, which one of float32 is not. 1 is the vertex stage.
  const texture = { sampleType: "unfilterable-float" } as const;
  gpuProgram.gpuLayout[2][2] = { binding: 2, visibility: 1, texture };
  const resources = { uTexture: atlas, uSampler: atlas.style, uFrames: frames };
  return new Shader({ glProgram, gpuProgram, resources });
}
