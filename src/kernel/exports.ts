/** WebAssembly returns 0 or 1 for a `bool`, and takes either form. */
type Bool = number | boolean;
type Address = number;

/** The functions of assembly/index.ts, where each is explained. Addresses are in bytes. */
export interface Kernel {
  // math/
  sine(degrees: number): number;
  cosine(degrees: number): number;
  tangent(degrees: number): number;
  direction(x: number, y: number): number;
  isUniform(start: Address, byteLength: number, valueBytes: number): Bool;
  sortPairs(start: Address, end: Address): void;

  // local/
  updateLocal(index: number): void;
  displayedSlot(node: number): number;
  quaternionsOfTurns(quaternions: Address, turns: Address): void;
  turnsNear(turns: Address, quaternions: Address, x: number, y: number, z: number): void;
  leastTurnsOf(turns: Address, quaternions: Address): void;

  // propagate/
  prepare(): void;
  inheritedMatrix(node: number): Address;
  markRange(start: number, end: number, marks: number): void;
  markListed(list: Address, count: number, marks: number): void;
  forgetSurvey(node: number): void;
  refresh(): Bool;
  freshen(node: number): void;
  update(): number;
  listReported(out: Address): number;
  listUnmarked(slotCount: number): number;
  keepPoses(start: number, end: number): void;
  markBlended(start: number, end: number): void;
  teleport(node: number): void;
  teleportListed(list: Address, count: number): void;

  // pose/
  worldPositions(list: Address, count: number, out: Address): void;
  mirroredAxes(node: number): number;
  quaternionOfAxes(quaternions: Address, ...xAndYAxes: number[]): void;
  lookAtListed(
    count: number,
    points: Address,
    step: number,
    axis: number,
    sign: number,
    up: Address,
    spare: Address,
  ): number;
  placeListed(count: number, points: Address, turns: Address, spare: Address): number;
  areQuaternions(values: Address, count: number): Bool;

  // graph/
  attach(node: number, parent: number): void;
  move(node: number, parent: number): void;
  placeAmongSiblings(node: number, place: number): void;
  reorder(node: number): void;
  rewindArrivals(): void;
  copyToInstances(
    column: Address,
    slotBytes: number,
    size: number,
    tops: Address,
    count: number,
  ): void;
  linkNode(node: number, parent: number): void;
  linkInstances(size: number, tops: Address, count: number, parent: number): void;
  destroyListed(list: Address, count: number): number;
  findSmallerInstance(list: Address, count: number, size: number): number;
  replaceWithMembers(list: Address, count: number, offset: number): void;
  isWithin(list: Address, count: number, least: number, most: number): Bool;
  areWithin(values: Address, count: number, limit: number): Bool;
  scatter(column: Address, list: Address, count: number, values: Address, step: number): void;

  // animate/
  freshenInstances(tops: Address, count: number, size: number): void;
  settleCues(
    count: number,
    seconds: Address,
    weights: Address,
    duration: number,
    loops: Bool,
  ): number;
  playCues(
    first: number,
    last: number,
    seconds: Address,
    weights: Address,
    pages: Address,
    targets: Address,
    end: Address,
    marks: number,
  ): void;
  writePalettes(
    tops: Address,
    count: number,
    joints: Address,
    binds: Address,
    jointCount: number,
    out: Address,
    stride: number,
  ): void;

  // threads/
  runChunk(chunk: number, settled: number, thread: number): void;
  redoChunk(chunk: number, thread: number): void;
  settleChunk(chunk: number): void;

  // derive/
  isCollapsed(node: number): Bool;
  isSingular(node: number): Bool;
  inheritsSingular(node: number): Bool;
  isFlattened(node: number): Bool;
  anyCollapsed(): Bool;
  packColors(list: Address, count: number, out: Address): void;

  // draw/
  measure(matrix: Address, index: number): Bool;
  measureSubtree(top: number, fromWorld: Address): Bool;
  reachOf(x: number, y: number): number;
  covers(index: number, x: number, y: number): Bool;
  keepCovering(list: Address, count: number, x: number, y: number): number;
  distanceOnRay(node: number): number;
  encloseSubtree(top: number): void;
  listInView(kind: number, parent: number): number;
  chooseCandidates(top: number, kind: number, heedsRadii: boolean, mayBeDirect: boolean): Bool;
  stageRuns(colors: boolean): number;
  orderStaged(indices: Address, colors: Address): void;
  gatherStaged(count: number, out: Address): void;
  selectCandidates(
    start: number,
    end: number,
    kind: number,
    indices: Address,
    quads: Address,
  ): number;
  orderKept(top: number, keptCount: number): number;
  listDrawn(): number;
  keptCount(): number;
  dropFlattened(count: number, nodes: Address, onScreen: Bool): number;
  gatherWords(positions: Address, count: number, source: Address, out: Address): void;
  gatherQuads(picks: Address, count: number, out: Address): void;
  packQuads(list: Address, count: number, out: Address, asMat4: Bool): void;

  // spatial/
  addEntries(
    nodes: Address,
    generations: Address,
    radii: Address,
    kept: number,
    list: Address,
    count: number,
    given: Address,
  ): number;
  fillGrid(
    count: number,
    hasRadii: boolean,
    members: number,
    size: number,
    least: number,
    most: number,
  ): void;
  beginPairs(areAlike: boolean, least: number, most: number, credit: number): void;
  findPairs(list: Address, count: number): Bool;
  findNearest(list: Address, count: number): void;

  // snapshot/
  addToChecksum(checksum: number, byteLength: number): number;
  listNodes(slotCount: number): void;
  linkNodes(count: number): void;
  listFlagged(column: Address, mask: number, value: number, end: number, out: Address): number;
  packColumn(column: Address, slotBytes: number, flag: number, end: number, out: Address): number;
  unpackColumn(
    column: Address,
    slotBytes: number,
    flag: number,
    end: number,
    source: Address,
  ): void;
}
