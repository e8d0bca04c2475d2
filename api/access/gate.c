#include "api/access/gate.h"

#include "service/base/text.h"
#include "service/runtime/cache.h"
#include "service/runtime/clock.h"

#include <arpa/inet.h>
#include <inttypes.h>

enum { RATE_SLOTS = 1 << 16, BURST_NS = 2000000000, HOST_BYTES = 256 };
/* About 100,000 tokens: behind a proxy, each follower meets the callers of them all. */
enum { KNOWN_TOKENS_BYTES = 64 << 20 };

struct Gate {
    GateOptions options;
    const Grant *anonymous;
    uint64_t seed;
    /* The generic cell rate algorithm: for each caller, the time by which all its requests so far are paid for.
     * Callers share a slot by chance only, as the seed is secret. */
    _Atomic int64_t *paid_until_ns;
    /* Grants, each with its token's text after it. The rules last as long as the gate, so only expiry can undo one. */
    Cache *known_tokens;
};

Gate *gate_create(const GateOptions *options)
{
    Gate *gate = memory_alloc(sizeof *gate);
    const Scope scope = !options->tokens.secret ? SCOPE_ADMIN : options->public_read ? SCOPE_READ : SCOPE_NONE;
    *gate = (Gate){*options, grant_create(scope, 0), 0, memory_zeroed(RATE_SLOTS, sizeof(int64_t)),
                   cache_create(KNOWN_TOKENS_BYTES)};
    entropy_fill(&gate->seed, sizeof gate->seed);
    return gate;
}

void gate_destroy(Gate *gate)
{
    if (!gate) return;
    shared_release(gate->anonymous);
    free((void *)gate->paid_until_ns);
    cache_destroy(gate->known_tokens);
    free(gate);
}

bool gate_is_open(const Gate *gate)
{
    return !gate->options.tokens.secret;
}

/* `authority` is a host with or without a port. */
static bool is_our_host(const Gate *gate, const char *authority)
{
    char host[HOST_BYTES];
    text_copy(host, sizeof host, authority);
    char *port = strrchr(host, ':');
    if (port && !port[1 + strspn(port + 1, "0123456789")]) *port = '\0';
    struct in_addr address;
    return strcmp(host, "127.0.0.1") == 0 || text_list_has("localhost,localhost.,[::1]", host, SLASH_IGNORED) ||
           text_list_has(gate->options.allowed_hosts, host, SLASH_IGNORED) ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool gate_shares_with(const Gate *gate, const char *origin)
{
    const char *list = gate->options.allowed_origins;
    return origin && text_is_printable(origin) &&
           (text_list_has(list, origin, SLASH_IGNORED) || text_list_has(list, "*", SLASH_IGNORED));
}

bool gate_shares_with_any(const Gate *gate)
{
    return gate->options.allowed_origins != NULL;
}

Status gate_check_source(const Gate *gate, const char *host, const char *origin)
{
    if (!gate_is_open(gate)) return STATUS_OK;
    if (host && !is_our_host(gate, host))
        return FAIL(STATUS_FORBIDDEN,
                    "the Host \"%.100s\" is not this machine; set VOXELD_SECRET, or name it in --allow-hosts", host);
    const char *scheme_end = origin ? strstr(origin, "://") : NULL;
    if (origin && !gate_shares_with(gate, origin) && !(scheme_end && is_our_host(gate, scheme_end + 3)))
        return FAIL(STATUS_FORBIDDEN, "the Origin \"%.100s\" is not allowed; name it in --allow-origins", origin);
    return STATUS_OK;
}

/* Its time does not tell where they differ. */
static bool ends_in_token(const Grant *known, const char *token, size_t length)
{
    const char *text = (const char *)known + known->shared.bytes - length;
    char difference = 0;
    for (size_t i = 0; i < length; i++) difference |= (char)(text[i] ^ token[i]);
    return !difference;
}

static void remember(Cache *known_tokens, const CacheKey *key, const Grant *grant, const char *token, size_t length)
{
    char *known = shared_create(grant->shared.bytes + length);
    memcpy(known + sizeof(Shared), &grant->shared + 1, grant->shared.bytes - sizeof(Shared));
    memcpy(known + grant->shared.bytes, token, length);
    cache_put(known_tokens, key, known);
    shared_release(known);
}

/* The key holds the length, so a grant that is found has that much text. */
static Status admit_token(const Gate *gate, const char *token, const Grant **grant)
{
    const size_t length = strlen(token);
    const CacheKey key = {hash_bytes(token, length, gate->seed), .revision = (int64_t)length};
    *grant = cache_get(gate->known_tokens, &key);
    if (*grant && ends_in_token(*grant, token, length) && grant_require(*grant, SCOPE_READ) == STATUS_OK)
        return STATUS_OK;
    shared_release(*grant);
    TRY(token_verify(token, &gate->options.tokens, grant));
    remember(gate->known_tokens, &key, *grant, token, length);
    return STATUS_OK;
}

Status gate_admit(const Gate *gate, const char *token, const Grant **grant)
{
    if (token && !gate_is_open(gate)) return admit_token(gate, token, grant);
    shared_retain(gate->anonymous);
    *grant = gate->anonymous;
    return STATUS_OK;
}

Status gate_charge(Gate *gate, const Grant *grant, uint64_t address_hash)
{
    const int64_t rate = gate->options.requests_per_second;
    if (rate == 0 || grant->scope == SCOPE_ADMIN) return STATUS_OK;
    const uint64_t caller =
        hash_bytes(grant->subject, strlen(grant->subject), gate->seed + (grant->from_token ? 0 : address_hash));
    _Atomic int64_t *slot = &gate->paid_until_ns[caller % RATE_SLOTS];
    const int64_t now_ns = clock_elapsed_us() * 1000, price_ns = 1000000000 / rate;
    for (int64_t paid = *slot; paid - now_ns < BURST_NS;)
        if (atomic_compare_exchange_weak(slot, &paid, GREATER(paid, now_ns) + price_ns)) return STATUS_OK;
    return FAIL(STATUS_RATE_LIMITED,
                "each caller may make %" PRId64 " requests a second; slow down, or put more in each request", rate);
}
