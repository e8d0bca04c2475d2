#include "api/routes/table.h"

#include "api/routes/subjects.h"

static Route *routes;
static size_t count;

__attribute__((constructor)) static void list_routes(void)
{
    const Route *const subjects[] = {node_routes,  voxel_routes,   edit_routes, query_routes,     world_routes,
                                     block_routes, history_routes, tag_routes,  zone_routes,      edit_batch_routes,
                                     file_routes,  live_routes,    job_routes,  operation_routes, replication_routes,
                                     page_routes,  picture_routes};
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        for (const Route *route = subjects[i]; route->method; route++) *ARRAY_PUSH(routes, count) = *route;
}

RouteTable route_table(void)
{
    return (RouteTable){routes, count};
}
