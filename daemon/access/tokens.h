/* The file of tokens for HTTP: a line of NAME ROLE[,ROLE]... TOKEN for each client. */
#ifndef DAEMON_ACCESS_TOKENS_H
#define DAEMON_ACCESS_TOKENS_H

#include "daemon/access/roles.h"

enum { TOKEN_BYTES = 256 };

struct token {
    char secret[TOKEN_BYTES]; /* padded with NULs */
    struct caller caller;
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct token) tokens;

/* An empty path gives no tokens. Messages never quote the file. */
bool tokens_read(tokens *list, const char *path, struct error *error);
/* NULL if there is none. Its time does not depend on how much of a token was guessed. */
const struct caller *tokens_find(const tokens *list, const char *secret);

/* For any file of secrets. `secret` says what it has. */
void warn_if_others_can_read(const char *path, const char *secret);

#endif
