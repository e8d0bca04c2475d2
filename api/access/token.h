/* token.h: HS256 JSON Web Tokens, through libjwt. The key is the secret's own bytes. Threads: any. */
#pragma once

#include "api/access/grant.h"

enum { SECRET_BYTES_MIN = 32, TOKEN_BYTES_MAX = 16384 };

/* What a daemon asks of a token. The texts are borrowed. */
typedef struct {
    const char *secret;           /* NULL if it takes no tokens */
    const char *previous_secret;  /* also accepted; or NULL */
    const char *audience;         /* that `aud` must name; NULL for any */
    int64_t lifetime_max_seconds; /* 0 for any */
} TokenRules;

/* Gives a reference to what the token's claims allow. Claims that look like a mistake are logged, once in a process. */
Status token_verify(const char *token, const TokenRules *rules, const Grant **verified);
/* `claims` is a JSON object. The caller frees the token. */
Status token_sign(const char *claims, const char *secret, char **token);
