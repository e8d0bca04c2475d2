/* schem_palette.h: the states that an export writes for a world's types, and the one version of the game that it writes
 * them for. For this folder only. Threads: any. */
#pragma once

#include "service/voxel/formats/common/census.h"

typedef struct {
    TypeUse *uses;                     /* a type's place here is its index in the notes */
    char (*names)[BLOCK_NAME_MAX + 1]; /* the state of each */
    uint32_t type_count;
    const char **states; /* the distinct ones */
    uint32_t state_count;
    uint16_t *type_of, *state_of; /* by block id */
    uint32_t data_version;
} SchemPalette;

/* Appends sentences to `note`, each after a space. The caller calls schem_palette_free(). */
SchemPalette schem_palette_choose(const Volume *volume, const BlockTable *blocks, Buffer *note);
void schem_palette_free(SchemPalette *palette);
