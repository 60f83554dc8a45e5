export { addEntries } from "./entries";
export { fillGrid } from "./grid";
export { findNearest } from "./nearest";
export { beginPairs, findPairs } from "./pairs";
