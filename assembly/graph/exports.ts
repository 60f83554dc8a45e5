export { checkInvariants } from "./invariants";
export { copyToInstances, destroyListed, linkInstances, replaceWithMembers } from "./lifetime";
export { attach, move, placeAmongSiblings, reorder, rewindArrivals } from "./links";
export { areWithin, isWithin, scatter, shift } from "./lists";
