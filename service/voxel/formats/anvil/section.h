/* section.h: a section's blocks as the values of a pack, and their way into a chunk. These are an import's hot loops.
 * Threads: one at a time for each Section. */
#pragma once

#include "service/voxel/formats/anvil/column.h"
#include "service/voxel/formats/anvil/states.h"

/* `{0}` is all air. Its owner frees `cells`, which are kept from one use to the next. */
typedef struct {
    bool is_mixed;
    BlockId bits;   /* of all its values together; so, unless it is mixed, its one value */
    BlockId *cells; /* in the game's order */
} Section;

void section_fill(Section *section, BlockId value);
BlockId section_get(const Section *section, int index);
void section_set(Section *section, int index, BlockId value);

/* Both may leave STATE_DROPPED in cells. After a failure the section must be filled or decoded anew. */
Status section_decode(Section *section, const StoredSection *stored, int64_t data_version, States *states);
/* `corner` is the section's least voxel, as `around` counts. */
Status section_decode_legacy(Section *section, const StoredSection *stored, VoxelPos corner, const LegacyCells *around,
                             States *states);

/* A sealed chunk of eight sections, which are numbered 4x + 2y + z. */
Chunk *sections_to_chunk(const Section *const sections[8]);
