export { isUniform } from "./bytes";
export { cosine, direction, sine, tangent } from "./trig";
