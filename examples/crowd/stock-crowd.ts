// The same crowd in three.js alone: a clone and an AnimationMixer for each character.

import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Cast } from "./cast.js";
import type { Crowd, Herd, Shot } from "./herd.js";

function actorOf({ object, animations, hand, sword }: Cast) {
  const [originals, copies]: THREE.Object3D[][] = [[], []];
  const body = clone(object);
  object.traverse((each) => originals.push(each));
  body.traverse((each) => copies.push(each));
  // Tracks know an unnamed object by its uuid.
  copies.forEach((copy, i) => Object.assign(copy, { uuid: originals[i].uuid }));
  const prop = sword.clone();
  copies[originals.indexOf(hand)].add(prop);
  // The crowd is culled by whole characters, before they are animated.
  body.traverse((each) => (each.frustumCulled = false));
  const mixer = new THREE.AnimationMixer(body);
  const actions = animations.map((animation) => mixer.clipAction(animation));
  return { top: new THREE.Group().add(body), prop, mixer, actions };
}

export class StockCrowd implements Crowd {
  readonly object = new THREE.Group();
  readonly #herd: Herd;
  readonly #actors: ReturnType<typeof actorOf>[];
  readonly #frustum = new THREE.Frustum();
  readonly #sphere = new THREE.Sphere();

  constructor(cast: Cast, herd: Herd) {
    this.#herd = herd;
    this.#sphere.radius = cast.radius;
    this.#actors = Array.from({ length: herd.count }, () => actorOf(cast));
  }

  pose({ from, to, fade, hasProps, view }: Shot): number {
    const { positions, rotations, times } = this.#herd;
    if (view) this.#frustum.setFromProjectionMatrix(view);
    // A hidden child would still have its matrices computed, so only those in view are children.
    const { children } = this.object;
    children.length = 0;
    this.#actors.forEach(({ top, prop, mixer, actions }, i) => {
      this.#sphere.center.fromArray(positions, 3 * i);
      if (view && !this.#frustum.intersectsSphere(this.#sphere)) return;
      children.push(top);
      top.position.copy(this.#sphere.center);
      top.quaternion.fromArray(rotations, 4 * i);
      prop.visible = hasProps;
      actions.forEach((action, clip) => {
        action.weight = (clip === from ? 1 - fade : 0) + (clip === to ? fade : 0);
        if (action.weight > 0) action.play().time = times[i] % (action.getClip().duration || 1);
        else if (action.isScheduled()) action.stop();
      });
      mixer.update(0);
    });
    return children.length;
  }

  dispose(): void {
    this.object.removeFromParent();
    for (const { top } of this.#actors)
      top.traverse((each) => each instanceof THREE.SkinnedMesh && each.skeleton.dispose());
  }
}
