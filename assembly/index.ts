// The kernel's exports. They are private to the package; src/kernel/exports.ts gives their types.

export { covers, measure, measureSubtree } from "./bounds";
export { copyBytes, isUniform } from "./bytes";
export { listReported, report } from "./changes";
export { addToChecksum } from "./checksum";
export { updateLocal } from "./locals";
export { prepare } from "./matrices";
export { buildOrder } from "./order";
export { keepCovering, packMat4, selectDrawn } from "./query";
export { listUnmarked, readWorld } from "./read";
export { linkNodes, listNodes } from "./tree";
export { cosine, direction, sine, tangent } from "./trig";
export { markRange, refresh } from "./update";
