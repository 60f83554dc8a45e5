// PixiJS 8's fastest way to move sprites: Particles, written to the buffer that its renderer
// uploads. They have no children, so the shape must be flat, and the top is their container.

import { RADIANS, type Workload } from "../workload.js";
import { PIXI } from "./load-pixi.js";

const { Matrix, Particle, ParticleBuffer, particleData, Texture } = PIXI;

export function create({ count, x, y, angle, scale, size }: Workload) {
  const particles = Array.from(scale, (value, i) => {
    const side = i === 0 ? size[0] : value * size[i];
    const look = { texture: Texture.WHITE, anchorX: 0.5, anchorY: 0.5 };
    return new Particle({ ...look, scaleX: side, scaleY: side });
  });
  const properties = { ...particleData, rotation: { ...particleData.rotation, dynamic: true } };
  const buffer = new ParticleBuffer({ size: count, properties });
  buffer.update(particles, true);
  let time = 0;

  return {
    moveAll(t: number) {
      time = t;
      for (let i = 1; i < count; i++) {
        const particle = particles[i];
        particle.x = x[i] + t;
        particle.y = y[i] - t;
        particle.rotation = (angle[i] + t) * RADIANS;
      }
    },
    draw: () => buffer.update(particles, false),
    /** What the vertex shader makes of the buffers. */
    quad(i: number) {
      const stride = buffer.staticAttributeBuffer.float32View.length / count;
      const [left, top] = buffer.staticAttributeBuffer.float32View.subarray(i * stride);
      const [px, py, rotation] = buffer.dynamicAttributeBuffer.float32View.subarray(12 * i);
      const { a, b, c, d, tx, ty } = new Matrix(-2 * left, 0, 0, -2 * top, left, top)
        .rotate(rotation)
        .translate(px, py)
        .scale(scale[0], scale[0])
        .rotate((angle[0] + time) * RADIANS)
        .translate(x[0] + time, y[0] - time);
      return [a, b, c, d, tx, ty];
    },
  };
}
