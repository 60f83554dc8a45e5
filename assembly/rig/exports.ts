export { listColors } from "../derive/colors";
export { listFlattened } from "../derive/singular";
export { advanceListed, listSet } from "./advance";
export { expand, listRigged } from "./expand";
export { addTravels, listSizes } from "./nodes";
export { loadRows, playListed, saveRows, stopListed } from "./play";
export { poseChunk } from "./steps";
