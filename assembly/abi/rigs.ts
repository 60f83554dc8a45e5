// How a Rig reaches the kernel. Both asc and tsc compile this file. Sizes and offsets are in bytes.
//
// A batch of nodes is posed at a time, in the blocks of a workspace. A block has four nodes, one in each lane
// of the vectors that are the fields of a record for each part. A plan lists the bundles to sample for one
// kind of job, and the steps from those to its result.

/** How many blocks a batch has at most, and so how many nodes. A word must have a bit for each of those. */
export const BLOCKS = 8;
export const LANES = 4 * BLOCKS;

// A rig.
/** The address of the first thread's workspace. The others follow. */
export const RIG_SPACE = 0;
export const RIG_BLOCK_BYTES = 4;
/** Where a block has a pose for each lane. */
export const RIG_POSES = 8;
export const RIG_POSE_BYTES = 12;
/** The address of the rest pose. */
export const RIG_REST = 16;
/** The address of its table of motions: see motions.ts. */
export const RIG_MOTIONS = 20;
/** The address of two words for each input: that of its first float32, and the step to the next node's. */
export const RIG_INPUTS = 24;
/** The address of two words for each layer: that of slot 0's play, or 0 if it is unused, and of its fade. */
export const RIG_LAYERS = 28;
export const RIG_LAYER_COUNT = 32;
/** The address of an item for the curve of root motion, or 0. */
export const RIG_TRAVEL = 36;
/** During a pack: how many lanes are filled, and 1 or the next rig in the list of those that have any. */
export const RIG_FILLED = 40;
export const RIG_NEXT = 44;
/** And the address of the plan for it, and the most quads that gives a node. */
export const RIG_PLAN = 48;
export const RIG_QUADS = 52;
export const RIG_BYTES = 56;

/** The size of what assembly/rig/state.ts keeps for a node on one layer. */
export const PLAY_BYTES = 24;
export const FADE_BYTES = 64;

// A block.
// A vector may be stored at any lane of the entries, the ranks and the cursors, so each has room behind it.
/** Each lane's place in the job's list, and among its rigged entries. */
export const SPACE_ENTRIES = 0;
export const SPACE_RANKS = 32;
/** Takes the unused lanes of a bundle. */
export const SPACE_TRASH = 16;
/** Where each lane writes next, and where it began: an address or, in a pack, a place among the quads. */
export const SPACE_CURSORS = 64;
export const SPACE_STARTS = 80;
/** In the first block: the Batch of assembly/rig/records.ts. */
export const SPACE_BATCH = 96;
/** Three vectors for a part that is being aimed: the way to its target, and the lanes that turn. */
export const SPACE_AIM = 128;
/** Three bundles of quaternions, or the local matrix of the part that is being placed. */
export const SPACE_SPARE = 192;
/** The record of offset 0, which is the node. Those of the other offsets follow. */
export const SPACE_PARTS = 384;

// A part's record. The inputs come first.
export const X = 0;
export const Y = 16;
export const Z = 32;
/** `angle`, `rotationX` and `rotationY`, or the quaternion. */
export const TURN = 48;
/** In 2D, the sine pair that a part has been aimed to. */
export const AIMED = 64;
export const SCALE = 112;
export const SKEW = 160;
export const ANCHOR = 192;
export const SIZE = 224;
/** Matrices, laid out as local/axes.ts has them. */
export const LOCAL = 256;
export const WORLD = 448;
/** Red, green and blue from 0 to 255, and alpha. */
export const TINT = 640;
/** The product of those down the tree, each to 255; and that as four bytes. */
export const COLOR = 704;
export const COLOR_WORD = 768;
export const VISIBLE = 784;
/** All ones where the part and its ancestors are visible. */
export const SHOWN = 800;
/** All ones where its world matrix may be singular. */
export const COLLAPSED = 816;
export const Z_INDEX = 832;
export const GLOBAL_Z = 848;
/** In the order of the tree: the place of its subtree's first quad, and of its own. */
export const FIRST_PLACE = 864;
export const PLACE = 880;
/** These three are not vectors, but what the columns of those names have for a node. */
export const SPLIT = 896;
export const FLAGS = 904;
export const ADDITIONAL = 912;
/** An odd number of cache lines. */
export const PART_BYTES = 1088;

// A plan.
/** The addresses of its routes and their end. Each is a vector's offset in a pose, and its lanes' in a block. */
export const PLAN_ROUTES = 0;
export const PLAN_ROUTES_END = 4;
export const ROUTE_BYTES = 20;
export const PLAN_STEPS = 8;
/** The address of the rig. */
export const PLAN_RIG = 12;
/** For each layer: the addresses of its items and their end, and whether it is additive. */
export const PLAN_LAYERS = 16;
export const LAYER_BYTES = 12;

// A step is a word, of its code plus 256 times its size, and then its operands: see assembly/rig/steps.ts.
export const END = 0;
export const LOAD_NODES = 1;
export const LOAD_SIZES = 2;
export const LOAD_SINGULAR = 3;
export const RESET = 4;
export const SET = 5;
export const CHOOSE = 6;
export const AIM = 7;
export const LOCAL_2D = 8;
export const LOCAL_3D = 9;
export const LOCAL_ANY = 10;
export const INHERIT = 11;
export const WORLD_2D = 12;
export const WORLD_3D = 13;
export const PAINT = 14;
export const SHOW = 15;
export const COLLAPSE = 16;
export const LOAD_COLUMN = 17;
export const LOOK_UP = 18;
export const QUAD = 19;
export const ARRANGE = 20;
export const SORT = 21;
export const JOINT = 22;
export const MATRIX = 23;
export const LOOKS = 24;
export const LOAD_COLORS = 25;
export const FILL = 26;
export const BOUND = 27;

// A job. Its first fields are the addresses of arrays that go by entry.
export const JOB_NODES = 0;
export const JOB_MATRICES = 4;
/** For a pack: the rig's number, or 0. */
export const JOB_RIGS = 8;
/** These go by rank: size and anchor, the unrounded colour, a mask for being singular, and a `childOrder` byte. */
export const JOB_SIZES = 12;
export const JOB_COLORS = 16;
export const JOB_SINGULAR = 20;
export const JOB_ORDERS = 24;
export const JOB_COUNT = 28;
/** The address of the plan or, for a pack, of a word for each rig's number that has the rig's. */
export const JOB_PLAN = 32;
/** Where the matrices go, and the size of each: of a quad's, or of all those of an entry. */
export const JOB_OUT = 36;
export const JOB_OUT_BYTES = 40;
/** Entries in a chunk, or in a stretch of a pack. */
export const JOB_STEP = 44;
/** The addresses of a pack's outputs, and of their end. */
export const JOB_OUTPUTS = 48;
export const JOB_OUTPUTS_END = 52;
/** The address of two zero words for each entry of a stretch, and one more. */
export const JOB_GAPS = 56;
/** The first of eight spare slots of the scene whose columns the kernel imports. */
export const JOB_SPARE_SLOT = 60;
/** Room for sorting. */
export const JOB_SPARE = 64;
/** One of the kinds in constants.ts, and a copy of that view. */
export const JOB_VIEW_KIND = 68;
export const JOB_VIEW = 96;
export const JOB_BYTES = 256;

// An output is one array of a pack. The first two are the matrices and the nodes. Any parts come next.
/** The size of a value. */
export const OUTPUT_SIZE = 0;
/** The addresses of the values by entry, and by quad. */
export const OUTPUT_FROM = 4;
export const OUTPUT_TO = 8;
export const OUTPUT_BYTES = 12;

/** What `scanNodes` finds, beside the bit `1 << childOrder` for each of those: that some node has a size. */
export const ANY_SIZED = 2;
