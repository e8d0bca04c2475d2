#include "api/command/remote.h"

#include "api/command/interrupt.h"
#include "api/remote/address.h"
#include "service/base/text.h"
#include <errno.h>
#include <time.h>

enum { CONNECT_SECONDS = 15, JSON_REPLY_BYTES_MAX = 64 << 20, BUSY_PAUSE_NS = 250000000, BUSY_TRIES = 240 };

struct Remote {
    CURL *curl;
    Address address;
    char *token;
    json_t *reply;
};

/* A call on its way. */
typedef struct {
    Remote *remote;
    const Call *call;
    Buffer text;     /* the reply, unless it is downloaded */
    Failure failure; /* why a callback ended the transfer */
    bool is_sent;
    char curl_error[CURL_ERROR_SIZE];
} Transfer;

/* With no --url, the daemon is where `voxeld serve` would listen in the same environment. */
static void put_default_url(Buffer *url)
{
    const char *address = getenv("VOXELD_LISTEN");
    if (!address || !*address) address = "8080";
    const char *colon = strrchr(address, ':');
    const bool names_host = colon && colon > address && strncmp(address, "0.0.0.0:", 8) != 0;
    buffer_printf(url, "http://%s%s", names_host ? "" : "127.0.0.1:", names_host || !colon ? address : colon + 1);
}

static Status read_address(const Arguments *arguments, Address *address)
{
    const char *given = flag_text(arguments, "--url");
    Buffer standard = {0};
    put_default_url(&standard);
    buffer_put_u8(&standard, 0);
    const Status status =
        address_parse("--url", given ? given : (const char *)standard.data, flag_text(arguments, "--ca-file"), address);
    buffer_free(&standard);
    return status;
}

static Status read_token(const char *given, Remote *remote)
{
    if (!given || !*given) return STATUS_OK;
    char *token = remote->token = memory_copy_text(given);
    /* `docker exec -t` ends its lines with a carriage return. */
    for (size_t length = strlen(token); length && strchr(" \r\n", token[length - 1]);) token[--length] = '\0';
    return text_is_printable(token) ? STATUS_OK : FAIL(STATUS_INVALID, "--token must be one line of printable text");
}

static void let_go(Remote *remote)
{
    curl_easy_cleanup(remote->curl);
    json_decref(remote->reply);
    free(remote->token);
}

Status remote_run(const char *name, const Arguments *arguments, Status (*work)(Remote *, const Arguments *))
{
    interrupt_catch();
    Remote remote = {.curl = curl_easy_init()};
    Status status = remote.curl ? STATUS_OK : FAIL(STATUS_INTERNAL, "libcurl did not start");
    if (status == STATUS_OK) status = read_address(arguments, &remote.address);
    if (status == STATUS_OK) status = read_token(flag_text(arguments, "--token"), &remote);
    if (status == STATUS_OK) status = work(&remote, arguments);
    if (status == STATUS_OK && fflush(stdout) != 0)
        status = FAIL(STATUS_INTERNAL, "it worked, but its report cannot be written: %s", strerror(errno));
    let_go(&remote);
    curl_global_cleanup();

    Failure failure;
    failure_capture(&failure, status);
    terminal_defuse(failure.detail);
    if (status == STATUS_OK || !interrupt_count()) return failure_raise(&failure);
    fprintf(stderr, "voxeld %s: %s\n", name, failure.detail);
    interrupt_exit();
}

Remote *remote_copy(const Remote *remote)
{
    const Remote copy = {curl_easy_init(), remote->address, memory_copy_text(remote->token), NULL};
    if (!copy.curl) abort();
    return memory_copy(&copy, sizeof copy);
}

void remote_free(Remote *copy)
{
    let_go(copy);
    free(copy);
}

const json_t *remote_json(const Remote *remote)
{
    return remote->reply;
}

const char *remote_header(const Remote *remote, const char *name)
{
    return address_reply_header(remote->curl, name);
}

static long reply_number(const Remote *remote, CURLINFO which)
{
    long number = 0;
    curl_easy_getinfo(remote->curl, which, &number);
    return number;
}

/* A proxy's login page also comes with a 200, and must not replace last night's backup. */
static bool reply_is_file(const Remote *remote)
{
    const char *type = remote_header(remote, "Content-Type");
    return reply_number(remote, CURLINFO_RESPONSE_CODE) == 200 && type &&
           (strcmp(type, "application/octet-stream") == 0 || strcmp(type, "model/gltf-binary") == 0 ||
            strcmp(type, "image/png") == 0);
}

static Status take_bytes(Transfer *transfer, Bytes bytes)
{
    const Remote *remote = transfer->remote;
    if (transfer->call->download && reply_is_file(remote)) {
        const bool end_is_marked = remote_header(remote, "Content-Length") ||
                                   remote_header(remote, "Transfer-Encoding") ||
                                   reply_number(remote, CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2;
        return end_is_marked ? output_write(transfer->call->download, bytes)
                             : FAIL(STATUS_INVALID, "a proxy dropped the reply's length, so a cut would go unnoticed");
    }
    if (transfer->text.size > JSON_REPLY_BYTES_MAX)
        return FAIL(STATUS_TOO_LARGE, "the reply is too long to be voxeld's");
    buffer_put(&transfer->text, bytes.data, bytes.size);
    return STATUS_OK;
}

static size_t on_bytes(char *data, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    failure_capture(&transfer->failure, take_bytes(transfer, (Bytes){(const uint8_t *)data, size * count}));
    return transfer->failure.status == STATUS_OK ? size * count : 0;
}

static int on_progress(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    Transfer *transfer = context;
    const Call *call = transfer->call;
    transfer->is_sent |= to_send > 0 && sent == to_send;
    if (call->progress && call->download)
        progress_show(call->progress, (uint64_t)received, (uint64_t)to_receive);
    else if (call->progress)
        progress_show(call->progress, (uint64_t)sent, transfer->is_sent ? 0 : call->body.size);
    return interrupt_count() > (call->timeout_seconds ? 1 : 0);
}

static CURLcode perform(Transfer *transfer)
{
    const Remote *remote = transfer->remote;
    const Call *call = transfer->call;
    CURL *curl = remote->curl;
    struct curl_slist *headers = NULL;
    address_add_header(&headers, "Authorization: Bearer ", remote->token);
    address_add_header(&headers, "Content-Type: ", call->content_type);
    address_add_header(&headers, "Idempotency-Key: ", call->idempotency_key);
    /* A refusal then comes before the upload, and is not lost in a connection that was closed under it. */
    if (call->content_type) address_add_header(&headers, "Expect: ", "100-continue");

    address_aim(&remote->address, curl, call->method, call->target);
    if (call->content_type) address_set_body(curl, call->body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, call->timeout_seconds);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->curl_error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    const CURLcode code = curl_easy_perform(curl);

    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 1L);
    curl_slist_free_all(headers);
    return code;
}

static Status explain_break(const Transfer *transfer, CURLcode code)
{
    const char *url = transfer->remote->address.url;
    const char *cause = *transfer->curl_error ? transfer->curl_error : curl_easy_strerror(code);
    const char *doubt = transfer->is_sent ? ". The request was sent whole, so the daemon may still carry it out" : "";
    if (transfer->failure.status != STATUS_OK) return failure_raise(&transfer->failure);
    if (code == CURLE_ABORTED_BY_CALLBACK) return FAIL(STATUS_INTERNAL, "interrupted%s", doubt);
    if (code == CURLE_COULDNT_CONNECT)
        return FAIL(STATUS_INTERNAL, "nothing answers at %s; start voxeld serve, or name the daemon with --url", url);
    const bool has_begun = reply_number(transfer->remote, CURLINFO_RESPONSE_CODE) >= 200;
    return FAIL(STATUS_INTERNAL, "%s %s: %s%s", has_begun ? "the reply was cut off from" : "there was no reply from",
                url, cause, doubt);
}

static Status judge_reply(Remote *remote, const Transfer *transfer)
{
    const long http = reply_number(remote, CURLINFO_RESPONSE_CODE);
    if (transfer->text.size)
        remote->reply = json_loadb((const char *)transfer->text.data, transfer->text.size, 0, NULL);
    if (transfer->call->download ? reply_is_file(remote) : http / 100 == 2 && json_is_object(remote->reply))
        return STATUS_OK;

    const Status status = http == 429 || http == 503 ? STATUS_BUSY : STATUS_INVALID;
    const char *url = remote->address.url, *location = remote_header(remote, "Location");
    const char *detail = json_string_value(json_object_get(remote->reply, "detail"));
    if (detail)
        return FAIL(status, "%s (HTTP %ld)%s", detail, http,
                    http == 401 && !remote->token ? ". Pass a token in VOXELD_TOKEN or --token" : "");
    if (http / 100 == 3 && location) return FAIL(status, "%s redirects to %s; correct --url", url, location);
    return FAIL(status, "the reply from %s (HTTP %ld) is not voxeld's; check --url, and any proxy on the way", url,
                http);
}

Status remote_call(Remote *remote, const Call *call)
{
    curl_easy_reset(remote->curl);
    json_decref(remote->reply);
    remote->reply = NULL;
    Transfer transfer = {.remote = remote, .call = call};
    const CURLcode code = perform(&transfer);
    if (call->progress) progress_end(call->progress);
    const Status status = code == CURLE_OK ? judge_reply(remote, &transfer) : explain_break(&transfer, code);
    buffer_free(&transfer.text);
    return status;
}

Status remote_call_patiently(Remote *remote, const Call *call)
{
    for (int tries = 1;; tries++) {
        const Status status = remote_call(remote, call);
        if (status != STATUS_BUSY || tries == BUSY_TRIES) return status;
        nanosleep(&(struct timespec){.tv_nsec = BUSY_PAUSE_NS}, NULL);
        if (interrupt_count()) return FAIL(STATUS_INTERNAL, "interrupted");
    }
}
