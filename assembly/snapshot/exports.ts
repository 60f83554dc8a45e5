export { addToChecksum } from "./checksum";
export { linkNodes, listFlagged, listNodes } from "./lists";
