/* block_shape.h: the families of shapes whose boxes follow from a state. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_state.h"

/* Stored by number, so new ones go at the end. */
typedef enum {
    BLOCK_SHAPE_NONE,
    BLOCK_SHAPE_SLAB,
    BLOCK_SHAPE_STAIRS,
    BLOCK_SHAPE_FENCE,
    BLOCK_SHAPE_WALL,
    BLOCK_SHAPE_PANE,
    BLOCK_SHAPE_DOOR,
    BLOCK_SHAPE_TRAPDOOR,
    BLOCK_SHAPE_GATE,
    BLOCK_SHAPE_LADDER,
    BLOCK_SHAPE_TORCH,
    BLOCK_SHAPE_PLANT,
    BLOCK_SHAPE_LAYER,
    BLOCK_SHAPE_PILLAR,
    BLOCK_SHAPE_COUNT
} BlockShape;

/* The first is empty. */
extern const char *const block_shape_names[BLOCK_SHAPE_COUNT];

typedef struct {
    const char *key;
    const char *const *values; /* the default first, and NULL last */
} KnownProperty;

/* The last has no key. */
const KnownProperty *block_shape_properties(BlockShape shape);
/* What a state of that family has if it leaves the property out, or NULL if that is not known. */
const char *block_shape_default(BlockShape shape, const char *family, const char *key);
/* The state's value or else the default; "" if there is neither. */
const char *block_shape_value(BlockShape shape, const BlockState *state, const char *key);
/* Fails, listing the good ones, for a bad value; and unless it `takes_others`, for a property that it does not know. */
Status block_shape_check(BlockShape shape, const BlockState *state, bool takes_others);
/* It takes any state: a bad value counts as the default. Never empty, but for BLOCK_SHAPE_NONE. */
Outline block_shape_outline(BlockShape shape, const BlockState *state);

/* Equal for all spellings of one state, and never 0. */
uint64_t block_shape_state_hash(BlockShape shape, const BlockState *state);
