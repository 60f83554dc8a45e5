// The game: two teams of rigged nodes, in pairs that charge, trade blows, fall and come back.

import type { Camera, Object3D } from "three";
import { Rig, Scene } from "worldmatrix";
import type { Cast, Roles } from "./cast.js";

export const TEAMS = [0xff7a6b, 0x6bb5ff];
/** Seconds: of a fade between clips, and that the fallen lie still, and then take to vanish. */
export const FADE = 0.2;
const [LIE, VANISH] = [1.5, 1];

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** How far from the middle of its duel a fighter stands. */
const REACH = 0.75;

/** The same numbers from 0 to 1 in every run. */
const scatter = (n: number) => (n * 0.618034) % 1;

export class Battle {
  readonly scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  readonly cast: Cast;
  readonly roles: Roles;
  readonly rig: Rig;
  /** Fighters 2n and 2n + 1 fight one another. */
  readonly fighters: Uint32Array;
  /** 0 stands, 1 walks and 2 runs. */
  readonly speed = this.scene.column("speed", Float32Array);
  /** The blend's clips, by rising speed. */
  readonly gaits: { clip: number; speed: number }[] = [];
  readonly #number = this.scene.column("number", Uint32Array);
  /** By a fighter's number. `rests` counts down to its next blow, or to its return. */
  readonly #gaps: Float32Array;
  readonly #rests: Float32Array;
  readonly #health: Int8Array;
  readonly #props: { x: Float32Array; alpha: Float32Array };
  #rounds = 0;

  constructor(cast: Cast, roles: Roles, count: number) {
    const { prefab, clips } = (this.cast = cast).model;
    const { idle, walk, run, attack } = (this.roles = roles);
    for (const [speed, clip] of [idle, walk, run].entries())
      if (clips[clip] && !this.gaits.some((each) => each.clip === clip))
        this.gaits.push({ clip, speed });
    const stops = Object.fromEntries(
      this.gaits.map(({ clip, speed }) => [clips[clip].name, speed]),
    );
    const blow = clips[attack];
    this.rig = new Rig(this.scene, {
      ...{ name: "fighter", prefab, clips },
      blends: this.gaits.length > 0 ? { [cast.blendName]: { by: this.speed, clips: stops } } : {},
      layers: { arms: { mask: [cast.model.offsetOf(cast.torso)] } },
      events: blow ? [{ clip: blow.name, name: "hit", time: 0.5 * blow.duration }] : [],
    });

    this.fighters = this.rig.spawn(count, { y: cast.lift, cullRadius: cast.radius });
    const each = (of: (i: number) => number) => Array.from(this.fighters, (_, i) => of(i));
    this.scene.setEach(this.fighters, {
      z: each((i) => middleOf(i, Math.sin)),
      tint: each((i) => TEAMS[i % 2]),
      columns: { number: each((i) => i) },
    });
    this.fighters.forEach((node, i) =>
      this.scene.node(node).setQuaternion({ x: 0, y: i % 2 ? -1 : 1, z: 0, w: 1 }),
    );
    [this.#gaps, this.#rests] = [new Float32Array(count), new Float32Array(count)];
    this.#health = new Int8Array(count);
    this.#props = { x: new Float32Array(count), alpha: new Float32Array(count) };
    this.fighters.forEach((_, i) => this.#enter(i));
    this.step(0, 0);
  }

  numberOf(node: number): number {
    return this.#number.values[node];
  }

  /** No one goes faster than `topSpeed`. */
  step(seconds: number, topSpeed: number): void {
    const { rig, fighters } = this;
    const [attack, fall] = [this.roles.attack, this.roles.fall].map(
      (i) => this.cast.model.clips[i],
    );
    const [gaps, rests, health, speeds] = [
      this.#gaps,
      this.#rests,
      this.#health,
      this.speed.values,
    ];
    const striking = [];
    for (let i = 0; i < fighters.length; i++) {
      const node = fighters[i];
      rests[i] -= seconds;
      if (health[i] <= 0 && rests[i] < 0) this.#enter(i);
      const wanted = gaps[i] > 0 ? Math.min(topSpeed, 1 + gaps[i] / 2) : 0;
      speeds[node] += (wanted - speeds[node]) * Math.min(1, 6 * seconds);
      gaps[i] = Math.max(0, gaps[i] - seconds * this.groundSpeed(speeds[node]));
      this.#props.x[i] = middleOf(i, Math.cos) + (i % 2 ? 1 : -1) * (REACH + gaps[i]);
      this.#props.alpha[i] = health[i] > 0 ? 1 : Math.min(1, rests[i] / VANISH);
      const areEngaged = gaps[i] + gaps[i ^ 1] === 0 && health[i] > 0 && health[i ^ 1] > 0;
      if (!attack || !areEngaged || rests[i] > 0) continue;
      striking.push(node);
      rests[i] = attack.duration + 0.3 + scatter(this.#rounds++);
    }
    this.scene.setEach(fighters, this.#props);
    if (attack) rig.play(striking, attack.name, { layer: "arms", loop: false, fade: FADE });
    rig.advance(seconds);
    if (!attack) return;

    rig.stop(rig.ended(attack.name), { layer: "arms", fade: FADE });
    for (const node of rig.fired("hit")) {
      const foe = this.numberOf(node) ^ 1;
      if (health[foe ^ 1] <= 0 || health[foe] <= 0 || --health[foe] > 0) continue;
      // The clip holds its last pose while the fighter lies there.
      rests[foe] = (fall?.duration ?? 0) + LIE + VANISH;
      rig.stop([fighters[foe]], { layer: "arms", fade: FADE });
      if (fall) rig.play([fighters[foe]], fall.name, { loop: false, fade: FADE });
    }
  }

  /** The place in `gaits` of the slower clip that plays at a speed, plus the share of the next. */
  gaitAt(speed: number): number {
    const { gaits } = this;
    let i = 0;
    while (i + 1 < gaits.length && gaits[i + 1].speed <= speed) i++;
    return i + 1 < gaits.length
      ? i + Math.max(0, speed - gaits[i].speed) / (gaits[i + 1].speed - gaits[i].speed)
      : i;
  }

  /** Units a second, as far as the feet carry it: the blend's mean stride over its mean duration. */
  groundSpeed(speed: number): number {
    if (this.gaits.length === 0) return 0;
    const gait = this.gaitAt(speed);
    const [from, to] = [this.gaits[Math.floor(gait)].clip, this.gaits[Math.ceil(gait)].clip];
    const { strides, model } = this.cast;
    const mix = (a: number, b: number) => a + (b - a) * (gait % 1);
    return (
      mix(strides[from], strides[to]) /
      (mix(model.clips[from].duration, model.clips[to].duration) || 1)
    );
  }

  #enter(i: number): void {
    const luck = scatter(this.#rounds++);
    // Those who cannot walk start within reach.
    this.#gaps[i] = this.groundSpeed(2) > 0 ? 9 * luck * luck : 0;
    this.#health[i] = 1 + 3 * scatter(7 * this.#rounds);
    this.#rests[i] = luck;
    if (this.gaits.length > 0)
      this.rig.play([this.fighters[i]], this.cast.blendName, { time: luck });
  }
}

/** Duels lie on a spiral, so that more of them only add to its rim. */
const middleOf = (i: number, wave: (angle: number) => number) =>
  2.8 * Math.sqrt(i >> 1) * wave(GOLDEN_ANGLE * (i >> 1));

/** A way to show a battle. */
export interface Crowd {
  readonly object: Object3D;
  /** Poses those whom a camera sees, for the next render. */
  pose(camera: Camera): void;
  dispose(): void;
}
