export { listColors, packColors } from "./colors";
export {
  inheritsSingular,
  isCollapsed,
  isFlattened,
  isSingular,
  listFlattened,
  mayBeFlattened,
} from "./singular";
