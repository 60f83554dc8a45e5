export { addEntries } from "./entries";
export { fillGrid } from "./grid";
export { findNearest, searchNearest } from "./nearest";
export { beginPairs, findPairs } from "./pairs";
export { countDeferred } from "./broad-phase";
export { findSweeps } from "./sweeps";
export { growTree } from "./tree";
export { isPagePlain } from "./probes";
