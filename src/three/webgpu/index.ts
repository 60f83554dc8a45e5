export { fromObject3D, type Model } from "../model.js";
export type { InstancedModelOptions } from "../options.js";
export { InstancedModel } from "./nodes.js";
