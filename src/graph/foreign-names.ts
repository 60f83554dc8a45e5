// What other engines call our properties. A Node refuses to be assigned these, and so do props.

import { fail } from "../checks.js";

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

/** One of `ours` may have been meant, but for its case. */
export function refuseName(call: string, name: string, ours: string[] = []): never {
  const isLike = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  const instead = ours.find(isLike) ?? FOREIGN_NAMES[Object.keys(FOREIGN_NAMES).find(isLike) ?? ""];
  const remedy = instead
    ? `use ${instead}`
    : "check its spelling, or put it in userData or a column";
  fail("INVALID_ARGUMENT", call, `"${name}" is not a writable Node property; ${remedy}`);
}
