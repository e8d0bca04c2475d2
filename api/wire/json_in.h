/* json_in.h: parses JSON within a budget of memory.
 *
 * jansson takes up to 75 bytes for each byte of hostile input. So a document's nodes are counted out of an arena,
 * against one budget for the document and one for the process, and are freed together.
 * Threads: any; a document is for one at a time. Do not change its nodes or their reference counts. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

#include <jansson.h>

/* `{0}` is none. */
typedef struct {
    json_t *root;
    struct ArenaBlock *blocks;
    size_t bytes;
} JsonDocument;

/* The text must be one object. `what` names it in errors, as in "the body". json_document_free() is safe after failure.
 */
Status json_parse(Bytes text, const char *what, JsonDocument *document);
/* Between these, the nodes that this thread makes belong to the document, which is cheaper than one by one. */
void json_document_enter(JsonDocument *document);
void json_document_leave(void);
void json_document_free(JsonDocument *document);
