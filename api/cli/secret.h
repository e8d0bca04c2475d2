/* secret.h: where the secret that signs tokens comes from. It is never a flag's value, as those show in `ps`.
 * Threads: the main one. */
#pragma once

#include "api/command/command.h"

#define SECRET_FILE_FLAG                                                                         \
    {                                                                                            \
        "secret-file", "FILE", NULL, "Read the secret from this file, in place of VOXELD_SECRET" \
    }

/* Each gives a copy to free, or NULL if there is none. A secret that is too short is an error, and bytes that
 * seem to be in it or left out by mistake are logged. */
Status secret_from_variable(const char *variable, char **secret);
/* From --secret-file or VOXELD_SECRET. */
Status secret_given(const Arguments *arguments, char **secret);
/* From the file `secret` in the data directory, which is first made if `create` is set. */
Status secret_kept(const char *data_path, bool create, char **secret);
