#include "api/cli/commands.h"

#include "api/routes/table.h"

#include <stdio.h>

static Status print_routes(const Arguments *arguments)
{
    (void)arguments;
    const RouteTable table = route_table();
    for (size_t i = 0; i < table.count; i++) printf("%s %s\n", table.routes[i].method, table.routes[i].pattern);
    return STATUS_OK;
}

const Command routes_command = {.name = "routes",
                                .summary = "List the routes that the daemon serves.",
                                .flags = (const Flag[]){{0}},
                                .run = print_routes};
