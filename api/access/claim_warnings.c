#include "api/access/claim_warnings.h"

#include "service/base/memory.h"
#include "service/runtime/log.h"

#include <stdatomic.h>
#include <string.h>

/* As seconds this is in the year 5138, and as milliseconds in 1973. */
#define MILLISECONDS_FROM 1e11

static struct {
    const char *claim, *stem, *unlimited;
    atomic_bool told_of_null, told_of_near_miss;
} limits[] = {{.claim = "worlds", .stem = "world", .unlimited = "every world"},
              {.claim = "region", .stem = "region", .unlimited = "edits anywhere"},
              {.claim = "max_voxels", .stem = "maxvoxel", .unlimited = "edits of any size"}};

static atomic_bool told_of_milliseconds;

/* Whether the name is the stem, but for letter case, separators and a plural's s. */
static bool has_stem(const char *name, const char *stem)
{
    for (; *name; name++) {
        if (strchr("_- ", *name)) continue;
        if (!*stem) return (*name | 0x20) == 's' && !name[1];
        if ((*name | 0x20) != *stem++) return false;
    }
    return !*stem;
}

static const char *find_near_miss(json_t *claims, const char *stem)
{
    for (void *at = json_object_iter(claims); at; at = json_object_iter_next(claims, at))
        if (has_stem(json_object_iter_key(at), stem)) return json_object_iter_key(at);
    return NULL;
}

void claim_warnings_log(json_t *claims)
{
    const char *subject = json_string_value(json_object_get(claims, "sub"));
    if (json_number_value(json_object_get(claims, "exp")) >= MILLISECONDS_FROM &&
        !atomic_exchange(&told_of_milliseconds, true))
        log_message(LOG_WARNING,
                    "a token of \"%s\" has an exp that looks like milliseconds, so it never ends; give seconds",
                    subject);

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const json_t *value = json_object_get(claims, limits[i].claim);
        if (json_is_null(value) && !atomic_exchange(&limits[i].told_of_null, true))
            log_message(LOG_WARNING, "a token of \"%s\" has null for %s, which allows %s", subject, limits[i].claim,
                        limits[i].unlimited);
        const char *near_miss = value ? NULL : find_near_miss(claims, limits[i].stem);
        if (near_miss && !atomic_exchange(&limits[i].told_of_near_miss, true))
            log_message(LOG_WARNING, "a token of \"%s\" has the claim \"%.40s\" but not \"%s\", so it allows %s",
                        subject, near_miss, limits[i].claim, limits[i].unlimited);
    }
}
