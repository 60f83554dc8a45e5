// Pure JavaScript as engines write it: an object for each node, dirty bits, Math.sin and recursion.

const LOCAL = 1;
const BELOW = 2;

class Affine {
  a = 1;
  b = 0;
  c = 0;
  d = 1;
  tx = 0;
  ty = 0;
}

export class ObjectNode {
  x = 0;
  y = 0;
  angle = 0;
  scaleX = 1;
  scaleY = 1;
  parent: ObjectNode | null = null;
  children: ObjectNode[] = [];
  dirty = LOCAL;
  local = new Affine();
  world = new Affine();

  addChild(child: ObjectNode): void {
    child.parent = this;
    this.children.push(child);
    child.mark();
  }

  /** Also marks the way down from the top, so that an update skips the clean subtrees. */
  mark(): void {
    this.dirty |= LOCAL;
    for (let node = this.parent; node !== null && !(node.dirty & BELOW); node = node.parent) {
      node.dirty |= BELOW;
    }
  }

  update(above = IDENTITY, aboveChanged = false): void {
    const { local, world, children, dirty } = this;
    if (dirty & LOCAL) {
      const sin = Math.sin(this.angle * (Math.PI / 180));
      const cos = Math.cos(this.angle * (Math.PI / 180));
      local.a = cos * this.scaleX;
      local.b = sin * this.scaleX;
      local.c = -sin * this.scaleY;
      local.d = cos * this.scaleY;
      local.tx = this.x;
      local.ty = this.y;
    }
    const changed = aboveChanged || (dirty & LOCAL) !== 0;
    if (changed) {
      world.a = above.a * local.a + above.c * local.b;
      world.b = above.b * local.a + above.d * local.b;
      world.c = above.a * local.c + above.c * local.d;
      world.d = above.b * local.c + above.d * local.d;
      world.tx = above.a * local.tx + above.c * local.ty + above.tx;
      world.ty = above.b * local.tx + above.d * local.ty + above.ty;
    }
    this.dirty = 0;
    for (let i = 0; i < children.length; i++) {
      if (changed || children[i].dirty !== 0) children[i].update(world, changed);
    }
  }
}

const IDENTITY = new Affine();
