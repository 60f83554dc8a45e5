export { listColors } from "../derive/colors";
export { listSingular } from "../derive/singular";
export { advanceSet, listSet } from "./advance";
export { expand, listRigged } from "./expand";
export { addTravels, listSizes, scanNodes } from "./nodes";
export { loadRows, playListed, saveRows, stopListed } from "./play";
export { listDoubtful } from "./radius";
export { poseChunk } from "./steps";
