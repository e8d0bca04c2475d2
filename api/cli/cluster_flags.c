#include "api/cli/cluster_flags.h"

#include "service/base/memory.h"

#include <strings.h>

enum { REPLICAS_MAX = 5, MAX_LAG_SECONDS_MAX = 86400 };

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static Status read_urls(const Arguments *arguments, const char *name, const char *urls[CLUSTER_URLS_MAX], size_t *count)
{
    Field list = flag(arguments, name);
    TRY(field_list(&list, CLUSTER_URLS_MAX, count));
    for (size_t i = 0; i < *count; i++) TRY(field_text(field_item(&list, i), ADDRESS_BYTES, &urls[i]));
    return list.value && *count == 0 ? FAIL(STATUS_INVALID, "%s is empty; give it a URL, or leave it out", name)
                                     : STATUS_OK;
}

/* The URL is not quoted, as it may hold a password. */
static Status check_broker_url(const char *url)
{
    const char *after_scheme = strstr(url, "://"), *after_user = strrchr(url, '@');
    const bool known = !after_scheme || strncasecmp(url, "nats://", 7) == 0 || strncasecmp(url, "tls://", 6) == 0;
    const char *host = after_user ? after_user + 1 : after_scheme ? after_scheme + 3 : url;
    const char *port = strchr(*host == '[' ? host + strcspn(host, "]") : host, ':');
    const bool has_fit_port = !port || (port > host && port[1] && !port[1 + strspn(port + 1, "0123456789/")]);
    if (known && host[strspn(host, "0123456789")] && has_fit_port && !strchr(host, ' ')) return STATUS_OK;
    return FAIL(STATUS_INVALID, "--nats must be like nats://host:4222 or tls://host:4222, with commas between nodes; a "
                                "password that has a comma goes in VOXELD_NATS_PASSWORD");
}

static Status read_broker(const Arguments *arguments, BrokerOptions *broker)
{
    *broker = (BrokerOptions){.token = variable("VOXELD_NATS_TOKEN"),
                              .user = variable("VOXELD_NATS_USER"),
                              .password = variable("VOXELD_NATS_PASSWORD"),
                              .credentials_path = flag_text(arguments, "--nats-credentials"),
                              .ca_path = flag_text(arguments, "--nats-ca-file"),
                              .certificate_path = flag_text(arguments, "--nats-cert-file"),
                              .key_path = flag_text(arguments, "--nats-key-file")};
    TRY(read_urls(arguments, "--nats", broker->urls, &broker->url_count));
    for (size_t i = 0; i < broker->url_count; i++) TRY(check_broker_url(broker->urls[i]));
    if (broker->password && !broker->user)
        return FAIL(STATUS_INVALID, "VOXELD_NATS_PASSWORD needs VOXELD_NATS_USER too");
    if (broker->key_path && !broker->certificate_path)
        return FAIL(STATUS_INVALID, "--nats-key-file needs --nats-cert-file too");
    TRY(flag_count(arguments, "--nats-replicas", REPLICAS_MAX, &broker->replicas));
    return flag_megabytes(arguments, "--stream-mb", 1, &broker->stream_bytes);
}

Status cluster_flags_read(const Arguments *arguments, ClusterOptions *options, ServiceOptions *service)
{
    const char *primaries[CLUSTER_URLS_MAX];
    TRY(read_broker(arguments, &options->broker));
    TRY(read_urls(arguments, "--follow", primaries, &options->primary_count));
    for (size_t i = 0; i < options->primary_count; i++)
        TRY(address_parse("--follow", primaries[i], flag_text(arguments, "--follow-ca-file"), &options->primaries[i]));
    if (options->primary_count && !options->broker.url_count)
        return FAIL(STATUS_INVALID, "--follow needs --nats too, with the broker that the primary publishes to");
    TRY(flag_count(arguments, "--max-lag", MAX_LAG_SECONDS_MAX, &options->max_lag_seconds));
    TRY(field_bool(flag(arguments, "--take-over"), &options->takes_over));
    TRY(flag_megabytes(arguments, "--journal-mb", 1, &service->journal_bytes));
    if (!options->broker.url_count) service->journal_bytes = 0;
    service->may_follow = options->primary_count > 0;
    return STATUS_OK;
}
