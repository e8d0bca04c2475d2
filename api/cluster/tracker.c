#include "api/cluster/follower_state.h"

#include "api/access/token.h"
#include "api/wire/field.h"
#include "api/wire/json_in.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/runtime/latch.h"
#include "service/runtime/log.h"
#include "service/runtime/metrics.h"
#include "service/world/backup.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ASKING_SECONDS = 2,
    BACKUP_PATIENCE_SECONDS = 3600, /* a large backup is silent until it is ready */
    TOKEN_SECONDS = 3600,           /* so that clocks need not agree closely */
    COPY_PAUSE_FACTOR = 4,
};

typedef struct {
    Exchange exchange;
    Latch done;
} Awaited;

static void wake_caller(Exchange *exchange)
{
    latch_open(&CONTAINER_OF(exchange, Awaited, exchange)->done);
}

static Status add_token(const Follower *follower, Exchange *exchange)
{
    if (!follower->options->secret) return STATUS_OK;
    char claims[96], *token;
    snprintf(claims, sizeof claims, "{\"sub\":\"follower\",\"scope\":\"admin\",\"exp\":%" PRId64 "}",
             clock_now_ms() / 1000 + TOKEN_SECONDS);
    TRY(token_sign(claims, follower->options->secret, &token));
    address_add_header(&exchange->headers, "Authorization: Bearer ", token);
    free(token);
    return STATUS_OK;
}

/* Here and below, STATUS_INVALID means that the settings are wrong, and that waiting will not help. */
static Status call(Follower *follower, Awaited *awaited, JsonDocument *reply)
{
    Exchange *exchange = &awaited->exchange;
    const char *url = exchange->address->url;
    TRY(add_token(follower, exchange));
    awaited->done = (Latch)LATCH_CLOSED;
    uplink_send(follower->uplink, exchange, wake_caller);
    latch_wait(&awaited->done);
    TRY(failure_raise(&exchange->failure));
    const bool is_json = json_parse(buffer_bytes(&exchange->reply), "the reply", reply) == STATUS_OK;
    if (exchange->http_status == 200 && (is_json || exchange->file >= 0)) return STATUS_OK;
    if (exchange->http_status == 401)
        return FAIL(STATUS_INVALID, "%s refuses this follower's token; give both the same VOXELD_SECRET", url);
    const char *detail = json_string_value(json_object_get(reply->root, "detail"));
    return FAIL(STATUS_BUSY, "%s answers HTTP %ld: %s", url, exchange->http_status,
                detail ? detail : "that is not voxeld's reply");
}

static Bytes bytes_of(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

typedef struct {
    Lineage lineage;
    int64_t sequence;
} Standing;

static Status read_standing(const Field *reply, int *part, bool *has_tokens, Standing *standing)
{
    const char *id = "";
    TRY(field_keyword(required(reply, "role"), part_names, PART_COUNT, part));
    TRY(field_text(optional(reply, "lineage"), LINEAGE_ID_BYTES - 1, &id));
    text_copy(standing->lineage.id, sizeof standing->lineage.id, id);
    TRY(field_integer(required(reply, "epoch"), 0, INTEGER_MAX, &standing->lineage.epoch));
    TRY(field_integer(required(reply, "sequence"), 0, INTEGER_MAX, &standing->sequence));
    return field_bool(required(reply, "tokens"), has_tokens);
}

/* A primary that has lost its data must not empty its followers too, so another lineage is never followed. */
static Status judge(Follower *follower, const char *url, json_t *root, Standing *standing)
{
    const Field reply = field_root(root, false);
    const Lineage *own = &follower->lineage;
    int part = PART_ALONE;
    bool has_tokens = false;
    if (read_standing(&reply, &part, &has_tokens, standing) != STATUS_OK)
        return FAIL(STATUS_BUSY, "the reply from %s is not voxeld's: %s", url, status_detail());
    if (part == PART_ALONE) return FAIL(STATUS_NOT_PRIMARY, "%s publishes nothing; start it with --nats", url);
    if (part != PART_PRIMARY)
        return FAIL(STATUS_NOT_PRIMARY, "%s is not the primary, but %s%s", url, part == PART_FOLLOWER ? "a " : "",
                    part_names[part]);
    if (own->id[0] && strcmp(own->id, standing->lineage.id) != 0) {
        follower->is_astray = true;
        return FAIL(STATUS_INVALID,
                    "%s has other worlds than this data directory, which is left as it is. To follow it, use an empty "
                    "directory; if it has lost its data, promote a follower or restore a backup there",
                    url);
    }
    if (follower->options->secret && !has_tokens)
        return FAIL(STATUS_INVALID, "%s has no secret, so it would not check tokens; give both the same VOXELD_SECRET",
                    url);
    if (standing->lineage.epoch >= follower->latest_epoch) return STATUS_OK;
    return FAIL(STATUS_NOT_PRIMARY, "%s was the primary before another took over; name that one in --follow", url);
}

static Status ask(Follower *follower, const Address *address, Standing *standing)
{
    Awaited awaited;
    JsonDocument reply = {0};
    exchange_begin(&awaited.exchange, address, "GET", bytes_of("/v1/replication"), NULL, ASKING_SECONDS);
    curl_easy_setopt(awaited.exchange.curl, CURLOPT_TIMEOUT, (long)ASKING_SECONDS);
    Status status = call(follower, &awaited, &reply);
    if (status == STATUS_OK) status = judge(follower, address->url, reply.root, standing);
    if ((status == STATUS_INVALID || status == STATUS_NOT_PRIMARY) && follower->primary == address)
        follower->primary = NULL;
    json_document_free(&reply);
    exchange_free(&awaited.exchange);
    return status;
}

/* The last primary is asked first. If none will do, what is wrong with that one is told, or else a wrong setting. */
static Status find_primary(Follower *follower, Standing *standing)
{
    const ClusterOptions *options = follower->options;
    Failure failure = {0};
    for (size_t i = 0; i < options->primary_count && !follower->stopping; i++) {
        const size_t candidate = (follower->candidate + i) % options->primary_count;
        const Status status = ask(follower, &options->primaries[candidate], standing);
        if (status == STATUS_OK) {
            follower->candidate = candidate;
            follower->primary = &options->primaries[candidate];
            follower->is_astray = false;
            return STATUS_OK;
        }
        if (i == 0 || status == STATUS_INVALID) failure_capture(&failure, status);
    }
    return failure.status == STATUS_OK ? FAIL(STATUS_BUSY, "this follower is stopping") : failure_raise(&failure);
}

static Status fetch_copy(Follower *follower, const Lineage *lineage)
{
    int file;
    TRY(backup_begin_copy(follower->service, &file));
    Awaited awaited;
    JsonDocument reply = {0};
    exchange_begin(&awaited.exchange, follower->primary, "GET", bytes_of("/v1/backup"), NULL, BACKUP_PATIENCE_SECONDS);
    awaited.exchange.file = file;
    Status status = call(follower, &awaited, &reply);
    json_document_free(&reply);
    exchange_free(&awaited.exchange);

    pthread_mutex_lock(&follower->change_lock);
    if (status == STATUS_OK && (follower->retired || follower->promoting))
        status = FAIL(STATUS_BUSY, "this follower is being promoted");
    status = backup_finish_copy(follower->service, file, status, lineage);
    if (status == STATUS_OK) follower_retire(follower);
    pthread_mutex_unlock(&follower->change_lock);
    return status;
}

/* A copy costs the primary a whole backup, so one that fails is not asked for again at once. */
static void start_over(Follower *follower, const Lineage *lineage)
{
    const int64_t started_us = clock_elapsed_us();
    if (started_us < follower->copy_after_us) return;
    log_message(LOG_INFO, "fetching a copy of the worlds from %s", follower->primary->url);
    const Status status = fetch_copy(follower, lineage);
    if (status == STATUS_OK) metrics_count(COUNTER_COPIES, 1);
    if (status != STATUS_OK)
        trouble_note(&follower->stream_trouble, FAIL(STATUS_BUSY, "no copy could be made: %s", status_detail()));
    follower->copy_after_us = started_us + (clock_elapsed_us() - started_us) * COPY_PAUSE_FACTOR;
}

void tracker_run(void *argument)
{
    Follower *follower = argument;
    const uint64_t round = ++follower->rounds;
    Standing standing = {0};
    const Status status = find_primary(follower, &standing);
    if (!follower->stopping) trouble_note(&follower->primary_trouble, status);
    if (status == STATUS_OK) follower_hear(follower, standing.lineage.epoch, standing.sequence);
    const bool starts_over = follower_must_start_over(follower);
    waits_end_round(follower, round, status == STATUS_OK && !starts_over ? standing.sequence : 0);
    if (status == STATUS_OK && starts_over && !follower->retired) start_over(follower, &standing.lineage);
}
