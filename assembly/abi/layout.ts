// What a scene tells its kernel, as imports. src/schema/ decides all of it, and explains the names.

export declare const is3d: bool;
export declare const usesQuaternions: bool;

/** See src/schema/conventions.ts. */
export declare namespace trait {
  const formula: i32;
  const pivotsAtAnchor: bool;
  const swapsSkews: bool;
  const drawsNegativeZBehind: bool;
}

/** The byte address of each column of src/schema/columns.ts. */
export declare namespace column {
  const x: usize;
  const y: usize;
  const z: usize;
  const angle: usize;
  const rotationX: usize;
  const rotationY: usize;
  const quaternionX: usize;
  const quaternionY: usize;
  const quaternionZ: usize;
  const quaternionW: usize;
  const scaleX: usize;
  const scaleY: usize;
  const scaleZ: usize;
  const skewX: usize;
  const skewY: usize;
  const anchorX: usize;
  const anchorY: usize;
  const width: usize;
  const height: usize;
  const split: usize;
  const additional: usize;
  const zIndex: usize;
  const globalZIndex: usize;
  const arrival: usize;
  const alpha: usize;
  const tint: usize;
  const cullRadius: usize;
  const member: usize;
  const generation: usize;
  const flags: usize;
  const drawFlags: usize;

  const parent: usize;
  const parentView: usize;
  const firstChild: usize;
  const nextSibling: usize;
  const previousSibling: usize;
  const childCount: usize;

  const local: usize;
  const world: usize;
  const dirty: usize;
  const dirtyGroups: usize;
  const round: usize;
  const span: usize;
  const order: usize;
  const offset: usize;
  const collapsed: usize;
  const surveys: usize;
  const changeBits: usize;
  const changeGroups: usize;
  const state: usize;
  const plans: usize;
  const planned: usize;
}

/** The columns of the poses that `beginTick` kept. */
export declare namespace previous {
  const x: usize;
  const y: usize;
  const z: usize;
  const angle: usize;
  const rotationX: usize;
  const rotationY: usize;
  const quaternionX: usize;
  const quaternionY: usize;
  const quaternionZ: usize;
  const quaternionW: usize;
  const scaleX: usize;
  const scaleY: usize;
  const scaleZ: usize;
}

/** Space that all jobs share, for calls that run one at a time: see src/schema/layout.ts. */
export declare namespace shared {
  const work: usize;
  const queue: usize;
  const list: usize;
  const bulk: usize;
  const quads: usize;
  const staged: usize;
  const pairs: usize;
  const sparePairs: usize;
  const memos: usize;
  const picks: usize;
  const segments: usize;
  const candidates: usize;
  const kept: usize;
  const ranks: usize;
  const wanted: usize;
  const colors: usize;
  const known: usize;
  const histograms: usize;
  const view: usize;
  const box: usize;
  const chunk: usize;
}

/** Space through which threads work together: see threads/. */
export declare namespace team {
  const board: usize;
  const doubtful: usize;
  const farParents: usize;
  const journals: usize;
}

/** Space of this instance's own. A ranged job writes only here and to the slots of its range. */
export declare namespace scratch {
  const lanes: usize;
  const sines: usize;
  const groupSines: usize;
  const axes: usize;
  const levels: usize;
  const planes: usize;
  const matrix: usize;
  const block: usize;
  const frame: usize;
  const batch: usize;
  const fours: usize;
  /** Not an address, but the first of a group of spare slots, which takes blended poses. */
  const poseSlot: i32;
}
