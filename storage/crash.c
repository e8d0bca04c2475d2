#include "storage/crash.h"

#include "storage/guard.h"

#define NOTE_FILE "crashed"

bool crash_was_noted(const Directory *directory)
{
    return directory_has(directory, NOTE_FILE);
}

static Status stop_at_structure(void *context, FaultKind kind)
{
    (void)context;
    return kind == FAULT_IN_STRUCTURE ? STATUS_DAMAGED : STATUS_OK;
}

Status crash_check_files(const Directory *directory)
{
    if (directory_walk_file(directory, GENERATED_FILE, &(PageWalk){.on_fault = stop_at_structure}) != STATUS_OK)
        directory_remove(directory, GENERATED_FILE);
    if (directory_walk_file(directory, WORLDS_FILE, &(PageWalk){.on_fault = stop_at_structure}) == STATUS_DAMAGED)
        return FAIL(STATUS_DAMAGED, "the last run crashed, and " WORLDS_FILE " is to blame: %s", status_detail());
    directory_remove(directory, NOTE_FILE);
    return STATUS_OK;
}

void crash_note_in(const Directory *directory)
{
    guard_note_crash_in(directory ? directory_path(directory, NOTE_FILE).text : NULL);
}
