/* Both readers of a stored diff agree on it, and its runs lie in order within the chunk. */
#include "service/voxel/edit/diff.h"
#include "tests/fuzz/target.h"

static void check_applied(Diff diff, const Chunk *applied)
{
    int index = 0;
    for (uint32_t i = 0; i < diff.count; i++) {
        const Run run = diff.runs[i];
        assert(run.index >= index && run.length > 0 && run.index + run.length <= CHUNK_CELLS);
        assert(run.index == index || chunk_get(applied, run.index - 1) == 0);
        index = run.index + run.length;
        assert(chunk_get(applied, run.index) == run.block && chunk_get(applied, index - 1) == run.block);
    }
}

static void try_input(Bytes input)
{
    Chunk *air = chunk_create_uniform(0), *applied = chunk_copy(air);
    Diff diff = {0};
    const bool decoded = ACCEPTED(diff_decode(input, &diff)),
               was_applied = ACCEPTED(diff_apply_encoded(input, &applied));
    assert(decoded == was_applied);
    if (decoded) {
        check_applied(diff, applied);
        free(diff.runs);
    }
    chunk_release(air);
    chunk_release(applied);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    diff_encode((Diff){(Run[]){{0, 5, 1}, {900, 1, (BlockId)choice}, {CHUNK_CELLS - 2, 2, 3}}, 3}, sample);
}
