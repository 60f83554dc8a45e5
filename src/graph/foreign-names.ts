// What other engines call our properties. A Node refuses to be assigned these, and so do props.

import { SceneError } from "../errors.js";

export const FOREIGN_NAMES: Readonly<Record<string, string>> = {
  position: "x, y and z, or setPosition()",
  positionX: "x",
  positionY: "y",
  positionZ: "z",
  rotationZ: "angle, in counter-clockwise degrees",
  eulerAngles: "rotationX, rotationY and angle",
  quaternion: "setQuaternion()",
  scale: "scaleX, scaleY and scaleZ, or setScale()",
  skew: "skewX and skewY",
  anchor: "anchorX and anchorY",
  anchorPoint: "anchorX and anchorY",
  center: "anchorX and anchorY",
  pivot: "anchorX and anchorY",
  size: "width and height",
  contentSize: "width and height",
  opacity: "alpha, from 0 to 1",
  color: "tint, as 0xRRGGBB",
  active: "visible",
  zOrder: "zIndex",
  localZOrder: "zIndex",
  globalZOrder: "globalZIndex",
  renderOrder: "globalZIndex",
  label: "name",
  childrenCount: "childCount",
  isValid: "destroyed and destroy()",
  matrix: "setLocalMatrix()",
  localTransform: "setLocalMatrix()",
  matrixWorld: "setWorldMatrix()",
  worldMatrix: "setWorldMatrix()",
  worldPosition: "setWorldPosition()",
  worldRotation: "setWorldQuaternion()",
  worldScale: "setWorldScale()",
  forward: "lookAt()",
  columns: "set({ columns })",
};

/** `ours` is the property that was meant, if the caller knows. */
export function refuseName(call: string, name: string, ours?: string): never {
  const isLike = ([foreign]: string[]): boolean => foreign.toLowerCase() === name.toLowerCase();
  const instead = ours ?? Object.entries(FOREIGN_NAMES).find(isLike)?.[1];
  const remedy = instead
    ? `use ${instead}`
    : "check its spelling, or put it in userData or a column";
  throw new SceneError(
    "INVALID_ARGUMENT",
    `${call}: "${name}" is not a writable Node property; ${remedy}`,
  );
}
