// Draws the result of pack() with WebGL2: one upload and one instanced draw. The matrices are all
// that is uploaded, so a sprite's colour comes from its place and size.

import type { Camera } from "./camera.js";
import type { Quads } from "./transforms.js";

const VERTEX = `#version 300 es
layout(location = 0) in mat3x2 quad;
uniform mat4 projection;
uniform mat4 view;
uniform float pixelsPerUnit;
out vec2 uv;
flat out vec3 colour;
flat out float pixels;

const float MIN_PIXELS = 1.5;

vec3 palette(float t) {
  vec3 c = mix(vec3(1.0, 0.78, 0.36), vec3(1.0, 0.42, 0.52), smoothstep(0.0, 0.3, t));
  c = mix(c, vec3(0.6, 0.44, 1.0), smoothstep(0.3, 0.55, t));
  c = mix(c, vec3(0.25, 0.62, 1.0), smoothstep(0.55, 0.78, t));
  return mix(c, vec3(0.28, 0.95, 0.78), smoothstep(0.78, 1.0, t));
}

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5;
  vec2 centre = quad * vec3(0.5, 0.5, 1.0);
  float size = length(quad[0]);
  pixels = size * pixelsPerUnit;
  // Size, which a drop keeps, colours what can be dragged: by place it would match its new parent.
  float bySize = abs(mod(0.3 * log2(85.0 / size) + 1.0, 2.0) - 1.0);
  float byPlace = (length(centre) - 70.0) / 290.0 + 0.12 * sin(2.0 * log2(size));
  colour = palette(mix(byPlace, bySize, smoothstep(2.0, 6.0, pixels)));
  uv = 2.0 * corner;
  // A sprite smaller than a pixel would flicker, so it is drawn larger and fainter.
  vec2 world = centre + mat2(quad) * corner * max(1.0, MIN_PIXELS / pixels);
  gl_Position = projection * view * vec4(world, 0.0, 1.0);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec2 uv;
flat in vec3 colour;
flat in float pixels;
out vec4 result;

void main() {
  float inside = 0.45 - length(max(abs(uv) - 0.55, 0.0));
  float detail = smoothstep(1.5, 5.0, pixels);
  float cover = mix(min(0.75 * pixels, 0.9), clamp(0.5 * inside * pixels, 0.0, 1.0), detail);
  vec3 lit = colour * (0.88 + 0.12 * uv.y) + 0.22 * (1.0 - smoothstep(0.04, 0.14, inside));
  // A dark rim sets a sprite off from one of the same colour behind it.
  float rim = (1.0 - smoothstep(1.0, 2.0, 0.5 * inside * pixels)) * smoothstep(6.0, 12.0, pixels);
  lit *= 1.0 - 0.8 * rim;
  // Specks hide less than they add, so that a crowd of them glows.
  result = vec4(mix(colour, lit, detail), mix(0.8, 1.0, detail)) * cover;
}`;

const BYTES_PER_QUAD = 24;

function createProgram(gl: WebGL2RenderingContext): WebGLProgram {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ] as const) {
    const shader = gl.createShader(type);
    if (shader === null) continue; // The context is lost, and is set up anew when it returns.
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(`The sprite shader did not link: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

export class Renderer {
  readonly #gl: WebGL2RenderingContext;
  #uniforms: Record<string, WebGLUniformLocation | null> = {};
  readonly #view = new Float32Array(16);

  constructor(canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (gl === null) throw new Error("The canvas gave no WebGL2 context.");
    this.#gl = gl;
    this.#setUp();
    // The browser restores a lost context only if the event is cancelled.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => this.#setUp());
  }

  /** Whether the browser emulates the GPU, which costs it many microseconds a sprite. */
  get isSoftware(): boolean {
    const gl = this.#gl;
    const info = gl.getExtension("WEBGL_debug_renderer_info");
    const name = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
    return /swiftshader|llvmpipe|software|basic render/i.test(name);
  }

  draw({ count, matrices }: Quads, { node, viewport }: Camera): void {
    const gl = this.#gl;
    const { x, y, width, height } = viewport.viewport;
    const rectangle = [x, y, width, height].map(Math.round) as [number, number, number, number];
    gl.viewport(...rectangle);
    // The bars of a letterbox keep the black that every frame starts with.
    gl.scissor(...rectangle);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (count === 0) return;

    node.getWorldToNodeTransform(this.#view);
    gl.uniformMatrix4fv(this.#uniforms.projection, false, viewport.projection);
    gl.uniformMatrix4fv(this.#uniforms.view, false, this.#view);
    gl.uniform1f(this.#uniforms.pixelsPerUnit, viewport.scaleX / node.scaleX);
    gl.bufferData(gl.ARRAY_BUFFER, matrices, gl.STREAM_DRAW, 0, 6 * count);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
  }

  #setUp(): void {
    const gl = this.#gl;
    const program = createProgram(gl);
    const names = ["projection", "view", "pixelsPerUnit"];
    this.#uniforms = Object.fromEntries(names.map((n) => [n, gl.getUniformLocation(program, n)]));
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (let column = 0; column < 3; column++) {
      gl.enableVertexAttribArray(column);
      gl.vertexAttribPointer(column, 2, gl.FLOAT, false, BYTES_PER_QUAD, 8 * column);
      gl.vertexAttribDivisor(column, 1);
    }
    gl.enable(gl.SCISSOR_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(7 / 255, 9 / 255, 20 / 255, 1);
  }
}
