#include "api/access/token.h"

#include "api/wire/field.h"
#include "api/wire/json_in.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"

#include <jwt.h>

enum { TOKEN_BYTES_MAX = 16384, WORLDS_MAX = 1024 };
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

/* Claims that are not ours are left alone: a backend may use the same token for other things. */
static Status read_claims(const Field *claims, Grant **grant)
{
    const char *subject = "";
    double expires = 0, not_before = 0;
    int scope = 0;
    size_t world_count;
    Field worlds = optional(claims, "worlds");
    TRY(field_text(required(claims, "sub"), LIMIT_LABEL_BYTES, &subject));
    if (!*subject) return FAIL(STATUS_UNAUTHORIZED, "sub is empty");
    TRY(field_number(required(claims, "exp"), 0, SECONDS_MAX, &expires));
    TRY(field_number(optional(claims, "nbf"), 0, SECONDS_MAX, &not_before));
    TRY(field_keyword(required(claims, "scope"), scope_names + SCOPE_READ, SCOPE_COUNT - SCOPE_READ, &scope));
    TRY(field_list(&worlds, WORLDS_MAX, &world_count));
    if (not_before * 1000 > (double)clock_now_ms()) return FAIL(STATUS_UNAUTHORIZED, "nbf is still in the future");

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

/* libjwt 1.10 misbehaves on some malformed headers, so it only sees tokens of three parts whose header says HS256. */
static bool looks_like_hs256(const char *token)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const size_t header_length = strspn(token, alphabet);
    const char *at = token;
    for (int part = 0; part < 3; part++) {
        const size_t length = strspn(at, alphabet);
        if (length == 0 || at[length] != (part < 2 ? '.' : '\0')) return false;
        at += length + 1;
    }
    Buffer text = {0};
    for (size_t i = 0, bits = 0, pending = 0; i < header_length; i++) {
        bits = (bits << 6 | (size_t)(strchr(alphabet, token[i]) - alphabet)) & 0xffff;
        pending += 6;
        if (pending >= 8) buffer_put_u8(&text, (uint8_t)(bits >> (pending -= 8)));
    }
    JsonDocument header;
    const char *algorithm = json_parse(buffer_bytes(&text), "the header", &header) == STATUS_OK
                                ? json_string_value(json_object_get(header.root, "alg"))
                                : NULL;
    const bool matches = algorithm && strcmp(algorithm, "HS256") == 0;
    json_document_free(&header);
    buffer_free(&text);
    return matches;
}

Status token_verify(const char *token, const char *const *secrets, size_t secret_count, const Grant **verified)
{
    *verified = NULL;
    if (strlen(token) > TOKEN_BYTES_MAX || !looks_like_hs256(token))
        return FAIL(STATUS_UNAUTHORIZED,
                    "the token is not a JWT signed with HS256; `voxeld token` makes one from the secret");
    char *claims = NULL;
    for (size_t i = 0; i < secret_count && !claims; i++) claims = signed_claims(token, secrets[i]);
    if (!claims)
        return FAIL(STATUS_UNAUTHORIZED,
                    "the token's signature does not match this server's secret, or its typ is not JWT");

    JsonDocument document;
    Grant *grant = NULL;
    Status status = json_parse((Bytes){(const uint8_t *)claims, strlen(claims)}, "its payload", &document);
    const Field root = field_root(document.root, false);
    if (status == STATUS_OK) status = read_claims(&root, &grant);
    if (status != STATUS_OK) status = FAIL(STATUS_UNAUTHORIZED, "the token's claims are unusable: %s", status_detail());
    if (status == STATUS_OK) status = grant_require(grant, SCOPE_READ);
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
