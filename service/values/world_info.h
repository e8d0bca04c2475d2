/* world_info.h: what is known of a world apart from its voxels and block types. Threads: plain values. */
#pragma once

#include "service/runtime/entropy.h"
#include "service/values/limits.h"
#include "service/voxel/generator/generator.h"

enum { REVISION_NEWEST = -1, FIRST_WORLD_KEY = 1 };

typedef struct {
    GeneratorSpec generator;
    bool bounded;
    double voxel_size; /* in metres, like the position */
    Point position;
} WorldSettings;

/* What never changes. */
typedef struct {
    int64_t key; /* stands for the world in storage and in the cache; never reused */
    char id[UUID_BYTES];
    char name[LIMIT_WORLD_NAME_BYTES + 1];
    int64_t created_ms;
    WorldSettings settings;
    VoxelPos spawn; /* the generator's choice */
    uint32_t builtin_count;

    int fork_depth; /* 0 if it is no fork, and the rest is unset */
    char parent_id[UUID_BYTES];
    char parent_name[LIMIT_WORLD_NAME_BYTES + 1];
    int64_t parent_revision;
    int64_t base_key;          /* the parent's key, or 0 if the fork reads nothing from it */
    uint32_t inherited_blocks; /* the types below this id are the base's as they were then, unless it has its own */
} WorldInfo;

/* A revision is pruned once either limit has passed it. 0 is no limit. */
typedef struct {
    int64_t max_revisions, max_age_ms;
} Retention;

typedef struct {
    bool is_chosen; /* else it is the safe place nearest to the generator's */
    VoxelPos pos;
} Spawn;

/* How much of its history a world keeps, if it is there at all, and where visitors begin. */
typedef struct {
    Retention retention;
    int64_t oldest;
    bool deleted;
    bool needs_sweep; /* it is deleted, or a fork that may have pinned a pruned revision is */
    Spawn spawn;
} Standing;

/* The newest revision. */
typedef struct {
    int64_t revision, time_ms;
    uint64_t edited_chunks;
} Head;
