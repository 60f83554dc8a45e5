export { wrapTimes, writePoses } from "./apply";
export { findMembers } from "./members";
export { writePalettes } from "./palettes";
export { sampleTimes } from "./sample";
export { chooseInstances, markLeftOut } from "./instances";
