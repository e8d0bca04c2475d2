/* claim_warnings.h: logs claims that are valid, but grant more than their maker can have meant. Private to this folder.
 * Threads: any. */
#pragma once

#include <jansson.h>

/* For the claims of a token that was accepted. Each kind of mistake is logged once in a process. */
void claim_warnings_log(json_t *claims);
