// The kernel's exports. They are private to the package; src/kernel/exports.ts gives their types.

export { settleCues } from "./animate/cues";
export { freshenInstances } from "./animate/instances";
export { packColors } from "./derive/colors";
export {
  anyCollapsed,
  inheritsSingular,
  isCollapsed,
  isFlattened,
  isSingular,
} from "./derive/singular";
export { covers, keepCovering, measure, measureSubtree, reachOf } from "./draw/bounds";
export { chooseCandidates, encloseSubtree, listInView } from "./draw/candidates";
export { stageRuns } from "./draw/direct";
export { keptCount } from "./draw/few";
export { listDrawn, orderKept } from "./draw/order";
export { dropFlattened, gatherQuads, gatherWords, packQuads } from "./draw/output";
export { gatherStaged, orderStaged } from "./draw/staged";
export { distanceOnRay } from "./draw/view";
export { checkInvariants } from "./graph/invariants";
export {
  copyToInstances,
  destroyListed,
  findSmallerInstance,
  linkInstances,
  linkNode,
  replaceWithMembers,
} from "./graph/lifetime";
export { attach, move, placeAmongSiblings, reorder, rewindArrivals } from "./graph/links";
export { areWithin, isWithin, scatter } from "./graph/lists";
export { leastTurnsOf, quaternionsOfTurns, turnsNear } from "./local/euler";
export { updateLocal } from "./local/stage";
export { displayedSlot } from "./local/ticks";
export { isUniform } from "./math/bytes";
export { sortPairs } from "./math/sort";
export { cosine, direction, sine, tangent } from "./math/trig";
export { mirroredAxes } from "./pose/frame";
export { lookAtListed } from "./pose/look";
export { areQuaternions, placeListed } from "./pose/place";
export { worldPositions } from "./pose/positions";
export { quaternionOfAxes } from "./pose/turn";
export { listReported } from "./propagate/changes";
export { inheritedMatrix, prepare } from "./propagate/compose";
// scripts/kernel.js writes a hash over the zeros, by which the wrapper knows its own kernel.
export { prepare as build0000000000000000 } from "./propagate/compose";
export { forgetSurvey } from "./propagate/edits";
export { markListed, markRange } from "./propagate/marks";
export { freshen } from "./propagate/read";
export { refresh, update } from "./propagate/refresh";
export { keepPoses, markBlended, teleport, teleportListed } from "./propagate/ticks";
export { listUnmarked } from "./propagate/unmarked";
export { addToChecksum } from "./snapshot/checksum";
export { listFlagged, packColumn, unpackColumn } from "./snapshot/columns";
export { linkNodes, listNodes } from "./snapshot/tree";
export { addEntries } from "./spatial/entries";
export { fillGrid } from "./spatial/grid";
export { findNearest } from "./spatial/nearest";
export { beginPairs, findPairs } from "./spatial/pairs";
export { playCues } from "./threads/cues";
export { redoChunk, runChunk, settleChunk } from "./threads/jobs";
export { writePalettes } from "./threads/palettes";
export { selectCandidates } from "./threads/select";
