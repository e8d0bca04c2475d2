/* covers.h: a world's covers and edited nodes, which follow from its voxels, worked out afresh.
 * Private to this folder. Threads: one, while nothing else writes. */
#pragma once

#include "service/read/view.h"

/* Adds the chunks that the view's world or an ancestor has edited, in order. */
Status covers_list_chunks(const View *view, PosMap *chunks);
/* STATUS_DAMAGED unless what is stored at the view's revision is what those chunks give. Covers of format 1 pass. */
Status covers_check(const View *view, const PosMap *chunks);

/* Of every world. Each must then be rebuilt. */
Status covers_drop_all(Txn *txn, int64_t next_world_key);
/* Writes them for every revision of a world that has none. Its base's must be there. */
Status covers_rebuild(World *world);
