#include "service/values/limits.h"

#include <inttypes.h>

Status limit_voxels(const char *what, uint64_t voxels, uint64_t limit)
{
    if (voxels <= limit) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE,
                "%s visits %s%" PRIu64 " voxels, and the limit is %" PRIu64 "; split it into smaller requests", what,
                voxels == UINT64_MAX ? "over " : "", voxels, limit);
}

Status limit_chunks(const char *what, uint64_t chunks)
{
    if (chunks <= LIMIT_CHUNKS) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "%s touches more chunks than the limit of %d; split it into smaller requests", what,
                LIMIT_CHUNKS);
}

Status limit_commits(const char *what, int64_t commits)
{
    if (commits <= LIMIT_COMMITS_SCANNED) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "%s looks at more commits than the limit of %d; narrow its range of revisions", what,
                LIMIT_COMMITS_SCANNED);
}

Status limit_box(const char *what, VoxelBox box, uint64_t voxel_limit)
{
    TRY(limit_voxels(what, box_volume(box), voxel_limit));
    return limit_chunks(what, box_chunk_count(box));
}

Status limit_data(const char *what, size_t bytes)
{
    if (bytes <= LIMIT_DATA_BYTES) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE, "%s has over %d MiB of data on voxels, which is the limit; take a smaller box", what,
                LIMIT_DATA_BYTES >> 20);
}
