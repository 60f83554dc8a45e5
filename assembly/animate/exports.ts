export { settleCues } from "./cues";
export { writePalettes } from "./palettes";
export { playCues } from "./sample";
