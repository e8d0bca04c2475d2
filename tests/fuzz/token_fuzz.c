/* The input is tried as a token, which cannot be validly signed, and is then signed as a token's claims. */
#include "api/access/token.h"
#include "service/runtime/clock.h"
#include "tests/fuzz/target.h"

static const TokenRules rules = {.secret = "the secret of the daemon under test"};

static void try_input(Bytes input)
{
    char *text = text_of(input), *token = NULL;
    const int64_t now_ms = clock_now_ms();
    const Grant *grant;
    const Status status = token_verify(text, &rules, &grant);
    assert(status == STATUS_UNAUTHORIZED && !grant);
    if (token_sign(text, rules.secret, &token) == STATUS_OK && ACCEPTED(token_verify(token, &rules, &grant))) {
        assert(grant->from_token && grant->expires_ms > now_ms);
        assert(grant->scope >= SCOPE_READ && grant->scope <= SCOPE_ADMIN &&
               box_encloses(box_everywhere, grant->region));
        ACCEPTED(grant_require_name(grant, "main"));
        shared_release(grant);
    }
    free(token);
    free(text);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const char claims[] =
        "{\"sub\":\"ana\",\"exp\":9e9,\"nbf\":1,\"scope\":\"write\",\"worlds\":[\"main\",\"b\"],"
        "\"region\":{\"min\":[0,0,0],\"max\":[9,9,9]},\"max_voxels\":50}";
    char *token = NULL;
    if (choice % 2 && token_sign(claims, "some other secret, just as long as ours", &token) != STATUS_OK) abort();
    buffer_put_text(sample, token ? token : claims);
    free(token);
}
