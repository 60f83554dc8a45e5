export { addToChecksum } from "./checksum";
export { listFlagged, packColumn, unpackColumn } from "./columns";
export { linkNodes, listNodes } from "./tree";
