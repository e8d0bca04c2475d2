/* zones.h: where a world's writers may write. Zones make no revision, and a fork starts with none.
 * Threads: the view's. All but finding and listing need the world's turn, and a change waits for the disk. */
#pragma once

#include "service/read/view.h"

/* What they give borrows from the view, until the next checkpoint. Names match in any ASCII letter case. */
Status zones_find(const View *view, const char *name, Zone *zone);
/* In order of name, past `after`, which may be NULL. The caller frees the array, also on failure. */
Status zones_list(const View *view, const char *after, size_t limit, Zone **zones, size_t *count);

/* In place of any of that name. */
Status zones_put(const View *view, const Zone *zone);
Status zones_delete(const View *view, const char *name);
/* All of them, lent until one changes. */
Status zones_in_force(const View *view, const ZoneSet **set);
