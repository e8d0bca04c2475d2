/* A subscription is a revision and an interest, and nothing is queued for it. Whenever its socket can take a message,
 * the next commits are read from the world's recent commits, or from the log if memory no longer has them. So a resumed
 * subscriber and a live one take the same path, and neither can miss a commit or hear of one twice. */
#include "api/ws/subscription.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/read/history.h"
#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"

enum { COMMITS_A_TURN = 256, PROGRESS_PAUSE_US = 100000, FAR_PAUSE_US = 1000000 };

typedef struct {
    bool active;
    char *id; /* JSON, or NULL */
    Interest interest;
    int64_t until;
    bool wants_changed_blocks;
    VoxelBox presence_box; /* empty if it wants none */
} Subscription;

struct Subscriber {
    Peer *peer;
    World *world;
    SubscriberHome *home;
    Seat seat;
    const BlockTable *known_blocks; /* those that it had or was sent; NULL without a subscription */
    Subscription subscription;
    Subscription successor; /* takes over once `subscription` has been served up to `handover` */
    int64_t handover;
    Progress progress;
    int64_t next_progress_us;
    uint64_t appearance_serial;
    bool owes_blocks, has_caught_up, has_stalled;
    unsigned generation; /* rises when the subscription changes, which voids a reading of the log */
    bool replaying;
    CommitList replayed;
    size_t replayed_used;
    Sight sight;
    bool has_shown_last; /* presence and diffs take turns */
};

Subscriber *subscriber_create(Peer *peer, SubscriberHome *home)
{
    return memory_copy(
        &(Subscriber){peer, world_retain(peer->world), home, .sight.board = cluster_board(peer->home->cluster)},
        sizeof(Subscriber));
}

void subscriber_destroy(Subscriber *subscriber)
{
    subscription_end(subscriber);
    world_release(subscriber->world);
    free(subscriber);
}

static void forget_replay(Subscriber *subscriber)
{
    commit_list_free(&subscriber->replayed);
    subscriber->replayed_used = 0;
    subscriber->generation++;
}

void subscription_note_stall(Subscriber *subscriber)
{
    subscriber->has_stalled = true;
}

void subscription_shed(Subscriber *subscriber)
{
    if (subscriber->replayed.count) forget_replay(subscriber);
}

int64_t subscription_lag(const Subscriber *subscriber)
{
    if (!subscriber->subscription.active) return -1;
    return world_revision(subscriber->world) - seat_watch(&subscriber->seat)->passed;
}

/* While it slept, its audience passed over the commits that lay out of its reach. */
static void skip_passed(Subscriber *subscriber)
{
    subscriber->progress.seen = seat_watch(&subscriber->seat)->passed;
}

/* One that is to end at some revision must not sleep past it. */
static void update_watch(Subscriber *subscriber)
{
    if (!subscriber->subscription.active) return;
    Watch *watch = seat_watch(&subscriber->seat);
    watch->hears_all = subscriber->successor.active || subscriber->subscription.until != INT64_MAX;
    watch->passed = subscriber->progress.seen;
    watch->told = subscriber->progress.told;
    watch->progress_due_us = subscriber->next_progress_us;
}

/* NULL unless it wants them. */
static const FarChanges *far_changes_of(const Subscriber *subscriber)
{
    return subscriber->subscription.interest.with_far ? audience_far_changes(subscriber->seat.audience) : NULL;
}

static void clear(Subscription *subscription)
{
    free(subscription->id);
    *subscription = (Subscription){0};
}

/* Takes the reference. */
static void know_blocks(Subscriber *subscriber, const BlockTable *blocks)
{
    block_table_release(subscriber->known_blocks);
    subscriber->known_blocks = blocks;
}

static void stop_diffs(Subscriber *subscriber)
{
    clear(&subscriber->subscription);
    clear(&subscriber->successor);
    forget_replay(subscriber);
    know_blocks(subscriber, NULL);
}

void subscription_end(Subscriber *subscriber)
{
    stop_diffs(subscriber);
    audience_leave(&subscriber->seat);
    sight_end(&subscriber->sight);
}

static void resync(Subscriber *subscriber, const char *reason)
{
    Buffer text = message_begin("resync", NULL);
    out_integer(&text, "revision", world_revision(subscriber->world));
    out_text(&text, "world", world_info(subscriber->world)->id);
    out_text(&text, "reason", reason);
    subscription_end(subscriber);
    peer_answer(subscriber->peer, &text);
    metrics_count(COUNTER_SOCKET_RESYNCS, 1);
}

/* Takes over `subscription`. */
static void begin_at(Subscriber *subscriber, Subscription *subscription, int64_t revision)
{
    clear(&subscriber->subscription);
    forget_replay(subscriber);
    subscriber->subscription = *subscription;
    *subscription = (Subscription){0};
    subscriber->progress = (Progress){revision, revision};
    peer_set_binary(subscriber->peer, subscriber->subscription.interest.binary);
    if (box_is_empty(subscriber->subscription.presence_box))
        sight_end(&subscriber->sight);
    else
        sight_begin(&subscriber->sight, world_info(subscriber->world)->id, subscriber->subscription.presence_box);
    *seat_watch(&subscriber->seat) = (Watch){interest_reach(&subscriber->subscription.interest),
                                             .sight = subscriber->sight.room ? &subscriber->sight : NULL};
    update_watch(subscriber);
    far_changes_of(subscriber); /* from now on they are kept */

    Buffer text = message_begin("subscribed", subscriber->subscription.id);
    out_text(&text, "world", world_info(subscriber->world)->id);
    out_integer(&text, "revision", revision);
    peer_answer(subscriber->peer, &text);
}

static void begin_afresh(Subscriber *subscriber, Subscription *subscription, int64_t since)
{
    stop_diffs(subscriber);
    if (!subscriber->seat.audience)
        audience_join(subscriber->home->audiences, subscriber->world, &subscriber->seat, &subscriber->peer->port);
    know_blocks(subscriber, world_blocks(subscriber->world));
    const Appearance appearance = world_appearance(subscriber->world);
    subscriber->has_caught_up = since == REVISION_NEWEST || since == world_revision(subscriber->world);
    subscriber->has_stalled = false;
    subscriber->appearance_serial = appearance.serial;
    subscriber->owes_blocks = since != REVISION_NEWEST && appearance.revision >= since;
    begin_at(subscriber, subscription, since == REVISION_NEWEST ? world_revision(subscriber->world) : since);
}

static Status read_presence_box(Field presence, VoxelBox *box)
{
    bool is_wanted = false;
    if (json_is_object(presence.value)) {
        TRY(field_object(&presence, NAMES("min", "max")));
        return field_box(&presence, true, box);
    }
    TRY(field_bool(presence, &is_wanted));
    if (!is_wanted) *box = box_nowhere;
    return STATUS_OK;
}

static Status read_subscription(const Field *message, Subscription *subscription, int64_t *since, const char **world)
{
    static const char *const encodings[] = {"json", "binary"}, *const block_lists[] = {"all", "changed"};
    unsigned lods = 1;
    bool with_runs = true, with_light = false, with_far = false;
    int binary = 0, changed_blocks = 0;
    VoxelBox box = box_everywhere;
    int64_t until = INT64_MAX, runs_up_to = INT64_MAX;
    TRY(field_object(message, NAMES("type", "id", "world", "min", "max", "since", "until", "lods", "runs", "encoding",
                                    "blocks", "light", "presence", "far", "runs_up_to")));
    TRY(field_text(optional(message, "world"), LIMIT_WORLD_NAME_BYTES, world));
    TRY(field_box(message, false, &box));
    TRY(field_revision(optional(message, "since"), since));
    TRY(field_revision(optional(message, "until"), &until));
    TRY(field_lods(optional(message, "lods"), &lods));
    TRY(field_bool(optional(message, "runs"), &with_runs));
    TRY(field_integer(optional(message, "runs_up_to"), 0, INTEGER_MAX, &runs_up_to));
    TRY(field_bool(optional(message, "light"), &with_light));
    TRY(field_bool(optional(message, "far"), &with_far));
    TRY(field_keyword(optional(message, "encoding"), encodings, COUNT_OF(encodings), &binary));
    TRY(field_keyword(optional(message, "blocks"), block_lists, COUNT_OF(block_lists), &changed_blocks));
    if (until < *since) return FAIL(STATUS_INVALID, "until must not be before since; diffs only run forwards");
    const Interest interest = {box, with_runs ? (uint64_t)runs_up_to : 0, lods, with_light, with_far, (uint16_t)binary};
    *subscription = (Subscription){true, NULL, interest, until, changed_blocks, box};
    return read_presence_box(optional(message, "presence"), &subscription->presence_box);
}

Status subscription_start(Subscriber *subscriber, const Field *message, const char *id, int64_t *awaited,
                          const Wait *wait)
{
    const WorldInfo *info = world_info(subscriber->world);
    Subscription subscription;
    int64_t since = REVISION_NEWEST;
    const char *world = info->id;
    TRY(read_subscription(message, &subscription, &since, &world));
    if (!text_equal_caseless(world, info->id) && !text_equal_caseless(world, info->name)) {
        resync(subscriber, "this is another world than the one that you knew");
        return STATUS_OK;
    }
    if (subscriber->peer->home->follower && since > world_revision(subscriber->world)) {
        if (!*awaited) {
            *awaited = since;
            return STATUS_OK;
        }
        /* A resync would send the client back in time, where another follower may serve it. */
        if (follower_check_current(subscriber->peer->home->follower, wait) != STATUS_OK) {
            peer_close(subscriber->peer, CLOSE_TRY_LATER, STATUS_BUSY);
            return STATUS_OK;
        }
    }
    if (world_resolve_revision(subscriber->world, &(int64_t){since}) != STATUS_OK) {
        resync(subscriber, status_detail());
        return STATUS_OK;
    }

    if (since == REVISION_NEWEST && subscription.until < world_revision(subscriber->world))
        return FAIL(STATUS_INVALID, "until is already past; give since as well, to replay up to it");
    subscription.id = memory_copy_text(id);
    if (subscriber->successor.active)
        begin_at(subscriber, &subscriber->successor,
                 subscriber->subscription.interest.with_far ? subscriber->progress.told : subscriber->progress.seen);
    if (since != REVISION_NEWEST || !subscriber->subscription.active) {
        begin_afresh(subscriber, &subscription, since);
        return STATUS_OK;
    }
    skip_passed(subscriber);
    subscriber->successor = subscription;
    subscriber->handover = world_revision(subscriber->world);
    update_watch(subscriber);
    peer_wake(subscriber->peer);
    return STATUS_OK;
}

/* The revision that the subscription should be brought to. */
static int64_t goal_of(const Subscriber *subscriber)
{
    const int64_t goal = LESSER(audience_revision(subscriber->seat.audience), subscriber->subscription.until);
    return subscriber->successor.active ? LESSER(goal, subscriber->handover) : goal;
}

static bool has_ended(const Subscriber *subscriber)
{
    return subscriber->progress.seen >= subscriber->subscription.until ||
           (subscriber->successor.active && subscriber->progress.seen >= subscriber->handover);
}

static bool owes_blocks(const Subscriber *subscriber)
{
    return subscriber->owes_blocks ||
           audience_appearance_serial(subscriber->seat.audience) > subscriber->appearance_serial;
}

bool subscription_has_news(const Subscriber *subscriber)
{
    if (!subscriber->subscription.active || subscriber->peer->close_code) return false;
    if (seat_watch(&subscriber->seat)->passed < goal_of(subscriber) && !subscriber->replaying) return true;
    return has_ended(subscriber) || sight_has_news(&subscriber->sight) || owes_blocks(subscriber);
}

typedef struct {
    Errand errand;
    Subscriber *subscriber;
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
    task_begin_work(&replay->errand.peer->has_left);
    Status status = view_open(replay->errand.peer->world, REVISION_NEWEST, &view);
    if (status == STATUS_OK)
        status = history_replay(&view, replay->after, replay->until, replay->box, &replay->commits);
    view_close(&view);
    if (status == STATUS_DISPLACED) {
        commit_list_free(&replay->commits);
        pool_submit(task_slower_pool(), task, read_log);
        return;
    }
    failure_capture(&replay->failure, status);
    errand_return(&replay->errand);
}

static void take_replay(Errand *errand)
{
    Replay *replay = CONTAINER_OF(errand, Replay, errand);
    Subscriber *subscriber = replay->subscriber;
    subscriber->replaying = false;
    if (replay->generation == subscriber->generation && replay->failure.status == STATUS_OK) {
        subscriber->replayed = replay->commits;
        replay->commits = (CommitList){0};
    } else if (replay->generation == subscriber->generation && replay->failure.status != STATUS_BUSY &&
               !world_is_deleted(subscriber->world)) {
        resync(subscriber, replay->failure.detail);
    }
    peer_wake(subscriber->peer);
    commit_list_free(&replay->commits);
    free(replay);
}

static void begin_replay(Subscriber *subscriber, int64_t goal)
{
    Replay *replay = memory_alloc(sizeof *replay);
    *replay = (Replay){.subscriber = subscriber,
                       .generation = subscriber->generation,
                       .after = subscriber->progress.seen,
                       .until = goal,
                       .box = interest_reach(&subscriber->subscription.interest)};
    subscriber->replaying = true;
    peer_begin_errand(subscriber->peer, &replay->errand, take_replay);
    pool_submit(service_pool(subscriber->peer->home->service, LANE_READ), &replay->errand.task, read_log);
}

static Message *build_diffs(Subscriber *subscriber, const Commit *const *commits, size_t count)
{
    const Interest *interest = &subscriber->subscription.interest;
    const BlockTable *blocks = interest->with_light ? world_blocks(subscriber->world) : NULL;
    Message *message = diffs_build(interest, blocks, far_changes_of(subscriber), commits, count, &subscriber->progress);
    block_table_release(blocks);
    return message;
}

static Message *diffs_from_log(Subscriber *subscriber, int64_t goal)
{
    const int64_t seen = subscriber->progress.seen;
    const size_t left = subscriber->replayed.count - subscriber->replayed_used;
    Message *message = build_diffs(subscriber, subscriber->replayed.items + subscriber->replayed_used,
                                   LESSER(left, (size_t)(goal - seen)));
    subscriber->replayed_used += (size_t)(subscriber->progress.seen - seen);
    if (subscriber->replayed_used == subscriber->replayed.count) forget_replay(subscriber);
    return message;
}

/* A live subscriber that stalled until the recent commits left it behind is told to read afresh, which is quicker for
 * it than the log would be. One that merely lost a burst to their bound reads the log. */
static Message *diffs_from_memory(Subscriber *subscriber, int64_t goal)
{
    const Interest *interest = &subscriber->subscription.interest;
    const Progress before = subscriber->progress;
    Message *message =
        diff_memo_find(&subscriber->home->memo, subscriber->world, interest, goal, &subscriber->progress);
    if (message) return message;

    const Commit *commits[COMMITS_A_TURN];
    const size_t count = recent_read(world_recent_commits(subscriber->world), before.seen, commits,
                                     (size_t)LESSER(goal - before.seen, (int64_t)COMMITS_A_TURN));
    if (count == 0 && subscriber->has_caught_up && subscriber->has_stalled)
        resync(subscriber, "you fell too far behind");
    else if (count == 0)
        begin_replay(subscriber, goal);
    message = build_diffs(subscriber, commits, count);
    if (message)
        diff_memo_keep(&subscriber->home->memo, subscriber->world, interest, before, subscriber->progress, message);
    for (size_t i = 0; i < count; i++) commit_release(commits[i]);
    return message;
}

static Message *blocks_if_owed(Subscriber *subscriber)
{
    if (!owes_blocks(subscriber)) return NULL;
    const uint64_t serial = world_appearance(subscriber->world).serial;
    const bool wants_changes = subscriber->subscription.wants_changed_blocks;
    const BlockTable *blocks = world_blocks(subscriber->world),
                     *known = wants_changes && !subscriber->owes_blocks ? subscriber->known_blocks : NULL;
    Message *message = block_lists_message(&subscriber->home->block_lists, known, blocks, subscriber->peer->binary);
    subscriber->owes_blocks = false;
    subscriber->appearance_serial = serial;
    know_blocks(subscriber, blocks);
    return message;
}

static void put_off_progress(Subscriber *subscriber)
{
    subscriber->next_progress_us =
        clock_elapsed_us() + (subscriber->subscription.interest.with_far ? FAR_PAUSE_US : PROGRESS_PAUSE_US);
}

static Message *progress_if_owed(Subscriber *subscriber)
{
    Progress *progress = &subscriber->progress;
    if (progress->told == progress->seen ||
        (clock_elapsed_us() < subscriber->next_progress_us && !has_ended(subscriber)))
        return NULL;
    const FarChanges *far = far_changes_of(subscriber);
    Buffer text = message_begin("progress", NULL);
    out_integer(&text, "revision", progress->seen);
    if (far) far_changes_to_json(&text, far, subscriber->subscription.interest.box, progress->told, progress->seen);
    progress->told = progress->seen;
    put_off_progress(subscriber);
    return message_finish(&text, subscriber->peer->binary);
}

static Message *next_diffs(Subscriber *subscriber, int64_t goal)
{
    if (subscriber->progress.seen >= goal || subscriber->replaying) return NULL;
    Message *message =
        subscriber->replayed.count ? diffs_from_log(subscriber, goal) : diffs_from_memory(subscriber, goal);
    /* A diff tells of the far changes too. */
    if (message && subscriber->subscription.interest.with_far) put_off_progress(subscriber);
    return message;
}

static Message *next_message(Subscriber *subscriber)
{
    Message *message = subscriber->has_shown_last ? NULL : sight_next(&subscriber->sight, subscriber->peer->binary);
    if ((subscriber->has_shown_last = message != NULL)) return message;
    /* The audience read the goal before the block types, so those are at least as new as any diff that follows. */
    const int64_t goal = goal_of(subscriber);
    message = blocks_if_owed(subscriber);
    if (!message) message = next_diffs(subscriber, goal);
    if (subscriber->progress.seen >= goal) {
        subscriber->has_caught_up = true;
        subscriber->has_stalled = false;
    }
    if (message || !subscriber->subscription.active) return message;

    if (subscriber->successor.active && has_ended(subscriber)) {
        /* Its far changes would else go untold. */
        if (subscriber->subscription.interest.with_far) message = progress_if_owed(subscriber);
        if (!message) begin_at(subscriber, &subscriber->successor, subscriber->progress.seen);
        return message;
    }
    message = progress_if_owed(subscriber);
    if (has_ended(subscriber)) subscription_end(subscriber);
    return message;
}

Message *subscription_next(Subscriber *subscriber)
{
    if (!subscriber->subscription.active || !peer_check(subscriber->peer)) return NULL;
    skip_passed(subscriber);
    Message *message = next_message(subscriber);
    update_watch(subscriber);
    return message;
}
