/* block_type.h: what a block id stands for. Threads: plain values. */
#pragma once

#include "service/voxel/blocks/block_shape.h"
#include "service/voxel/blocks/hull.h"

enum { TEXTURE_NAME_MAX = 63, BLOCK_TYPES_MAX = 65536, GUID_LENGTH = 36, LIGHT_MAX = 15 };

/* Every world starts with these. None may be added: a new world's own ids would shift. */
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

/* What a block does to light. Stored by number. The first, which has no name, leaves it to block_type_filter(). */
typedef enum { FILTER_USUAL, FILTER_OPAQUE, FILTER_DIM, FILTER_CLEAR, FILTER_COUNT } LightFilter;

extern const char *const light_filter_names[FILTER_COUNT];

/* Only the colour, textures, speed and meta ever change, so meshes and query results stay true for good. */
typedef struct {
    char name[BLOCK_NAME_MAX + 1];
    char guid[GUID_LENGTH + 1];
    char textures[FACE_COUNT][TEXTURE_NAME_MAX + 1]; /* "" shows the colour */
    Matter matter;
    uint32_t color;     /* 0xRRGGBB */
    double size[3];     /* each above 0 and at most 1: a box centred on the floor of its voxel, round the outline */
    double opacity;     /* 1 is opaque */
    double speed;       /* multiplies the pace of whoever walks on it or moves through it */
    int64_t added_at;   /* the world's revision then; -1 if the world began with it */
    int64_t changed_at; /* the same for its last change */

    BlockShape shape;
    Outline outline; /* with no boxes, the block is its `size` */
    bool collides;   /* stops sweeps; rays hit it anyway */
    bool cutout;     /* its textures' clear pixels are holes */
    bool is_wet;     /* it is water, or stands in it, so water shows no face towards it */
    uint8_t light;   /* what it gives off, up to LIGHT_MAX */
    LightFilter light_filter;
    uint32_t data_version; /* of the Minecraft file that it came from, whose game knows it by this name; or 0 */
    const char *meta;      /* JSON, or NULL. Borrowed: a table keeps a copy of its own. */

    /* A table works these out. */
    const Hull *hull;  /* NULL if there is no outline */
    const Hull *shade; /* its sides may wall off light; NULL unless it is small, opaque and not cut out */
    uint64_t family_hash, state_hash; /* 0 if it is of no family */
} BlockType;

/* How a type behaves in a mesh. Gas has none of these. */
enum {
    TRAIT_OPAQUE = 1,      /* full-size: hides its neighbours' faces and darkens their corners */
    TRAIT_SEE_THROUGH = 2, /* full-size: hides only the faces of its own kind */
    TRAIT_SMALL = 4,       /* or shaped, or cut out: hides no face of a full-size block */
};

/* How a type behaves in light. An opaque one that gives none has none of these. */
enum {
    LIGHT_OPEN = 1,    /* light spreads into it */
    LIGHT_CLEAR = 2,   /* the sky falls through it too */
    LIGHT_SPECIAL = 4, /* it gives light, or has a shade */
};

/* A grey, solid, full-size, opaque type with no guid. */
BlockType block_type_named(const char *name);
BlockType block_type_builtin(BlockId id);
uint8_t block_type_traits(const BlockType *type);
/* Never FILTER_USUAL. */
LightFilter block_type_filter(const BlockType *type);
/* Whether it has anything that storage format 1 cannot hold. */
bool block_type_is_extended(const BlockType *type);

/* Also sets `size`. */
void block_type_set_outline(BlockType *type, const Outline *outline);
/* Gives it the boxes of the state in its name. A plant is cut out, and neither it nor a torch collides. Set a pillar's
 * textures first, as it stands upright. */
void block_type_set_shape(BlockType *type, BlockShape shape);
/* Another state of a type that has a shape. It has no guid. */
BlockType block_type_in_state(const BlockType *type, const char *name);

/* The rest is for types in a table. Whether all that the block shows that way lies on the side of its voxel. */
bool block_type_reaches(const BlockType *type, Face face);
/* One of the block's boxes, from 0 to 1 on each axis. False past the last. There is at least one. */
bool block_type_box(const BlockType *type, uint32_t index, Point *min, Point *max);
