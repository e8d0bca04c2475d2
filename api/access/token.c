#include "api/access/token.h"

#include "api/access/claim_warnings.h"
#include "api/wire/field.h"
#include "api/wire/json_in.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"

#include <inttypes.h>
#include <jwt.h>

enum { WORLDS_MAX = 1024, LEEWAY_SECONDS = 60 /* for a signer whose clock is ahead */ };
#define SECONDS_MAX 1e15

static Status read_limits(const Field *claims, Field *worlds, Grant *grant)
{
    grant->all_worlds = !worlds->value;
    for (size_t i = 0; i < grant->world_count; i++) {
        const char *name = "";
        TRY(field_text(field_item(worlds, i), LIMIT_WORLD_NAME_BYTES, &name));
        text_copy(grant->worlds[i], sizeof grant->worlds[i], name);
    }
    const Field region = optional(claims, "region");
    TRY(field_object(&region, NAMES("min", "max")));
    TRY(field_box(&region, region.value != NULL, &grant->region));
    int64_t max_voxels = INT64_MAX;
    TRY(field_integer(optional(claims, "max_voxels"), 0, INTEGER_MAX, &max_voxels));
    grant->max_voxels = (uint64_t)max_voxels;
    return STATUS_OK;
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static Status check_audience(const Field *claims, const char *audience)
{
    const json_t *named = optional(claims, "aud").value;
    if (!audience || is_text(named, audience)) return STATUS_OK;
    for (size_t i = 0; i < json_array_size(named); i++)
        if (is_text(json_array_get(named, i), audience)) return STATUS_OK;
    return FAIL(STATUS_UNAUTHORIZED, "aud must name \"%s\", this server's --token-audience", audience);
}

static Status check_times(const Field *claims, double expires, int64_t lifetime_max_seconds)
{
    const double latest_start = (double)clock_now_ms() / 1000 + LEEWAY_SECONDS;
    double not_before = 0, issued = latest_start;
    TRY(field_number(optional(claims, "nbf"), 0, SECONDS_MAX, &not_before));
    if (not_before > latest_start) return FAIL(STATUS_UNAUTHORIZED, "nbf is still in the future");
    if (!lifetime_max_seconds) return STATUS_OK;
    TRY(field_number(optional(claims, "iat"), 0, SECONDS_MAX, &issued));
    if (expires - LESSER(issued, latest_start) <= (double)lifetime_max_seconds) return STATUS_OK;
    return FAIL(STATUS_UNAUTHORIZED,
                "exp makes it last longer than this server's --token-max-lifetime of %" PRId64 " seconds",
                lifetime_max_seconds);
}

/* Claims that are not ours are left alone: a backend may use the same token for other things. */
static Status read_claims(const Field *claims, const TokenRules *rules, Grant **grant)
{
    const char *subject = "";
    double expires = 0;
    int scope = 0;
    size_t world_count;
    Field worlds = optional(claims, "worlds");
    TRY(field_text(required(claims, "sub"), LIMIT_LABEL_BYTES, &subject));
    if (!*subject) return FAIL(STATUS_UNAUTHORIZED, "sub is empty");
    TRY(field_number(required(claims, "exp"), 0, SECONDS_MAX, &expires));
    TRY(field_keyword(required(claims, "scope"), scope_names + SCOPE_READ, SCOPE_COUNT - SCOPE_READ, &scope));
    TRY(field_list(&worlds, WORLDS_MAX, &world_count));
    TRY(check_times(claims, expires, rules->lifetime_max_seconds));
    TRY(check_audience(claims, rules->audience));

    *grant = grant_create((Scope)(SCOPE_READ + scope), world_count);
    (*grant)->from_token = true;
    (*grant)->expires_ms = (int64_t)(expires * 1000);
    text_copy((*grant)->subject, sizeof(*grant)->subject, subject);
    return read_limits(claims, &worlds, *grant);
}

/* The claims as JSON, or NULL. The token names its own algorithm, so that is checked as well as the signature. */
static char *signed_claims(const char *token, const char *secret)
{
    jwt_t *jwt = NULL;
    if (!secret || jwt_decode(&jwt, token, (const unsigned char *)secret, (int)strlen(secret)) != 0) return NULL;
    char *claims = jwt_get_alg(jwt) == JWT_ALG_HS256 ? jwt_get_grants_json(jwt, NULL) : NULL;
    jwt_free(jwt);
    return claims;
}

static Status refuse_form(void)
{
    return FAIL(STATUS_UNAUTHORIZED,
                "the token is not a JWT signed with HS256; `voxeld token` makes one from the secret");
}

/* libjwt 1.10 misbehaves on some malformed headers, so it only sees tokens of three parts whose header says HS256. It
 * also overlooks `crit`, which lists extensions that a reader must know or else refuse (RFC 7515, 4.1.11). */
static Status check_header(const char *token)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const size_t header_length = strspn(token, alphabet);
    const char *at = token;
    for (int part = 0; part < 3; part++) {
        const size_t length = strspn(at, alphabet);
        if (length == 0 || at[length] != (part < 2 ? '.' : '\0')) return refuse_form();
        at += length + 1;
    }
    Buffer text = {0};
    for (size_t i = 0, bits = 0, pending = 0; i < header_length; i++) {
        bits = (bits << 6 | (size_t)(strchr(alphabet, token[i]) - alphabet)) & 0xffff;
        pending += 6;
        if (pending >= 8) buffer_put_u8(&text, (uint8_t)(bits >> (pending -= 8)));
    }
    JsonDocument header;
    Status status = json_parse(buffer_bytes(&text), "the header", &header);
    if (status != STATUS_OK || !is_text(json_object_get(header.root, "alg"), "HS256"))
        status = refuse_form();
    else if (json_object_get(header.root, "crit"))
        status =
            FAIL(STATUS_UNAUTHORIZED, "the token's header has crit, and this server knows no extension; leave it out");
    json_document_free(&header);
    buffer_free(&text);
    return status;
}

Status token_verify(const char *token, const TokenRules *rules, const Grant **verified)
{
    *verified = NULL;
    TRY(strlen(token) > TOKEN_BYTES_MAX ? refuse_form() : check_header(token));
    char *claims = signed_claims(token, rules->secret);
    if (!claims) claims = signed_claims(token, rules->previous_secret);
    if (!claims)
        return FAIL(STATUS_UNAUTHORIZED,
                    "the token's signature does not match this server's secret, or its typ is not JWT");

    JsonDocument document;
    Grant *grant = NULL;
    Status status = json_parse((Bytes){(const uint8_t *)claims, strlen(claims)}, "its payload", &document);
    const Field root = field_root(document.root, false);
    if (status == STATUS_OK) status = read_claims(&root, rules, &grant);
    if (status != STATUS_OK) status = FAIL(STATUS_UNAUTHORIZED, "the token's claims are unusable: %s", status_detail());
    if (status == STATUS_OK) status = grant_require(grant, SCOPE_READ);
    if (status == STATUS_OK) claim_warnings_log(document.root);
    json_document_free(&document);
    free(claims);
    if (status == STATUS_OK)
        *verified = grant;
    else
        shared_release(grant);
    return status;
}

Status token_sign(const char *claims, const char *secret, char **token)
{
    jwt_t *jwt = NULL;
    const bool ready = jwt_new(&jwt) == 0 && jwt_add_grants_json(jwt, claims) == 0 &&
                       jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)secret, (int)strlen(secret)) == 0;
    *token = ready ? jwt_encode_str(jwt) : NULL;
    jwt_free(jwt);
    return *token ? STATUS_OK : FAIL(STATUS_INTERNAL, "libjwt could not sign the token");
}
