/* token.h: HS256 JSON Web Tokens, through libjwt. The key is the secret's own bytes. Threads: any. */
#pragma once

#include "api/access/grant.h"

enum { SECRET_BYTES_MIN = 32 };

/* Accepts a token that any of the secrets signed; a secret may be NULL. Gives a reference to what its claims allow. */
Status token_verify(const char *token, const char *const *secrets, size_t secret_count, const Grant **verified);
/* `claims` is a JSON object. The caller frees the token. */
Status token_sign(const char *claims, const char *secret, char **token);
