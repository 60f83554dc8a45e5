export { packColors } from "./colors";
export { anyCollapsed, inheritsSingular, isCollapsed, isFlattened, isSingular } from "./singular";
