// Pure JavaScript at its best, in 2D: typed arrays, dirty flags, a queue for sparse changes,
// polynomial trigonometry and one loop.
// It has no skew, pivot, handles or change reports, so it pays for none of them.

import type { Rect } from "worldmatrix";

export const MOVED = 1;
export const TURNED = 2;

/** A scan beats the queue once more than these shares are marked, or lie under marked nodes. */
const MOST_MARKED = 1 / 50;
const MOST_PENDING = 1 / 10;

export class TypedScene {
  readonly count: number;
  readonly x: Float32Array;
  readonly y: Float32Array;
  readonly angle: Float32Array;
  readonly scaleX: Float32Array;
  readonly scaleY: Float32Array;
  readonly width: Float32Array;
  readonly height: Float32Array;
  readonly world: Float32Array;
  readonly packedMatrices: Float32Array;
  readonly packedIndices: Uint32Array;
  private readonly parent: Int32Array;
  private readonly firstChild: Int32Array;
  private readonly nextSibling: Int32Array;
  private readonly subtreeSize: Int32Array;
  /** Only the linear part: the translation is `x` and `y`. */
  private readonly linear: Float32Array;
  private readonly dirty: Uint8Array;
  /** Parents first, or `null` while ascending index is such an order. */
  private order: Int32Array | null = null;
  private firstDirty = 0;
  /** The marked nodes. */
  private readonly queue: Int32Array;
  private readonly mostQueued: number;
  private queued = 0;
  /** Whether the queue has been given up, until the next update. */
  private scans = true;
  /** The sum of the sizes of their subtrees. */
  private pending = 0;

  /** Every slot holds a node. Write the columns, then `mark` or `markAll`. */
  constructor(count: number) {
    this.count = count;
    this.x = new Float32Array(count);
    this.y = new Float32Array(count);
    this.angle = new Float32Array(count);
    this.scaleX = new Float32Array(count).fill(1);
    this.scaleY = new Float32Array(count).fill(1);
    this.width = new Float32Array(count);
    this.height = new Float32Array(count);
    this.parent = new Int32Array(count).fill(-1);
    this.firstChild = new Int32Array(count).fill(-1);
    this.nextSibling = new Int32Array(count);
    this.subtreeSize = new Int32Array(count).fill(1);
    this.linear = new Float32Array(4 * count);
    this.world = new Float32Array(6 * count);
    this.dirty = new Uint8Array(count).fill(TURNED);
    this.queue = new Int32Array(Math.floor(count * MOST_PENDING));
    this.mostQueued = Math.floor(count * MOST_MARKED);
    this.packedIndices = new Uint32Array(count);
    this.packedMatrices = new Float32Array(6 * count);
  }

  /** Takes each node's parent, or −1. */
  setParents(parents: Int32Array): void {
    const { count, parent, firstChild, nextSibling, subtreeSize } = this;
    parent.set(parents);
    this.markAll();
    const order = parent.every((above, index) => above < index) ? null : parentsFirst(parent);
    this.order = order;
    firstChild.fill(-1);
    subtreeSize.fill(1);
    for (let position = count - 1; position >= 0; position--) {
      const i = order === null ? position : order[position];
      const above = parent[i];
      if (above < 0) continue;
      nextSibling[i] = firstChild[above];
      firstChild[above] = i;
      subtreeSize[above] += subtreeSize[i];
    }
  }

  mark(index: number, flags = TURNED): void {
    if (!this.scans && this.dirty[index] === 0) {
      this.pending += this.subtreeSize[index];
      this.scans = this.queued === this.mostQueued || this.pending > this.queue.length;
      this.queue[this.queued++] = index;
    }
    this.dirty[index] |= flags;
    if (index < this.firstDirty) this.firstDirty = index;
  }

  markAll(): void {
    this.scans = true;
    this.dirty.fill(TURNED);
    this.firstDirty = 0;
  }

  update(): void {
    const { count, order, queue, pending, dirty } = this;
    if (!this.scans) {
      if (pending > this.queued) this.queueDescendants();
      for (let k = 0; k < pending; k++) this.compute(null, queue[k], queue[k] + 1);
      for (let position = 0; position < pending; position++) dirty[queue[position]] = 0;
    } else {
      const start = order === null ? this.firstDirty : 0;
      this.compute(order, start, count);
      dirty.fill(0, start);
    }
    this.firstDirty = count;
    this.pending = this.queued = 0;
    this.scans = false;
  }

  /** A node under two marked ones comes twice, and its last time is after its parent's last. */
  private queueDescendants(): void {
    const { queue, pending, firstChild, nextSibling } = this;
    for (let position = 0, end = this.queued; end < pending; position++) {
      for (let i = firstChild[queue[position]]; i >= 0; i = nextSibling[i]) queue[end++] = i;
    }
  }

  /** The queue calls this node by node: passing it as `order` would slow every scan by a tenth. */
  private compute(order: Int32Array | null, start: number, end: number): void {
    const { x, y, angle, scaleX, scaleY, parent, linear, world, dirty } = this;
    for (let position = start; position < end; position++) {
      const i = order === null ? position : order[position];
      const above = parent[i];
      const flags = dirty[i];
      if (flags === 0) {
        if (above < 0 || dirty[above] === 0) continue;
        dirty[i] = MOVED;
      }

      const l = i << 2;
      let a, b, c, d;
      if (flags & TURNED) {
        // Reduced to ±90°, where a half turn only flips both signs: that needs no branch.
        const degrees = angle[i];
        const halves = degrees * (1 / 180) + 6755399441055744 - 6755399441055744;
        const r = (degrees - halves * 180) * (Math.PI / 180);
        const sign = 1 - ((halves & 1) << 1);
        const z = r * r;
        const zz = z * z;
        const sin =
          sign *
          r *
          (0.99999998 -
            z * 0.16666648 +
            zz * (8.3328998e-3 - z * 1.9800897e-4 + zz * 2.5904885e-6));
        const cos =
          sign *
          (0.99999995 -
            z * 0.49999905 +
            zz * (4.1663585e-2 - z * 1.3853704e-3 + zz * 2.3153932e-5));
        const sx = scaleX[i];
        const sy = scaleY[i];
        linear[l] = a = cos * sx;
        linear[l + 1] = b = sin * sx;
        linear[l + 2] = c = -sin * sy;
        linear[l + 3] = d = cos * sy;
      } else {
        a = linear[l];
        b = linear[l + 1];
        c = linear[l + 2];
        d = linear[l + 3];
      }

      const w = Math.imul(i, 6);
      const tx = x[i];
      const ty = y[i];
      if (above < 0) {
        world[w] = a;
        world[w + 1] = b;
        world[w + 2] = c;
        world[w + 3] = d;
        world[w + 4] = tx;
        world[w + 5] = ty;
        continue;
      }
      const p = Math.imul(above, 6);
      const pa = world[p];
      const pb = world[(p + 1) | 0];
      const pc = world[(p + 2) | 0];
      const pd = world[(p + 3) | 0];
      world[w] = pa * a + pc * b;
      world[(w + 1) | 0] = pb * a + pd * b;
      world[(w + 2) | 0] = pa * c + pc * d;
      world[(w + 3) | 0] = pb * c + pd * d;
      world[(w + 4) | 0] = pa * tx + pc * ty + world[(p + 4) | 0];
      world[(w + 5) | 0] = pb * tx + pd * ty + world[(p + 5) | 0];
    }
  }

  /**
   * Fills `packedIndices` and `packedMatrices` with the centred quads, among the nodes of
   * `drawOrder`, that have area and meet `cull`. Returns how many.
   */
  pack(drawOrder: Uint32Array, cull: Rect): number {
    const { world, width, height, packedIndices, packedMatrices } = this;
    const halfWidth = cull.width / 2;
    const halfHeight = cull.height / 2;
    const centreX = cull.x + halfWidth;
    const centreY = cull.y + halfHeight;
    let count = 0;
    for (let position = 0; position < drawOrder.length; position++) {
      const i = drawOrder[position];
      const w = Math.imul(i, 6);
      const ux = world[w] * width[i];
      const vx = world[(w + 2) | 0] * height[i];
      const tx = world[(w + 4) | 0];
      if (Math.abs(tx - centreX) > halfWidth + (Math.abs(ux) + Math.abs(vx)) * 0.5) continue;
      const uy = world[(w + 1) | 0] * width[i];
      const vy = world[(w + 3) | 0] * height[i];
      const ty = world[(w + 5) | 0];
      if (Math.abs(ty - centreY) > halfHeight + (Math.abs(uy) + Math.abs(vy)) * 0.5) continue;
      if (ux * vy === uy * vx) continue;
      const out = Math.imul(count, 6);
      packedMatrices[out] = ux;
      packedMatrices[(out + 1) | 0] = uy;
      packedMatrices[(out + 2) | 0] = vx;
      packedMatrices[(out + 3) | 0] = vy;
      packedMatrices[(out + 4) | 0] = tx - (ux + vx) * 0.5;
      packedMatrices[(out + 5) | 0] = ty - (uy + vy) * 0.5;
      packedIndices[count++] = i;
    }
    return count;
  }
}

function parentsFirst(parent: Int32Array): Int32Array {
  const order = new Int32Array(parent.length);
  const listed = new Uint8Array(parent.length);
  for (let index = 0, length = 0; index < parent.length; index++) {
    const start = length;
    for (let node = index; node >= 0 && !listed[node]; node = parent[node]) {
      listed[(order[length++] = node)] = 1;
    }
    if (length > start + 1) order.subarray(start, length).reverse();
  }
  return order;
}
