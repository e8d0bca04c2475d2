/* crash.h: keeps a damaged page from crashing the daemon again and again. A write to one can spoil memory in a way that
 * shows only later, outside any guard. So a crash leaves a note, and the next start reads both files whole first.
 * Threads: one. */
#pragma once

#include "storage/directory.h"

bool crash_was_noted(const Directory *directory);
/* Throws away a damaged file of generated chunks. STATUS_DAMAGED, keeping the note, if the worlds' pages are. */
Status crash_check_files(const Directory *directory);
/* Until it is called with NULL. */
void crash_note_in(const Directory *directory);
