export { quaternionsOfTurns, turnsNear } from "./euler";
export { updateLocal } from "./stage";
export { displayedSlot } from "./ticks";
