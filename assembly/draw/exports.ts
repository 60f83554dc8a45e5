export { covers, keepCovering, measure, measureSubtree, reachOf } from "./bounds";
export { chooseCandidates, encloseSubtree, listInView } from "./candidates";
export { stageRuns } from "./direct";
export { keptCount } from "./few";
export { listDrawn, orderKept } from "./order";
export { dropFlattened, gatherQuads, gatherWords, packQuads } from "./output";
export { gatherStaged, orderStaged } from "./staged";
export { distanceOnRay } from "./view";
export { selectRange as selectCandidates } from "./select";
