export { listReported } from "./changes";
export { inheritedMatrix, prepare } from "./compose";
export { markListed, markRange } from "./marks";
export { finishChunk, runChunk } from "./parallel";
export { freshen, freshenInstances, redisplay, worldMatrices } from "./read";
export { endSweep, refresh, sweep, update } from "./refresh";
export { noteRadius } from "./rounds";
export { keepPoses, markBlended, teleport, teleportListed } from "./ticks";
export { listUnmarked } from "./unmarked";
