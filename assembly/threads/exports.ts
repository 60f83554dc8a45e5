export { redoChunk, runChunk, settleChunk } from "./jobs";
export { selectCandidates } from "./select";
