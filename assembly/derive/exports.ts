export { packColors } from "./colors";
export { inheritsSingular, isCollapsed, isFlattened, isSingular, mayBeFlattened } from "./singular";
