/* A request line finds a route with all of its parameters as printable text, or is refused. */
#include "api/http/router.h"
#include "api/routes/table.h"
#include "service/base/text.h"
#include "tests/fuzz/target.h"

static void check_parameters(const Route *route, json_t *parameters)
{
    for (const char *name = route->pattern; (name = strchr(name, '{'));) {
        name++;
        const char *value = json_string_value(json_object_getn(parameters, name, strcspn(name, "}")));
        assert(value && *value && text_is_printable(value));
    }
}

static void try_input(Bytes input)
{
    char *line = text_of(input), *path = line;
    const char *method = strsep(&path, " ");
    const Route *route = NULL;
    json_t *parameters = json_object();
    Buffer allowed = {0};
    if (path && ACCEPTED(route_find(route_table(), method, path, &route, parameters, &allowed)))
        check_parameters(route, parameters);
    buffer_free(&allowed);
    json_decref(parameters);
    free(line);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const Route *route = &route_table().routes[choice % route_table().count];
    buffer_printf(sample, "%s %s", route ? route->method : "HEAD", route ? route->pattern : "/v1/worlds/a%2Fb/");
}
