export { InstancedModel } from "./instanced-model.js";
export { fromObject3D, type Model } from "./model.js";
