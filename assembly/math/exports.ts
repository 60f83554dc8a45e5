export { isUniform } from "./bytes";
export { sortPairs } from "./sort";
export { cosine, direction, sine, tangent } from "./trig";
