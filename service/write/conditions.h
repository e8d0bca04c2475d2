/* conditions.h: what must be true before an edit, and where it may write. Private to this folder.
 * Each fills in the conflict if it fails. Threads: whoever has the world's turn. */
#pragma once

#include "service/write/ops.h"

/* Before the first op. */
Status conditions_check_expected(Work *work, const Edit *edit, Conflict *conflict);
/* After the last: what it would change, against the zones and the token's region. */
Status conditions_check_changes(Work *work, const Edit *edit, Conflict *conflict);
