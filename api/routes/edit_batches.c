/* Many edits in one request, each its own commit. Each is submitted as soon as it is read. */
#include "api/routes/subjects.h"

#include "api/http/preconditions.h"
#include "api/wire/commit_json.h"
#include "api/wire/edit_json.h"
#include "api/wire/json_out.h"

/* Past this, receipts list no more chunks than it takes to say that they are truncated. */
enum { REPLY_BYTES_ENOUGH = 32 << 20 };

typedef struct {
    struct Batch *batch;
    const Buffer *texts;
    size_t offset, size;
} Result;

typedef struct Batch {
    Request *request;
    _Atomic size_t unfinished; /* its edits, and the handler */
    Buffer refused, answered;  /* written by the handler, and in the world's turn */
    int64_t revision;
    size_t count;
    Result results[];
} Batch;

static void finish_part(Batch *batch)
{
    if (--batch->unfinished) return;
    Request *request = batch->request;
    Buffer *out = reply_json(request, 200);
    buffer_reserve(out, batch->refused.size + batch->answered.size + batch->count + 32);
    buffer_put_text(out, "{\"results\":[");
    for (const Result *result = batch->results; result != batch->results + batch->count; result++) {
        if (result != batch->results) buffer_put_u8(out, ',');
        buffer_put(out, result->texts->data + result->offset, result->size);
    }
    buffer_put_text(out, "]}");
    request->reply.revision = batch->revision;
    buffer_free(&batch->refused);
    buffer_free(&batch->answered);
    free(batch);
    request_finish_part(request);
}

static void put_result(Result *result, Buffer *out, Status status, const Receipt *receipt)
{
    buffer_put_u8(out, '['); /* so that no comma comes first */
    result->texts = out;
    result->offset = out->size;
    if (status == STATUS_OK) {
        out_open(out, NULL, '{');
        receipt_put_fields(out, receipt, result->batch->request->world,
                           out->size < REPLY_BYTES_ENOUGH ? TRUNCATE_FROM_BYTES : 0);
        out_close(out, '}');
        result->batch->revision = GREATER(result->batch->revision, receipt->revision);
    } else {
        refusal_to_json(out, status, receipt);
    }
    result->size = out->size - result->offset;
    finish_part(result->batch);
}

static void answer_edit(void *context, Status status, const Receipt *receipt)
{
    Result *result = context;
    put_result(result, &result->batch->answered, status, receipt);
}

static Status read_edit(const Request *request, const Field *item, const BlockTable *blocks, Edit *edit)
{
    const char *key;
    TRY(field_object(item, NAMES(EDIT_FIELDS, "idempotency_key")));
    TRY(edit_key_from_json(item, &key));
    TRY(edit_from_json(item, blocks, edit));
    if (key) {
        Buffer body = {0};
        edit_put_alone(&body, item);
        edit_set_key(edit, request->grant->subject, key,
                     edit_fingerprint("POST", EDITS_PATH, (Bytes){0}, buffer_bytes(&body)));
        buffer_free(&body);
    }
    edit->is_admitted = true;
    edit->abandoned = &request->abandoned;
    return grant_apply_to_edit(request->grant, request->service, edit);
}

static Status post_batch(Request *request)
{
    Sequencer *sequencer = service_sequencer(request->service);
    Field edits = required(&request->json, "edits");
    size_t count;
    TRY(field_object(&request->json, NAMES("edits")));
    TRY(field_list(&edits, LIMIT_BATCH_EDITS, &count));
    if (request_header(request, "Idempotency-Key"))
        return FAIL(STATUS_INVALID,
                    "a batch takes no Idempotency-Key header; give each edit an idempotency_key of its own");
    TRY(preconditions_check(request));
    TRY(sequencer_check_room(sequencer, request->world));

    task_stay();
    Batch *batch = memory_alloc(sizeof *batch + count * sizeof(Result));
    *batch = (Batch){request, count + 1, .revision = world_revision(request->world), .count = count};
    request->unfinished++;
    Failure rate = {STATUS_OK};
    const BlockTable *blocks = world_blocks(request->world);
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&edits, i);
        Edit *edit = edit_create();
        batch->results[i].batch = batch;
        /* Once one is over the rate, so are all after it, and a retry of those keeps their order. */
        if (i > 0 && rate.status == STATUS_OK)
            failure_capture(&rate, gate_charge(request->site->gate, request->grant, 0));
        Status status = rate.status == STATUS_OK ? read_edit(request, &item, blocks, edit) : failure_raise(&rate);
        if (status == STATUS_OK)
            status = sequencer_submit(sequencer, request->world, edit, answer_edit, &batch->results[i]);
        else
            edit_free(edit);
        if (status != STATUS_OK) put_result(&batch->results[i], &batch->refused, status, NULL);
    }
    block_table_release(blocks);
    finish_part(batch);
    return STATUS_OK;
}

const Route edit_batch_routes[] = {
    {"POST", WORLD_PATH EDITS_PATH "/batch", SCOPE_WRITE, LANE_EDIT, post_batch, .body = BODY_JSON},
    {0},
};
