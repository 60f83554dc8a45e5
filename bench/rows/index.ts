// Every row of the benchmark, by topic.

import type { Row } from "../row.js";
import { BATTLE } from "./battle.js";
import { CROWD } from "./crowd.js";
import { CULLING } from "./culling.js";
import { DRAWING } from "./drawing.js";
import { FRAMES } from "./frames.js";
import { HORDE } from "./horde.js";
import { LISTS } from "./lists.js";
import { MEMORY } from "./memory.js";
import { PICKING } from "./picking.js";
import { QUERY_ROWS } from "./queries.js";
import { PROXIMITY } from "./proximity.js";
import { RIGS } from "./rigs.js";
import { SNAPSHOTS } from "./snapshots.js";
import { SPINE } from "./spine.js";
import { STRUCTURE } from "./structure.js";
import { THREADS } from "./threads.js";
import { UPDATES } from "./updates.js";
import { WORKERS } from "./workers.js";
import { Y_SORTING } from "./y-sorting.js";

export const ROWS: Row<unknown>[] = [
  ...HORDE,
  ...CROWD,
  ...RIGS,
  ...BATTLE,
  ...SPINE,
  ...FRAMES,
  ...UPDATES,
  ...STRUCTURE,
  ...LISTS,
  ...DRAWING,
  ...CULLING,
  ...Y_SORTING,
  ...PICKING,
  ...PROXIMITY,
  ...QUERY_ROWS,
  ...MEMORY,
  ...SNAPSHOTS,
  ...WORKERS,
  ...THREADS,
];
