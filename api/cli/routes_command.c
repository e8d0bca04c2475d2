#include "api/cli/command.h"

#include "api/http/routes.h"

#include <stdio.h>

static Status print_routes(const Arguments *arguments)
{
    (void)arguments;
    for (size_t i = 0; route_at(i); i++) printf("%s %s\n", route_at(i)->method, route_at(i)->pattern);
    return STATUS_OK;
}

const Command routes_command = {.name = "routes",
                                .summary = "List the routes that the daemon serves.",
                                .flags = (const Flag[]){{0}},
                                .run = print_routes};
