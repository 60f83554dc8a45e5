export { wrapTimes, writePoses } from "./apply";
export { findMembers } from "./members";
export { writePalettes } from "./palettes";
export { sampleEach } from "./sample";
export { chooseInstances, markLeftOut } from "./instances";
