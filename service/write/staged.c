#include "service/write/staged.h"

#include "service/read/nodes.h"

/* Chunks that were only read are kept too, as the next edit mostly asks for the same covers and marks. */
enum { READ_CHUNKS_MAX = 64, READ_UNIFORM_CHUNKS_MAX = 4096 };

static Staged *add(StagedChannel *channel, ChunkPos pos, Stamp stamp)
{
    uint32_t count = pos_map_add(&channel->positions, pos);
    Staged *staged = ARRAY_PUSH(channel->items, count);
    *staged = (Staged){stamp, stamp, stamp, .reach.box = box_nowhere};
    return staged;
}

static Status load(void *context, ChunkPos pos, const Chunk **chunk)
{
    StagedChannel *channel = context;
    const int number = pos_map_find(&channel->positions, pos);
    if (number >= 0) {
        *chunk = chunk_retain(channel->items[number].chunk);
        return STATUS_OK;
    }
    Stamp stamp;
    TRY(versions_stamp(channel->view, channel->channel, pos, channel->view->revision, &stamp));
    TRY(versions_load_stamped(channel->view, channel->channel, pos, stamp, chunk));
    if (channel->positions.count - channel->held_count <
        ((*chunk)->layout == CHUNK_UNIFORM ? READ_UNIFORM_CHUNKS_MAX : READ_CHUNKS_MAX))
        add(channel, pos, stamp)->chunk = chunk_retain(*chunk);
    return STATUS_OK;
}

static Chunk *take_spare(void *context, ChunkPos pos)
{
    StagedChannel *channel = context;
    const int number = pos_map_find(&channel->positions, pos);
    Chunk *spare = number < 0 ? NULL : channel->items[number].spare;
    if (spare) channel->items[number].spare = NULL;
    return spare;
}

Draft staged_draft(StagedChannel *channel)
{
    return (Draft){.load = load, .context = channel, .take_spare = take_spare};
}

static bool is_changed(const Staged *staged)
{
    return staged->stamp.revision != staged->cached.revision;
}

Status staged_take(StagedChannel *channel, const DraftChange *change, int64_t revision, Writes *writes, Staged **taken)
{
    const int number = pos_map_find(&channel->positions, change->pos);
    Stamp stamp;
    if (number < 0) TRY(versions_stamp(channel->view, channel->channel, change->pos, channel->view->revision, &stamp));
    Staged *staged = *taken = number < 0 ? add(channel, change->pos, stamp) : &channel->items[number];
    const bool is_held = is_changed(staged) || (*channel->room > 0 && !change->blob.size);
    channel->has_gaps |= !is_held;
    if (!is_changed(staged)) {
        channel->held_count++;
        *channel->room -= is_held;
    }
    if (staged->stamp.revision == staged->found.revision)
        *ARRAY_PUSH(channel->changed, channel->changed_count) = (uint32_t)(staged - channel->items);
    versions_put(writes, channel->view->world, channel->channel, revision, change, &staged->stamp);

    /* Only the draft, which is done with it, can still have an unsealed one. */
    Chunk *former = (Chunk *)staged->chunk;
    chunk_release(staged->spare);
    staged->spare = former && !former->sealed && !change->after->sealed ? former : NULL;
    if (staged->spare)
        diff_apply(change->diff, &staged->spare);
    else
        chunk_release(former);
    staged->chunk = is_held ? chunk_retain(change->after) : NULL;
    return STATUS_OK;
}

static void cache_channel(StagedChannel *channel, const World *world)
{
    for (uint32_t i = 0; i < channel->positions.count; i++) {
        Staged *staged = &channel->items[i];
        if (!is_changed(staged)) continue;
        if (staged->chunk && !staged->chunk->sealed) staged->chunk = chunk_seal((Chunk *)staged->chunk);
        versions_cache(world, channel->channel, channel->positions.positions[i], staged->cached, staged->stamp,
                       staged->chunk);
    }
}

static void free_channel(StagedChannel *channel)
{
    for (const Staged *staged = channel->items; staged != channel->items + channel->positions.count; staged++) {
        chunk_release(staged->chunk);
        chunk_release(staged->spare);
        nodes_release_generated(&staged->land);
    }
    pos_map_free(&channel->positions);
    free(channel->items);
    free(channel->changed);
}

size_t staging_room(const Staging *staging)
{
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (staging->channels[channel].has_gaps) return 0;
    return staging->room_for_chunks;
}

Staging *staging_create(World *world)
{
    Staging *staging =
        memory_copy(&(Staging){world_retain(world), .room_for_chunks = STAGED_CHUNKS_MAX}, sizeof *staging);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        staging->channels[channel] = (StagedChannel){.channel = channel, .room = &staging->room_for_chunks};
    return staging;
}

void staging_begin_round(Staging *staging, const View *view)
{
    for (StagedChannel *channel = staging->channels; channel != staging->channels + CHANNEL_COUNT; channel++)
        for (channel->view = view; channel->changed_count; channel->changed_count--) {
            Staged *staged = &channel->items[channel->changed[channel->changed_count - 1]];
            staged->found = staged->stamp;
            staged->reach = (Reach){box_nowhere, 0};
        }
}

void staging_end(Staging *staging, bool is_durable)
{
    if (!staging) return;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (is_durable) cache_channel(&staging->channels[channel], staging->world);
        free_channel(&staging->channels[channel]);
    }
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&staging->marked[lod]);
    world_release(staging->world);
    free(staging);
}
