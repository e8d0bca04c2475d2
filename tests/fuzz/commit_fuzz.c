/* A log record is refused, or gives a commit that survives a round trip. */
#include "service/values/commit.h"
#include "tests/fuzz/target.h"

static bool recode(Bytes record, Buffer *again)
{
    Commit *commit;
    if (!ACCEPTED(commit_decode(record, 1, &commit))) return false;
    commit_encode(commit, again);
    commit_release(commit);
    return true;
}

static void try_input(Bytes input)
{
    Buffer first = {0}, second = {0};
    if (recode(input, &first)) {
        const bool accepted = recode(buffer_bytes(&first), &second);
        assert(accepted && bytes_equal(&first, &second));
    }
    buffer_free(&first);
    buffer_free(&second);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    BlockCount counts[] = {{.block = 1, .count = 9}};
    ChunkPos chunks[] = {{{-1, 0, 0}}, {{0, 0, 0}}};
    const Extent extent = {9, {{{choice % 2 ? -4 : 0, 0, 0}}, {{4, 4, 4}}}, chunks, 2};
    Commit commit = {.time_ms = choice,
                     .note = {.actor = (char[]){"ana"}, .meta = (char[]){"[1]"}, .tick = 7},
                     .outcome = {.blocks = extent, .removed = {counts, 1}, .placed = {counts, 1}}};
    if (choice % 3) commit.outcome.data = extent;
    if (choice % 5 == 0) commit.note.by = (char[]){"backend"};
    commit_encode(&commit, sample);
}
