/* Finds the primary among the daemons in --follow, learns how far it is, and fetches a copy when one is needed. */
#include "api/cluster/follower_state.h"

#include "api/cluster/inquiry.h"
#include "service/copies/backup.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"

enum { COPY_PAUSE_FACTOR = 4, COPY_PAUSE_MAX_US = 60000000, SILENT_ROUNDS_MAX = 5 };

static Status go_astray(Follower *follower, const char *url, const char *what)
{
    follower->is_astray = true;
    return FAIL(STATUS_INVALID,
                "%s %s, which is left as it is. If that daemon has lost data, promote a follower or restore a backup "
                "there; to follow it all the same, use an empty directory",
                url, what);
}

/* A primary that has lost its data must not empty its followers too. `own` is from before it was asked. */
static Status judge_history(Follower *follower, const char *url, const Answer *answer, JournalPosition own)
{
    const Lineage *lineage = &follower->lineage;
    const JournalPosition theirs = answer->position;
    if (lineage->id[0] && strcmp(lineage->id, answer->lineage.id) != 0)
        return go_astray(follower, url, "has other worlds than this data directory");
    if (lineage->role == ROLE_FOLLOWER && answer->lineage.epoch == lineage->epoch &&
        (theirs.sequence < own.sequence || (theirs.sequence == own.sequence && theirs.hash != own.hash)))
        return go_astray(follower, url, "lacks writes that are in this data directory");
    if (answer->lineage.epoch >= follower->latest_epoch) return STATUS_OK;
    if (lineage->role == ROLE_PRIMARY)
        return FAIL(STATUS_INVALID,
                    "this data directory was restored, and is of a later epoch than %s. To take over from that daemon, "
                    "leave out --follow; to follow it, use an empty directory",
                    url);
    return FAIL(STATUS_NOT_PRIMARY, "%s was the primary before another took over; name that one in --follow", url);
}

static Status ask(Follower *follower, const Address *address, Answer *answer)
{
    const char *url = address->url;
    const TokenRules *tokens = follower->options->tokens;
    const JournalPosition own = journal_newest(service_journal(follower->service));
    TRY(inquiry_ask(follower->uplink, tokens, address, answer));
    if (answer->part == PART_ALONE) {
        if (strcmp(follower->lineage.id, answer->lineage.id) == 0)
            follower_hear(follower, answer->lineage.epoch, answer->position.sequence);
        return FAIL(STATUS_NOT_PRIMARY, "%s publishes nothing; start it with --nats", url);
    }
    if (answer->part != PART_PRIMARY)
        return FAIL(STATUS_NOT_PRIMARY, "%s is not the primary: its role is %s", url, part_names[answer->part]);
    if (tokens->secret && !answer->has_tokens)
        return FAIL(STATUS_INVALID, "%s has no secret, so it would not check tokens; give both the same VOXELD_SECRET",
                    url);
    return judge_history(follower, url, answer, own);
}

/* The last primary is asked first. If none will do, what is wrong with that one is told, or else a wrong setting. */
static Status find_primary(Follower *follower, Answer *answer)
{
    const ClusterOptions *options = follower->options;
    Failure failure = {STATUS_BUSY, "this follower is stopping"};
    for (size_t i = 0; i < options->primary_count && !follower->stopping; i++) {
        const size_t candidate = (follower->candidate + i) % options->primary_count;
        const Address *address = &options->primaries[candidate];
        const Status status = ask(follower, address, answer);
        if (status == STATUS_OK) {
            follower->candidate = candidate;
            follower->primary = address;
            follower->primary_epoch = answer->lineage.epoch;
            follower->is_astray = false;
            return STATUS_OK;
        }
        /* One that takes no connection refuses writes by itself, and may be back before the next round. */
        if (status != STATUS_NO_PRIMARY && follower->primary == address) follower->primary = NULL;
        if (i == 0 || status == STATUS_INVALID) failure_capture(&failure, status);
    }
    return failure_raise(&failure);
}

static Status run_round(Follower *follower, Answer *answer)
{
    const uint64_t round = ++follower->rounds;
    const Status status = find_primary(follower, answer);
    if (!follower->stopping) trouble_note(&follower->primary_trouble, status);
    if (status == STATUS_OK) {
        follower->in_touch_us = clock_elapsed_us();
        follower_hear(follower, answer->lineage.epoch, answer->position.sequence);
    }
    waits_end_round(follower, round,
                    status == STATUS_OK && !follower_must_start_over(follower) ? answer->position.sequence : 0);
    return status;
}

typedef struct {
    Follower *follower;
    const Lineage *lineage;
    int silent_rounds;
} Copying;

static bool source_is_still_primary(void *context)
{
    Copying *copying = context;
    Answer answer;
    if (run_round(copying->follower, &answer) != STATUS_OK) return ++copying->silent_rounds < SILENT_ROUNDS_MAX;
    copying->silent_rounds = 0;
    return answer.lineage.epoch == copying->lineage->epoch;
}

static Status fetch_copy(Follower *follower, const Address *source, const Lineage *lineage)
{
    int file;
    TRY(backup_begin_copy(service_backups(follower->service), &file));
    Status status = inquiry_fetch_backup(follower->uplink, follower->options->tokens, source, file,
                                         source_is_still_primary, &(Copying){follower, lineage, 0});
    pthread_mutex_lock(&follower->change_lock);
    if (status == STATUS_OK && (follower->retired || follower->promoting))
        status = FAIL(STATUS_BUSY, "this follower is being promoted");
    status = backup_finish_copy(service_backups(follower->service), file, status, lineage, follower->has_diverged);
    if (status == STATUS_OK) follower_retire(follower);
    pthread_mutex_unlock(&follower->change_lock);
    return status;
}

/* A copy costs the primary a whole backup, so it is not asked again at once for one that failed. */
static void start_over(Follower *follower, const Lineage *lineage)
{
    const int64_t started_us = clock_elapsed_us();
    if (lineage->epoch == follower->failed_copy.epoch && started_us < follower->failed_copy.retry_us) return;
    const Address *source = follower->primary;
    log_message(LOG_INFO, "fetching a copy of the worlds from %s", source->url);
    if (fetch_copy(follower, source, lineage) == STATUS_OK) {
        metrics_count(COUNTER_COPIES, 1);
        return;
    }
    trouble_note(&follower->stream_trouble, FAIL(STATUS_BUSY, "no copy could be made: %s", status_detail()));
    const int64_t now_us = clock_elapsed_us();
    follower->failed_copy.epoch = lineage->epoch;
    follower->failed_copy.retry_us = now_us + LESSER((now_us - started_us) * COPY_PAUSE_FACTOR, COPY_PAUSE_MAX_US);
}

void tracker_run(void *argument)
{
    Follower *follower = argument;
    Answer answer;
    if (run_round(follower, &answer) == STATUS_OK && follower_must_start_over(follower) && !follower->retired)
        start_over(follower, &answer.lineage);
}
