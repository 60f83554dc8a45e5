// Dividing radii into size classes, so that no class's largest is more than four times its median.

const OCTAVES = 256;

export class SizeClasses {
  count = 0;
  /** The largest radius of each class, ascending. */
  readonly tops = new Float32Array(OCTAVES);
  /** How many radii each class has. */
  readonly members = new Int32Array(OCTAVES);
  readonly #sizes = new Int32Array(OCTAVES);
  readonly #largest = new Float32Array(OCTAVES);
  readonly #radius = new Float32Array(1);
  readonly #bits = new Int32Array(this.#radius.buffer);

  ofOne(radius: number, members: number): void {
    this.count = 1;
    this.tops[0] = radius;
    this.members[0] = members;
  }

  of(radii: Float32Array, start: number, end: number): void {
    const sizes = this.#sizes.fill(0);
    const largest = this.#largest.fill(0);
    let left = 0;
    for (let i = start; i < end;) {
      const first = i;
      const radius = (this.#radius[0] = radii[i++]);
      while (i < end && radii[i] === radius) i++;
      if (!(radius >= 0 && radius < Infinity)) continue;
      const octave = (this.#bits[0] >> 23) & (OCTAVES - 1);
      sizes[octave] += i - first;
      if (radius > largest[octave]) largest[octave] = radius;
      left += i - first;
    }
    this.count = 0;
    for (let octave = 0; left > 0; octave++) {
      const before = left;
      while (2 * left >= before && left > 0) left -= sizes[octave++];
      left -= sizes[octave];
      this.members[this.count] = before - left;
      this.tops[this.count++] = Math.max(largest[octave - 1], largest[octave]);
    }
  }

  /** The radius that a class's are all above. */
  floor(sizeClass: number): number {
    return sizeClass > 0 ? this.tops[sizeClass - 1] : -1;
  }
}
