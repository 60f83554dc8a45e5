// The same battle drawn by three.js alone: a clone and an AnimationMixer for each fighter.

import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { type Battle, type Crowd, FADE, TEAMS } from "./battle.js";
import type { Cast } from "./cast.js";

/** A mixer has no masks, so each clip is cut in two: the torso's tracks, and the others. */
function halvesOf({ object, torso, animations }: Cast): THREE.AnimationClip[][] {
  const upper = new Set<unknown>();
  torso.traverse((each) => upper.add(each));
  const isUpper = ({ name }: THREE.KeyframeTrack) =>
    upper.has(
      THREE.PropertyBinding.findNode(object, THREE.PropertyBinding.parseTrackName(name).nodeName),
    );
  return animations.map(({ name, duration, tracks }) =>
    [true, false].map(
      (half) =>
        new THREE.AnimationClip(
          name,
          duration,
          tracks.filter((track) => isUpper(track) === half),
        ),
    ),
  );
}

function actorOf({ object, hand, sword }: Cast) {
  const [originals, copies]: THREE.Object3D[][] = [[], []];
  const body = clone(object);
  object.traverse((each) => originals.push(each));
  body.traverse((each) => copies.push(each));
  // Tracks know an unnamed object by its uuid.
  copies.forEach((copy, i) => Object.assign(copy, { uuid: originals[i].uuid }));
  if (hand) copies[originals.indexOf(hand)].add(sword.clone());
  const meshes: [THREE.Mesh, THREE.Mesh["material"]][] = [];
  body.traverse((each) => {
    // The crowd is culled by whole fighters, before they are animated.
    each.frustumCulled = false;
    if (each instanceof THREE.Mesh) meshes.push([each, each.material]);
  });
  const playing = new Set<THREE.AnimationAction>();
  return {
    top: new THREE.Group().add(body),
    mixer: new THREE.AnimationMixer(body),
    meshes,
    playing,
  };
}

export class StockCrowd implements Crowd {
  readonly object = new THREE.Group();
  readonly #battle: Battle;
  readonly #actors: ReturnType<typeof actorOf>[];
  readonly #halves: THREE.AnimationClip[][];
  /** The attack has its own copy, since the same clip may also be a gait. */
  readonly #attack?: THREE.AnimationClip;
  /** By the model's material, the team and the alpha in eighths. */
  readonly #materials = new Map<string, THREE.Material>();

  constructor(battle: Battle) {
    this.#battle = battle;
    this.#actors = Array.from(battle.fighters, () => actorOf(battle.cast));
    this.#halves = halvesOf(battle.cast);
    this.#attack = this.#halves[battle.roles.attack]?.[0].clone();
  }

  /** Copies what each fighter is doing from the game, which is no work of three.js's. */
  prepare(): void {
    const battle = this.#battle;
    const { scene, rig, gaits, roles } = battle;
    this.#actors.forEach(({ top, mixer, meshes, playing }, i) => {
      const index = battle.fighters[i];
      const { x, y, z, alpha } = scene.node(index);
      top.position.set(x, y, z);
      top.rotation.y = (i % 2 ? -0.5 : 0.5) * Math.PI;
      for (const [mesh, own] of meshes) {
        const dress = (material: THREE.Material) =>
          this.#dress(material, i % 2, Math.round(8 * alpha));
        mesh.material = Array.isArray(own) ? own.map(dress) : dress(own);
      }

      const stale = new Set(playing);
      const play = (clip: THREE.AnimationClip, time: number, weight: number) => {
        if (weight === 0) return;
        const action = Object.assign(mixer.clipAction(clip).play(), { time, weight, paused: true });
        playing.add(action);
        stale.delete(action);
      };
      const [base, arms] = [rig.stateOf(index), rig.stateOf(index, "arms")];
      const striking = arms ? Math.min(1, arms.time / FADE) : 0;
      if (arms && this.#attack) play(this.#attack, arms.time, striking);
      const gait = battle.gaitAt(battle.speed.values[index]);
      const mixed = gaits.map(({ clip }, k) => [clip, Math.max(0, 1 - Math.abs(gait - k))]);
      for (const [clip, weight] of !base ? [] : base.loop ? mixed : [[roles.fall, 1]]) {
        const [upper, lower] = this.#halves[clip];
        const time = (base?.time ?? 0) * (base?.loop ? upper.duration : 1);
        play(upper, time, weight * (1 - striking));
        play(lower, time, weight);
      }
      for (const action of stale) playing.delete(action.stop());
    });
  }

  pose(camera: THREE.Camera): void {
    const view = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    const frustum = new THREE.Frustum().setFromProjectionMatrix(view, camera.coordinateSystem);
    const sphere = new THREE.Sphere(undefined, this.#battle.cast.radius);
    // A hidden child would still have its matrices computed, so only those in view are children.
    const { children } = this.object;
    children.length = 0;
    for (const { top, mixer } of this.#actors) {
      sphere.center.copy(top.position);
      if (!frustum.intersectsSphere(sphere)) continue;
      children.push(top);
      mixer.update(0);
    }
  }

  dispose(): void {
    for (const material of this.#materials.values()) material.dispose();
    for (const { meshes } of this.#actors)
      for (const [mesh] of meshes) if (mesh instanceof THREE.SkinnedMesh) mesh.skeleton.dispose();
  }

  #dress(source: THREE.Material, team: number, eighths: number): THREE.Material {
    const key = `${source.uuid} ${team} ${eighths}`;
    let material = this.#materials.get(key) as THREE.MeshLambertMaterial | undefined;
    if (material) return material;
    material = source.clone() as THREE.MeshLambertMaterial;
    material.color.multiply(new THREE.Color(TEAMS[team]));
    material.opacity *= eighths / 8;
    material.alphaHash ||= eighths < 8 && !material.transparent;
    this.#materials.set(key, material);
    return material;
  }
}
