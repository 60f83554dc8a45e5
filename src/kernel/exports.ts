/** WebAssembly returns 0 or 1 for a `bool`, and takes either form. */
type Bool = number | boolean;

/** The functions of assembly/index.ts, where each is explained. Addresses are in bytes. */
export interface Kernel {
  prepare(): void;
  markRange(start: number, end: number, marks: number): void;
  refresh(slotCount: number, queued: number, relinked: Bool): Bool;
  report(): number;
  listReported(out: number): number;

  updateLocal(index: number): void;
  readWorld(index: number): void;
  listUnmarked(slotCount: number): number;

  sine(degrees: number): number;
  cosine(degrees: number): number;
  tangent(degrees: number): number;
  direction(x: number, y: number): number;

  measure(matrix: number, index: number): Bool;
  measureSubtree(top: number): Bool;
  covers(matrix: number, index: number, x: number, y: number): Bool;
  buildOrder(hasArrivals: Bool): number;
  selectDrawn(drawnCount: number, indices: number, quads: number): number;
  keepCovering(list: number, count: number, x: number, y: number): number;
  packMat4(list: number, count: number, out: number): void;

  copyBytes(out: number, source: number, byteLength: number): void;
  isUniform(start: number, byteLength: number, valueBytes: number): Bool;
  listNodes(slotCount: number): void;
  linkNodes(count: number): void;
  addToChecksum(checksum: number, byteLength: number): number;
}
