export { listColors, packColors } from "./colors";
export {
  anyCollapsed,
  inheritsSingular,
  isCollapsed,
  isFlattened,
  isSingular,
  listFlattened,
  mayBeFlattened,
} from "./singular";
