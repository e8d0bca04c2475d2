/* subjects.h: the routes, in one file for each subject. Private to this folder. Threads: any. */
#pragma once

#include "api/http/request.h"

/* Each ends with an entry that has no method. */
extern const Route world_routes[], block_routes[], node_routes[], voxel_routes[], query_routes[], edit_routes[],
    file_routes[], history_routes[], tag_routes[], zone_routes[], edit_batch_routes[], live_routes[], job_routes[],
    operation_routes[], replication_routes[], page_routes[], picture_routes[];

/* A `handle_quickly` that moves a request whose query has a large box to a slower lane, as it is sure to end there. */
static inline Status route_by_box_size(Request *request)
{
    enum { SMALL_BOX_CHUNKS = 64, MEDIUM_BOX_CHUNKS = 256 };
    VoxelBox box;
    TRY(field_box(&request->query, true, &box));
    const uint64_t chunks = box_chunk_count(box);
    if (chunks > SMALL_BOX_CHUNKS) request->lane = chunks > MEDIUM_BOX_CHUNKS ? LANE_BULK : LANE_LONG_READ;
    return STATUS_OK;
}
