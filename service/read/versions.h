/* versions.h: every state that a chunk has had.
 *
 * Each commit stores, for each chunk that it changes, a diff on the version before. Once a chain of diffs is long or
 * heavy, the whole chunk is stored instead, so any revision costs bounded work. The first diff carries the hash of the
 * generated chunk under it: a generator that has drifted is an error, and not silent damage. A fork's chain goes on
 * in its base.
 *
 * Revisions passed here must lie between the world's oldest and the view's own. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/coarse/pyramid.h"

/* Names one stored version. A revision of 0 means that there is none: the chunk is as generated. */
typedef struct {
    int64_t owner, revision;
    uint32_t depth, chain_bytes; /* of the diffs since the last whole chunk */
} Stamp;

/* The version in force at a revision. */
Status versions_stamp(const View *view, Channel channel, ChunkPos pos, int64_t revision, Stamp *stamp);
/* Both give a reference, for chunk_release(). */
Status versions_load_stamped(const View *view, Channel channel, ChunkPos pos, Stamp stamp, const Chunk **chunk);
Status versions_load(const View *view, Channel channel, ChunkPos pos, int64_t revision, const Chunk **chunk);

/* The first revision past `after` that changed a chunk, or 0. */
Status versions_next(const View *view, Channel channel, ChunkPos pos, int64_t after, int64_t *revision);
/* What that revision changed there. The caller frees the runs. */
Status versions_diff(const View *view, Channel channel, ChunkPos pos, int64_t revision, Diff *diff);

/* Stores a change on top of `stamp`, and moves the stamp on to it. */
void versions_put(Writes *writes, const World *world, Channel channel, int64_t revision, const DraftChange *change,
                  Stamp *stamp);
/* Puts a durable version in the cache, in place of the one before. `chunk` may be NULL. */
void versions_cache(const World *world, Channel channel, ChunkPos pos, Stamp before, Stamp now, const Chunk *chunk);

/* For pruning: the prefix of the keys of one chain, and whether a stored value needs no earlier one. */
Key versions_prefix(const World *world, Channel channel, ChunkPos pos);
bool versions_stands_alone(Bytes value);

/* Moves `pos` to the first chunk in a box, from `pos` on in the order of x, z and y, that may have a version. */
Status versions_find_chunk(const View *view, Channel channel, ChunkBox box, ChunkPos *pos, bool *found);

/* Visits the stored versions that are one world's own, in order of chunk and then revision; with `firsts_only`, just
 * the first of each chunk. No cursor is open during a visit. */
typedef Status VersionVisitor(void *context, ChunkPos pos, int64_t revision);
Status versions_each(Txn *txn, const World *owner, Channel channel, bool firsts_only, VersionVisitor *visit,
                     void *context);
