export { listReported } from "./changes";
export { inheritedMatrix, prepare } from "./compose";
export { forgetSurvey } from "./edits";
export { markListed, markRange } from "./marks";
export { freshen } from "./read";
export { refresh, update } from "./refresh";
export { keepPoses, markBlended, teleport, teleportListed } from "./ticks";
export { listUnmarked } from "./unmarked";
export { freshenInstances } from "./instances";
