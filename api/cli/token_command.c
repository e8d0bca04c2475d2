#include "api/cli/commands.h"

#include "api/access/token.h"
#include "api/cli/secret.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/runtime/clock.h"

#include <stdio.h>

enum { WORLDS_MAX = 200 };

static Status put_limits(const Arguments *arguments, Buffer *claims)
{
    Field worlds = flag(arguments, "--worlds");
    size_t world_count;
    TRY(field_list(&worlds, WORLDS_MAX, &world_count));
    if (worlds.value) out_value(claims, "worlds", worlds.value);

    if (flag_text(arguments, "--min") || flag_text(arguments, "--max")) {
        VoxelPos min, max;
        TRY(field_voxel(required(&arguments->flags, "--min"), &min));
        TRY(field_voxel(required(&arguments->flags, "--max"), &max));
        out_open(claims, "region", '{');
        out_box_fields(claims, box_between(min, max));
        out_close(claims, '}');
    }
    int64_t max_voxels = -1;
    TRY(field_integer(flag(arguments, "--max-voxels"), 0, INTEGER_MAX, &max_voxels));
    if (max_voxels >= 0) out_integer(claims, "max_voxels", max_voxels);
    return STATUS_OK;
}

static Status put_claims(const Arguments *arguments, Buffer *claims)
{
    const char *subject = "", *audience = NULL;
    int scope = 0;
    int64_t seconds = 0;
    TRY(field_text(flag(arguments, "--sub"), LIMIT_LABEL_BYTES, &subject));
    if (!text_is_printable(subject)) return FAIL(STATUS_INVALID, "--sub must be printable UTF-8 text");
    TRY(field_keyword(flag(arguments, "--scope"), scope_names + SCOPE_READ, SCOPE_COUNT - SCOPE_READ, &scope));
    TRY(flag_duration(arguments, "--expires", &seconds));
    TRY(flag_label(arguments, "--token-audience", &audience));
    out_open(claims, NULL, '{');
    out_text(claims, "sub", subject);
    out_integer(claims, "exp", clock_now_ms() / 1000 + seconds);
    out_text(claims, "scope", scope_names[SCOPE_READ + scope]);
    if (audience) out_text(claims, "aud", audience);
    TRY(put_limits(arguments, claims));
    out_close(claims, '}');
    buffer_put_u8(claims, 0);
    return STATUS_OK;
}

static Status print_token(const Arguments *arguments)
{
    const char *data_path = flag_text(arguments, "--data");
    char *secret = NULL, *token = NULL;
    Buffer claims = {0};
    Status status = put_claims(arguments, &claims);
    if (status == STATUS_OK) status = secret_given(arguments, &secret);
    if (status == STATUS_OK && !secret) status = secret_kept(data_path, false, &secret);
    if (status == STATUS_OK && !secret)
        status = FAIL(STATUS_INVALID,
                      "there is no secret in VOXELD_SECRET or in %s/secret; set the one that the daemon has, or point "
                      "--data at its directory. A daemon on loopback with no secret needs no token",
                      data_path);
    if (status == STATUS_OK) status = token_sign((const char *)claims.data, secret, &token);
    if (status == STATUS_OK) puts(token);
    buffer_free(&claims);
    free(secret);
    free(token);
    return status;
}

const Command token_command = {
    .name = "token",
    .summary = "Print a token, signed with the daemon's secret.",
    .flags = (const Flag[]){{"sub", "NAME", "operator", "Whose it is; the actor of its commits"},
                            {"scope", "SCOPE", "admin", "read, write or admin"},
                            {"expires", "TIME", "24h", "How long it lasts, in s, m, h or d"},
                            {"worlds", "A,B", NULL, "Allow only these worlds, by name or id"},
                            {"min", "X,Y,Z", NULL, "With --max: allow edits only in this box"},
                            {"max", "X,Y,Z", NULL, "The box's other corner"},
                            {"max-voxels", "N", NULL, "The most voxels that one edit may visit"},
                            {"token-audience", "NAME", NULL, "Its aud, for a daemon with this setting"},
                            SECRET_FILE_FLAG,
                            DATA_FLAG,
                            {0}},
    .notes = "The secret is VOXELD_SECRET, or else the one that the daemon keeps in its data directory.\n\n"
             "Examples:\n"
             "  voxeld token\n"
             "  voxeld token --sub ana --scope write --worlds main --min 0,0,0 --max 99,99,99 --expires 2h\n",
    .run = print_token,
};
