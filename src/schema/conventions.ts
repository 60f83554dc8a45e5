// Everything in which the conventions differ. No other code asks which one a scene has.

import { COCOS, COCOS_3_2, CREATOR } from "../../assembly/abi/constants.js";
import type { Convention } from "../types.js";

export interface Traits {
  /** Which formula of assembly/local/formulas.ts makes the local matrix in 3D. */
  readonly formula: typeof CREATOR | typeof COCOS | typeof COCOS_3_2;
  /** The local matrix ends in T(−anchor), so children start at the content's corner, not its anchor. */
  readonly pivotsAtAnchor: boolean;
  readonly defaultAnchor: number;
  /** `skewX` leans the x axis, not the y axis. */
  readonly swapsSkews: boolean;
  /** Children of negative `zIndex` are drawn before their parent. */
  readonly drawsNegativeZBehind: boolean;
  /** A node whose `zIndex` is raised goes first among its new equals, not last. */
  readonly raisedGoesFirst: boolean;
  /** The three turns stand side by side in the formula, so that a quaternion can replace them. */
  readonly allowsQuaternions: boolean;
}

export const TRAITS: Record<Convention, Traits> = {
  creator: {
    formula: CREATOR,
    pivotsAtAnchor: false,
    defaultAnchor: 0.5,
    swapsSkews: false,
    drawsNegativeZBehind: false,
    raisedGoesFirst: true,
    allowsQuaternions: true,
  },
  "cocos2d-x": {
    formula: COCOS,
    pivotsAtAnchor: true,
    defaultAnchor: 0,
    swapsSkews: false,
    drawsNegativeZBehind: true,
    raisedGoesFirst: false,
    allowsQuaternions: true,
  },
  "cocos2d-x-3.2": {
    formula: COCOS_3_2,
    pivotsAtAnchor: true,
    defaultAnchor: 0,
    swapsSkews: true,
    drawsNegativeZBehind: true,
    raisedGoesFirst: false,
    allowsQuaternions: false,
  },
};

/** What a scene is, for life. */
export interface Kind {
  readonly convention: Convention;
  readonly traits: Traits;
  readonly is3d: boolean;
  readonly usesQuaternions: boolean;
}
