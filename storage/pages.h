/* pages.h: reads an LMDB file page by page, without LMDB, and trusts none of it.
 *
 * It checks what LMDB takes on faith: that each page is the one that its parent meant, that its entries fill it exactly
 * and lie in order between its parent's keys, and that no page is both used and free. So it always ends, sees entries
 * that a damaged header hides, and can go on past a bad page.
 * Threads: any. If the file is being written, hold a read transaction meanwhile; store_walk() does. */
#pragma once

#include "service/base/status.h"
#include "storage/key.h"
#include "storage/schema.h"

typedef enum { FAULT_IN_VALUE, FAULT_IN_STRUCTURE } FaultKind;

/* `{0}` is the start. */
typedef struct {
    Table table;
    Key key;
} WalkPlace;

typedef struct {
    /* Gets each sound row, in order. Its failure ends the walk. May be NULL. */
    Status (*on_row)(void *context, Table table, Bytes key, Bytes value);
    /* status_detail() says what was found. Its failure ends the walk, as any fault does if this is NULL. */
    Status (*on_fault)(void *context, FaultKind kind);
    void *context;
    bool takes_one_table; /* that of `place` */
    bool takes_former;    /* the state before the file's last transaction, which LMDB keeps whole too */

    /* Unless this is 0, the walk pauses after reading about so much, and leaves `place` where the next goes on. Totals,
     * and that no used page is listed as free, are checked in full only by a walk that does not pause. */
    uint64_t bytes_max;
    WalkPlace place; /* back at the start once the walk has reached the end */

    bool has_met_damaged_page; /* set by a FAULT_IN_STRUCTURE */
    int damaged_pages_above;   /* during on_row: unless this is 0, rows beside this one may be hidden */
} PageWalk;

Status pages_walk(int descriptor, PageWalk *walk);

/* Only that the two headers agree, and that the file is not cut short. */
Status pages_check_ends(int descriptor);
