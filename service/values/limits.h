/* limits.h: the bounds on what one request may ask of a world. docs/api.md lists them for users. */
#pragma once

#include "service/base/status.h"
#include "service/voxel/grid/coords.h"

#include <stddef.h>

enum {
    LIMIT_OPS = 100000,
    LIMIT_VOXELS_VISITED = 1 << 27,
    LIMIT_REGION_VOXELS = 1 << 26,
    LIMIT_HEIGHTMAP_COLUMNS = 1 << 22,
    LIMIT_CHUNKS = 65536,
    LIMIT_SCATTERED_CHUNKS = 8192, /* that hold something, in an import whose box has no limit */
    LIMIT_FILE_BYTES = 256 << 20,  /* an import, also once unpacked; and a .glb */
    LIMIT_META_BYTES = 4096,
    LIMIT_DATUM_BYTES = 64 << 10,
    LIMIT_DATA_BYTES = 64 << 20, /* that one edit writes, or one export or list of changes holds */
    LIMIT_LABEL_BYTES = 255,
    LIMIT_RAYS = 65536,
    LIMIT_RAY_LENGTH = 16384,
    LIMIT_BATCH_NODES = 1024,
    LIMIT_CHANGE_RUNS = 1 << 21,
    LIMIT_COMMITS_SCANNED = 1 << 22,
    LIMIT_FORK_DEPTH = 64,
    LIMIT_WORLDS = 100000,
    LIMIT_WORLD_NAME_BYTES = 64,
    LIMIT_WRITERS_BLOCK_TYPES = 49152, /* past this, only an admin adds states */
    LIMIT_CONFLICTS_LISTED = 1000,
    LIMIT_ZONES = 65536,
    LIMIT_ZONE_WRITERS_BYTES = 4096,
    LIMIT_TAGS = 4096,
    LIMIT_NAME_BYTES = 64, /* of a tag or a zone */
    LIMIT_PATTERNS = 1024, /* in one list of blocks */
    LIMIT_BLOCK_META_BYTES = 4096,
    LIMIT_TEXTURES = 4096,
    LIMIT_TEXTURE_BYTES = 1 << 20,
    LIMIT_TEXTURE_SIDE = 1024,
    LIMIT_HEIGHTMAP_SIDE = 8193, /* terrain tools often save a power of two, plus one */
    LIMIT_BATCH_EDITS = 4096,
    LIMIT_PICTURE_SIDE = 4096,
    LIMIT_PICTURE_RAYS = 1 << 25,
    LIMIT_PICTURE_BOX_SIDE = 1 << 17,
    LIMIT_PICTURE_BYTES = 512 << 20, /* of the land, light and textures that it holds */
    LIMIT_WAITING_EDITS = 8192,
};

/* STATUS_TOO_LARGE past the limit. `what` starts the message, as in "the region". */
Status limit_voxels(const char *what, uint64_t voxels, uint64_t limit);
Status limit_chunks(const char *what, uint64_t chunks);
Status limit_data(const char *what, size_t bytes);
Status limit_commits(const char *what, int64_t commits);
/* Voxels and chunks. */
Status limit_box(const char *what, VoxelBox box, uint64_t voxel_limit);
