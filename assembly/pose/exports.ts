export { mirroredAxes } from "./frame";
export { lookAtListed } from "./look";
export { areQuaternions, placeListed } from "./place";
export { worldPositions } from "./positions";
export { quaternionOfAxes } from "./turn";
