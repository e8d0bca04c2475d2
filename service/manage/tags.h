/* tags.h: names for a world's revisions. They make no revision, and do not stop pruning.
 * Threads: any; a change needs the world's turn, and waits for the disk. */
#pragma once

#include "service/read/view.h"

/* Names match in any ASCII letter case. */
typedef struct {
    char name[LIMIT_NAME_BYTES + 1];
    int64_t revision;
} Tag;

Status tags_find(const View *view, const char *name, Tag *tag);
/* In order of name. The caller frees them, also on failure. */
Status tags_list(const View *view, Tag **tags, size_t *count);

/* It names the view's revision, and moves a tag that has that name. */
Status tags_put(const View *view, const char *name, Tag *tag);
Status tags_delete(const View *view, const char *name);
