/* A subscription is a revision and an interest, and nothing is queued for it. Whenever its socket can take a message,
 * the next commits are read from the world's feed, or from the log if the feed no longer has them. So a resumed
 * subscriber and a live one take the same path, and neither can miss a commit or hear of one twice. */
#include "api/ws/peer.h"

#include "api/wire/block_json.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/world/feed.h"

enum { COMMITS_A_TURN = 256, PROGRESS_PAUSE_US = 100000 };

void subscription_forget_replay(Peer *peer)
{
    commit_list_free(&peer->replayed);
    peer->replayed_used = 0;
    peer->generation++;
}

static void clear(Subscription *subscription)
{
    free(subscription->id);
    *subscription = (Subscription){0};
}

void subscription_end(Peer *peer)
{
    clear(&peer->subscription);
    clear(&peer->successor);
    subscription_forget_replay(peer);
    if (peer->watching) feed_unwatch(peer->world);
    peer->watching = false;
}

static void resync(Peer *peer, const char *reason)
{
    Buffer text = message_begin("resync", NULL);
    out_integer(&text, "revision", world_revision(peer->world));
    out_text(&text, "world", world_info(peer->world)->id);
    out_text(&text, "reason", reason);
    subscription_end(peer);
    peer_answer(peer, &text);
    metrics_count(COUNTER_SOCKET_RESYNCS, 1);
}

/* Takes over `subscription`. */
static void begin_at(Peer *peer, Subscription *subscription, int64_t revision)
{
    clear(&peer->subscription);
    subscription_forget_replay(peer);
    peer->subscription = *subscription;
    *subscription = (Subscription){0};
    peer->progress = (Progress){revision, revision};
    peer->binary = peer->subscription.interest.binary;

    Buffer text = message_begin("subscribed", peer->subscription.id);
    out_text(&text, "world", world_info(peer->world)->id);
    out_integer(&text, "revision", revision);
    peer_answer(peer, &text);
}

static void begin_afresh(Peer *peer, Subscription *subscription, int64_t since)
{
    subscription_end(peer);
    feed_watch(peer->world);
    const Appearance appearance = world_appearance(peer->world);
    peer->watching = true;
    peer->has_caught_up = since == REVISION_NEWEST || since == world_revision(peer->world);
    peer->has_stalled = false;
    peer->appearance_serial = appearance.serial;
    peer->owes_blocks = since != REVISION_NEWEST && appearance.revision >= since;
    begin_at(peer, subscription, since == REVISION_NEWEST ? world_revision(peer->world) : since);
}

static Status read_subscription(const Field *message, Subscription *subscription, int64_t *since, const char **world)
{
    static const char *const encodings[] = {"json", "binary"};
    unsigned lods = 1;
    bool with_runs = true;
    int binary = 0;
    VoxelBox box = box_everywhere;
    int64_t until = INT64_MAX;
    TRY(field_object(message,
                     NAMES("type", "id", "world", "min", "max", "since", "until", "lods", "runs", "encoding")));
    TRY(field_text(optional(message, "world"), LIMIT_WORLD_NAME_BYTES, world));
    TRY(field_box(message, false, &box));
    TRY(field_revision(optional(message, "since"), since));
    TRY(field_revision(optional(message, "until"), &until));
    TRY(field_lods(optional(message, "lods"), &lods));
    TRY(field_bool(optional(message, "runs"), &with_runs));
    TRY(field_keyword(optional(message, "encoding"), encodings, COUNT_OF(encodings), &binary));
    if (until < *since) return FAIL(STATUS_INVALID, "until must not be before since; diffs only run forwards");
    *subscription = (Subscription){true, NULL, {box, lods, with_runs, (uint16_t)binary}, until};
    return STATUS_OK;
}

Status subscription_start(Peer *peer, const Field *message, const char *id, int64_t *awaited, const Wait *wait)
{
    const WorldInfo *info = world_info(peer->world);
    Subscription subscription;
    int64_t since = REVISION_NEWEST;
    const char *world = info->id;
    TRY(read_subscription(message, &subscription, &since, &world));
    if (!text_equal_caseless(world, info->id) && !text_equal_caseless(world, info->name)) {
        resync(peer, "this is another world than the one that you knew");
        return STATUS_OK;
    }
    if (peer->hub->follower && since > world_revision(peer->world)) {
        if (!*awaited) {
            *awaited = since;
            return STATUS_OK;
        }
        /* A resync would send the client back in time, where another follower may serve it. */
        if (follower_check_current(peer->hub->follower, wait) != STATUS_OK) {
            peer_close(peer, CLOSE_TRY_LATER, STATUS_BUSY);
            return STATUS_OK;
        }
    }
    if (world_resolve_revision(peer->world, &(int64_t){since}) != STATUS_OK) {
        resync(peer, status_detail());
        return STATUS_OK;
    }

    if (since == REVISION_NEWEST && subscription.until < world_revision(peer->world))
        return FAIL(STATUS_INVALID, "until is already past; give since as well, to replay up to it");
    subscription.id = memory_copy_text(id);
    if (peer->successor.active) begin_at(peer, &peer->successor, peer->progress.seen);
    if (since != REVISION_NEWEST || !peer->subscription.active) {
        begin_afresh(peer, &subscription, since);
        return STATUS_OK;
    }
    peer->successor = subscription;
    peer->handover = world_revision(peer->world);
    peer_wake(peer);
    return STATUS_OK;
}

/* The revision that the subscription should be brought to. */
static int64_t goal_of(const Peer *peer)
{
    const int64_t newest = peer->successor.active ? peer->handover : world_revision(peer->world);
    return LESSER(newest, peer->subscription.until);
}

static bool has_ended(const Peer *peer)
{
    return peer->progress.seen >= peer->subscription.until ||
           (peer->successor.active && peer->progress.seen >= peer->handover);
}

bool subscription_has_news(const Peer *peer, int64_t now_us)
{
    if (!peer->subscription.active) return false;
    if (peer->progress.seen < goal_of(peer) && !peer->replaying) return true;
    return has_ended(peer) || (peer->progress.told < peer->progress.seen && now_us >= peer->next_progress_us) ||
           peer->owes_blocks || world_appearance(peer->world).serial != peer->appearance_serial;
}

typedef struct {
    Errand errand;
    unsigned generation;
    int64_t after, until;
    VoxelBox box;
    CommitList commits;
    Failure failure;
} Replay;

static void read_log(Task *task)
{
    Replay *replay = CONTAINER_OF(task, Replay, errand.task);
    View view;
    Status status = view_open(replay->errand.peer->world, REVISION_NEWEST, &view);
    if (status == STATUS_OK)
        status = history_replay(&view, replay->after, replay->until, replay->box, &replay->commits);
    failure_capture(&replay->failure, status);
    view_close(&view);
    hub_return_errand(&replay->errand);
}

static void take_replay(Errand *errand)
{
    Replay *replay = CONTAINER_OF(errand, Replay, errand);
    Peer *peer = errand->peer;
    peer->replaying = false;
    if (replay->generation == peer->generation && replay->failure.status == STATUS_OK) {
        peer->replayed = replay->commits;
        replay->commits = (CommitList){0};
    } else if (replay->generation == peer->generation && !world_is_deleted(peer->world)) {
        resync(peer, replay->failure.detail);
    }
    peer_wake(peer);
    commit_list_free(&replay->commits);
    free(replay);
}

static void begin_replay(Peer *peer, int64_t goal)
{
    Replay *replay = memory_alloc(sizeof *replay);
    *replay = (Replay){.generation = peer->generation,
                       .after = peer->progress.seen,
                       .until = goal,
                       .box = interest_reach(&peer->subscription.interest)};
    peer->replaying = true;
    hub_begin_errand(peer, &replay->errand, take_replay);
    pool_submit(service_pool(peer->hub->service, LANE_BULK), &replay->errand.task, read_log);
}

static Message *diffs_from_log(Peer *peer, int64_t goal)
{
    const int64_t seen = peer->progress.seen;
    const size_t left = peer->replayed.count - peer->replayed_used;
    Message *message = diffs_build(&peer->subscription.interest, peer->replayed.items + peer->replayed_used,
                                   LESSER(left, (size_t)(goal - seen)), &peer->progress);
    peer->replayed_used += (size_t)(peer->progress.seen - seen);
    if (peer->replayed_used == peer->replayed.count) subscription_forget_replay(peer);
    return message;
}

/* A live subscriber that stalled until the feed left it behind is told to read afresh, which is quicker for it than
 * the log would be. One that merely lost a burst to the feed's bound reads the log. */
static Message *diffs_from_feed(Peer *peer, int64_t goal)
{
    const Interest *interest = &peer->subscription.interest;
    const Progress before = peer->progress;
    Message *message = diff_memo_find(&peer->hub->memo, peer->world, interest, goal, &peer->progress);
    if (message) return message;

    const Commit *commits[COMMITS_A_TURN];
    const size_t count =
        feed_read(peer->world, before.seen, commits, (size_t)LESSER(goal - before.seen, (int64_t)COMMITS_A_TURN));
    if (count == 0 && peer->has_caught_up && peer->has_stalled)
        resync(peer, "you fell too far behind");
    else if (count == 0)
        begin_replay(peer, goal);
    message = diffs_build(interest, commits, count, &peer->progress);
    if (message) diff_memo_keep(&peer->hub->memo, peer->world, interest, before, peer->progress, message);
    for (size_t i = 0; i < count; i++) commit_release(commits[i]);
    return message;
}

static Message *blocks_if_owed(Peer *peer)
{
    const uint64_t serial = world_appearance(peer->world).serial;
    if (!peer->owes_blocks && serial == peer->appearance_serial) return NULL;
    peer->owes_blocks = false;
    peer->appearance_serial = serial;
    const BlockTable *blocks = world_blocks(peer->world);
    Buffer text = message_begin("blocks", NULL);
    block_list_to_json(&text, blocks);
    block_table_release(blocks);
    return message_finish(&text, peer->binary);
}

static Message *progress_if_owed(Peer *peer)
{
    const int64_t now_us = clock_elapsed_us();
    if (peer->progress.told == peer->progress.seen || (now_us < peer->next_progress_us && !has_ended(peer)))
        return NULL;
    peer->progress.told = peer->progress.seen;
    peer->next_progress_us = now_us + PROGRESS_PAUSE_US;
    Buffer text = message_begin("progress", NULL);
    out_integer(&text, "revision", peer->progress.told);
    return message_finish(&text, peer->binary);
}

Message *subscription_next(Peer *peer)
{
    if (!peer->subscription.active || !peer_check(peer)) return NULL;
    /* The goal is read before the block types, so those are at least as new as any diff that follows. */
    const int64_t goal = goal_of(peer);
    Message *message = blocks_if_owed(peer);
    if (!message && peer->progress.seen < goal && !peer->replaying)
        message = peer->replayed.count ? diffs_from_log(peer, goal) : diffs_from_feed(peer, goal);
    if (peer->progress.seen >= goal) {
        peer->has_caught_up = true;
        peer->has_stalled = false;
    }
    if (message || !peer->subscription.active) return message;

    if (peer->successor.active && has_ended(peer)) {
        begin_at(peer, &peer->successor, peer->progress.seen);
        return NULL;
    }
    message = progress_if_owed(peer);
    if (has_ended(peer)) subscription_end(peer);
    return message;
}
