#include "api/cluster/broker.h"

#include "service/base/memory.h"
#include "service/runtime/log.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

enum { PING_MS = 5000, CLOSING_MS = 2000 };

struct BrokerSettings {
    natsOptions *options;
    Buffer hosts; /* for errors, so without any password */
};

static _Atomic bool library_is_open;

Status broker_check(natsStatus result, const char *doing)
{
    if (result == NATS_OK) return STATUS_OK;
    natsStatus last;
    const char *words = nats_GetLastError(&last), *after_line = words ? strstr(words, "): ") : NULL;
    /* Its own words begin with a line of its source, and may quote a URL that holds a password. */
    const bool usable = last == result && after_line && !strchr(words, '@');
    return FAIL(STATUS_BUSY, "cannot %s: %s", doing, usable ? after_line + 3 : natsStatus_GetText(result));
}

/* Without this, libnats prints to standard error by itself. Only a refusal has no other way of showing its cause. */
static void log_library(natsConnection *connection, natsSubscription *subscription, natsStatus error, void *context)
{
    (void)subscription;
    (void)context;
    const char *words = NULL;
    if (error == NATS_NOT_PERMITTED) natsConnection_GetLastError(connection, &words);
    log_message(words ? LOG_WARNING : LOG_DEBUG, "libnats: %s", words ? words : natsStatus_GetText(error));
}

static Status check_readable(const char *flag, const char *path)
{
    if (!path || access(path, R_OK) == 0) return STATUS_OK;
    return FAIL(STATUS_INVALID, "cannot read %s %s: %s", flag, path, strerror(errno));
}

static Status set_security(const BrokerOptions *given, natsOptions *options)
{
    TRY(check_readable("--nats-credentials", given->credentials_path));
    TRY(check_readable("--nats-ca-file", given->ca_path));
    TRY(check_readable("--nats-cert-file", given->certificate_path));
    TRY(check_readable("--nats-key-file", given->key_path));
    if (given->token) TRY(broker_check(natsOptions_SetToken(options, given->token), "use VOXELD_NATS_TOKEN"));
    if (given->user)
        TRY(broker_check(natsOptions_SetUserInfo(options, given->user, given->password), "use VOXELD_NATS_USER"));
    if (given->credentials_path)
        TRY(broker_check(natsOptions_SetUserCredentialsFromFiles(options, given->credentials_path, NULL),
                         "use --nats-credentials"));

    /* libnats takes no notice of a URL's scheme. */
    bool secure = given->ca_path || given->certificate_path;
    for (size_t i = 0; i < given->url_count; i++) secure |= strncasecmp(given->urls[i], "tls://", 6) == 0;
    TRY(broker_check(natsOptions_SetSecure(options, secure), "use TLS"));
    if (given->ca_path)
        TRY(broker_check(natsOptions_LoadCATrustedCertificates(options, given->ca_path), "use --nats-ca-file"));
    if (!given->certificate_path) return STATUS_OK;
    return broker_check(natsOptions_LoadCertificatesChain(options, given->certificate_path,
                                                          given->key_path ? given->key_path : given->certificate_path),
                        "use --nats-cert-file and --nats-key-file");
}

static Status set_options(const BrokerOptions *given, natsOptions **options)
{
    library_is_open = true;
    TRY(broker_check(natsOptions_Create(options), "start libnats"));
    TRY(broker_check(natsOptions_SetServers(*options, (const char **)given->urls, (int)given->url_count),
                     "use --nats"));
    natsOptions_SetName(*options, "voxeld");
    natsOptions_SetAllowReconnect(*options, false);
    natsOptions_SetTimeout(*options, BROKER_TIMEOUT_MS);
    natsOptions_SetWriteDeadline(*options, BROKER_TIMEOUT_MS);
    natsOptions_SetPingInterval(*options, PING_MS);
    natsOptions_SetErrorHandler(*options, log_library, NULL);
    /* Else each message waits a millisecond for company. */
    natsOptions_SetSendAsap(*options, true);
    return set_security(given, *options);
}

/* libnats always trusts OpenSSL's default authorities too. These variables say where those are, and are read once, as
 * the options are set. */
static Status set_options_without_default_authorities(const BrokerOptions *given, natsOptions **options)
{
    static const char *const variables[] = {"SSL_CERT_FILE", "SSL_CERT_DIR"};
    char *before[COUNT_OF(variables)];
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        before[i] = value ? memory_copy_text(value) : NULL;
        if (setenv(variables[i], "/dev/null", true) != 0) abort();
    }
    const Status status = set_options(given, options);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (before[i])
            setenv(variables[i], before[i], true);
        else
            unsetenv(variables[i]);
        free(before[i]);
    }
    return status;
}

Status broker_settings_create(const BrokerOptions *options, BrokerSettings **created)
{
    *created = memory_zeroed(1, sizeof **created);
    for (size_t i = 0; i < options->url_count; i++) {
        const char *url = options->urls[i], *after_user = strrchr(url, '@');
        buffer_printf(&(*created)->hosts, "%s%s", i ? ", " : "", after_user ? after_user + 1 : url);
    }
    buffer_put_u8(&(*created)->hosts, 0);
    const Status status = options->ca_path ? set_options_without_default_authorities(options, &(*created)->options)
                                           : set_options(options, &(*created)->options);
    if (status == STATUS_OK) return STATUS_OK;
    broker_settings_free(*created);
    *created = NULL;
    return STATUS_INVALID;
}

void broker_settings_free(BrokerSettings *settings)
{
    if (!settings) return;
    natsOptions_Destroy(settings->options);
    buffer_free(&settings->hosts);
    free(settings);
}

void broker_release_library(void)
{
    if (library_is_open) nats_CloseAndWait(CLOSING_MS);
}

Status broker_connect(const BrokerSettings *settings, Broker *broker)
{
    *broker = (Broker){0};
    if (broker_check(natsConnection_Connect(&broker->connection, settings->options), "connect to the broker") !=
        STATUS_OK)
        return FAIL(STATUS_BUSY, "%s (--nats names %s)", status_detail(), (const char *)settings->hosts.data);
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = BROKER_TIMEOUT_MS;
    return broker_check(natsConnection_JetStream(&broker->jetstream, broker->connection, &options), "use JetStream");
}

/* libnats 3.4 frees a subscription under its reading thread if a message is just arriving, so that thread is ended
 * first. */
void broker_close(Broker *broker)
{
    natsConnection_Close(broker->connection);
    natsSubscription_Destroy(broker->subscription);
    jsCtx_Destroy(broker->jetstream);
    natsConnection_Destroy(broker->connection);
    *broker = (Broker){0};
}
