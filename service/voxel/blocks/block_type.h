/* block_type.h: what a block id stands for. Threads: plain values. */
#pragma once

#include "service/voxel/grid/chunk.h"

enum { BLOCK_NAME_MAX = 255, TEXTURE_NAME_MAX = 63, BLOCK_TYPES_MAX = 65536, GUID_LENGTH = 36 };

/* Every world starts with these. Their ids are in stored chunks, so new ones go at the end. */
enum {
    BLOCK_AIR,
    BLOCK_STONE,
    BLOCK_DIRT,
    BLOCK_GRASS,
    BLOCK_SAND,
    BLOCK_SNOW,
    BLOCK_WATER,
    BLOCK_WOOD,
    BLOCK_LEAVES,
    BLOCK_PLANKS,
    BLOCK_GLASS,
    BLOCK_COAL_ORE,
    BLOCK_IRON_ORE,
    BLOCK_GOLD_ORE,
    BLOCK_GRAVEL,
    BLOCK_DRY_GRASS,
    BLOCK_BIRCH_WOOD,
    BLOCK_BIRCH_LEAVES,
    BLOCK_PINE_WOOD,
    BLOCK_PINE_LEAVES,
    BLOCK_AUTUMN_LEAVES,
    BLOCK_BUILTIN_COUNT
};

typedef enum { MATTER_SOLID, MATTER_LIQUID, MATTER_GAS, MATTER_COUNT } Matter;

extern const char *const matter_names[MATTER_COUNT];

/* `matter`, `size` and `opacity` never change, so meshes and query results stay true for good. */
typedef struct {
    char name[BLOCK_NAME_MAX + 1];
    char guid[GUID_LENGTH + 1];
    char textures[FACE_COUNT][TEXTURE_NAME_MAX + 1]; /* "" shows the colour */
    Matter matter;
    uint32_t color;     /* 0xRRGGBB */
    double size[3];     /* each above 0 and at most 1: a box centred on the floor of its voxel */
    double opacity;     /* 1 is opaque */
    double speed;       /* multiplies the pace of whoever walks on it or moves through it */
    int64_t added_at;   /* the world's revision then; -1 if the world began with it */
    int64_t changed_at; /* the same for its last change */
} BlockType;

/* How a type behaves in a mesh. Gas has none of these. */
enum {
    TRAIT_OPAQUE = 1,      /* full-size: hides its neighbours' faces and darkens their corners */
    TRAIT_SEE_THROUGH = 2, /* full-size: hides only the faces of its own kind */
    TRAIT_SMALL = 4,       /* hides nothing */
};

/* A grey, solid, full-size, opaque type with no guid. */
BlockType block_type_named(const char *name);
BlockType block_type_builtin(BlockId id);
uint8_t block_type_traits(const BlockType *type);
/* Whether that side of the block lies on the side of its voxel. */
bool block_type_reaches(const BlockType *type, Face face);
/* The block's box within its voxel, from 0 to 1 on each axis. */
void block_type_extent(const BlockType *type, Point *min, Point *max);
