// The crowd in worldmatrix: one scene of prefab instances, and an InstancedModel for each model.

import { Group, type Ray } from "three";
import { type Column, type Node, Scene, SpatialIndex } from "worldmatrix";
import { fromObject3D, InstancedModel } from "worldmatrix/three";
import { type Cast, SIZE } from "./cast.js";
import type { Crowd, Herd, Shot } from "./herd.js";

export class InstancedCrowd implements Crowd {
  readonly object = new Group();
  readonly #scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  readonly #cast: Cast;
  readonly #herd: Herd;
  readonly #layer: Node;
  readonly #tops: Uint32Array;
  readonly #bodies: InstancedModel;
  readonly #swords: InstancedModel;
  /** Of each character's top: its time, and the top of its sword. */
  readonly #time: Column<Float32Array>;
  readonly #sword: Column<Uint32Array>;
  readonly #swordsInView: Uint32Array;

  constructor(cast: Cast, herd: Herd) {
    const scene = this.#scene;
    const { model } = (this.#cast = cast);
    const { count } = (this.#herd = herd);
    const swordModel = fromObject3D(cast.sword);
    this.#time = scene.column("time", Float32Array);
    this.#sword = scene.column("sword", Uint32Array);
    this.#swordsInView = new Uint32Array(count);

    const parent = (this.#layer = scene.createNode());
    this.#tops = scene
      .instantiate(model.prefab, count, { parent, cullRadius: cast.radius })
      .slice();
    const swords = scene.instantiate(swordModel.prefab, count, { cullRadius: 0 });
    scene
      .members(this.#tops, model.offsetOf(cast.hand))
      .forEach((hand, i) => scene.reparent(swords[i], hand));
    scene.setEach(this.#tops, { columns: { sword: swords } });

    this.#bodies = new InstancedModel(scene, model);
    this.#swords = new InstancedModel(scene, swordModel);
    this.object.add(this.#bodies, this.#swords);
  }

  pose({ from, to, fade, hasProps, view }: Shot): number {
    const scene = this.#scene;
    const { clips, rest } = this.#cast.model;
    this.#place();
    const seen = view ? scene.inView(view.elements, { under: this.#layer }) : this.#tops;
    if (clips.length > 0) {
      clips[from].apply(scene, seen, this.#time, { rest });
      if (fade > 0) clips[to].apply(scene, seen, this.#time, { weight: fade, rest });
    }
    this.#bodies.draw(seen);

    this.#swords.visible = hasProps;
    if (hasProps) {
      for (let i = 0; i < seen.length; i++) this.#swordsInView[i] = this.#sword.values[seen[i]];
      this.#swords.draw(this.#swordsInView.subarray(0, seen.length));
    }
    return seen.length;
  }

  /** The place in the herd of the first character on the ray, or −1. */
  pick({ origin, direction }: Ray): number {
    this.#place();
    const index = new SpatialIndex(this.#scene);
    index.build(this.#tops, 0.4 * SIZE);
    const hit = index.raycast(origin, direction);
    return hit ? this.#tops.indexOf(hit.index) : -1;
  }

  dispose(): void {
    this.object.removeFromParent();
    this.#bodies.dispose();
    this.#swords.dispose();
    this.#scene.dispose();
  }

  #place(): void {
    const { positions, rotations, times } = this.#herd;
    this.#scene.setWorldPoses(this.#tops, positions, rotations);
    this.#scene.setEach(this.#tops, { columns: { time: times } });
  }
}
