export { covers, measure, measureSubtree, reachOf } from "./bounds";
export { emptyHierarchy, enterSlots, searchHierarchy } from "./bvh";
export { chooseCandidates, listInView } from "./cull";
export { orderKept } from "./order";
export { dropFlattened, gatherQuads, gatherWords, listRigs, packQuads } from "./output";
export { listShown, selectCandidates } from "./select";
export { findOutsideRadius } from "./spheres";
export { distanceOnRay } from "./view";
