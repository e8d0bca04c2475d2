/* packer.h: turns a save's columns into packs. Two by two of them make a stack of our chunks.
 * Threads: one at a time. */
#pragma once

#include "service/voxel/formats/anvil/column.h"

/* What the columns held besides blocks. */
typedef enum {
    COUNT_COLUMNS,
    COUNT_UNFINISHED,
    COUNT_BAD,
    COUNT_BLOCK_ENTITIES,
    /* The rest is left out. */
    COUNT_ENTITIES,
    COUNT_STRAY_BLOCK_ENTITIES,
    COUNT_HUGE_BLOCK_ENTITIES,
    COUNT_STRUCTURE_VOIDS,
    COUNT_SCHEDULED_UPDATES,
    COUNT_BIOME_COLUMNS,
    COUNT_KINDS
} CountKind;

typedef struct {
    /* Puts a column's NBT in the place of what the buffer held. STATUS_NOT_FOUND if the save has none there. */
    Status (*read)(void *context, ColumnPos pos, Buffer *nbt);
    /* Hears of a column that is skipped, for the reason in status_detail(). */
    void (*complain)(void *context, ColumnPos pos);
    void *context;
} ColumnSource;

typedef struct Packer Packer;

/* What lies outside `box` is void. A block entity whose JSON is over `datum_bytes_max` is left out. */
Packer *packer_create(ColumnSource source, VoxelBox box, size_t datum_bytes_max);
void packer_free(Packer *packer);

/* Adds the chunks that have the x and z of `pos` to the pack, and what it met to `counts`. Columns that are missing,
 * unfinished or bad are void. */
void packer_add_stack(Packer *packer, ChunkPos pos, uint64_t counts[COUNT_KINDS]);
/* Whether the pack is as large as one commit should be. */
bool packer_is_full(const Packer *packer);
bool packer_is_empty(const Packer *packer);
/* Appends the pack, which must not be empty, gives its least corner, and starts the next. */
VoxelPos packer_take(Packer *packer, Buffer *file);
