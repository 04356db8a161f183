#include "daemon/access/tokens.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "config/text_file.h"
#include "daemon/system/journal.h"

enum { SHORTEST_TOKEN = 16 };
static const char BLANKS[] = " \t\r";

static bool read_roles(char *names, unsigned *roles, struct error *error)
{
    for (const char *name; (name = strsep(&names, ",")) != NULL;) {
        int role = text_find(ROLE_NAMES, name);
        if (role < 0) {
            return FAIL(error, ERROR_BAD_SETTING,
                        "the roles must be among score, label, read and admin");
        }
        *roles |= role_grants((enum role)role);
    }
    return true;
}

static bool read_line(tokens *list, char *line, struct error *error)
{
    char *rest = NULL;
    const char *name = strtok_r(line, BLANKS, &rest);
    if (name == NULL || name[0] == '#') {
        return true;
    }
    char *roles = strtok_r(NULL, BLANKS, &rest);
    const char *secret = strtok_r(NULL, BLANKS, &rest);
    if (secret == NULL || strtok_r(NULL, BLANKS, &rest) != NULL) {
        return FAIL(error, ERROR_BAD_SETTING, "expected three words: NAME ROLE[,ROLE]... TOKEN");
    }
    if (strlen(secret) < SHORTEST_TOKEN || strlen(secret) >= TOKEN_BYTES) {
        return FAIL(error, ERROR_BAD_SETTING, "a token must have %d to %d characters",
                    SHORTEST_TOKEN, TOKEN_BYTES - 1);
    }
    if (tokens_find(list, secret) != NULL) {
        return FAIL(error, ERROR_BAD_SETTING, "an earlier line has the same token");
    }
    struct token token = {.caller.has_token = true};
    memcpy(token.secret, secret, strlen(secret));
    snprintf(token.caller.account, sizeof token.caller.account, "token %.64s", name);
    text_make_printable(token.caller.account);
    if (!read_roles(roles, &token.caller.roles, error)) {
        return false;
    }
    VEC_PUSH(list, token);
    return true;
}

void warn_if_others_can_read(const char *path, const char *secret)
{
    struct stat file;
    /* The daemon's own group is that of the socket's clients. */
    if (stat(path, &file) == 0 &&
        (file.st_mode & (S_IRWXO | (file.st_gid == getegid() ? S_IRWXG : 0))) != 0) {
        journal(
            JOURNAL_WARNING,
            "other users have access to %s in %s; give it to the daemon's user, and chmod go= it",
            secret, path);
    }
}

bool tokens_read(tokens *list, const char *path, struct error *error)
{
    if (path[0] == '\0') {
        return true;
    }
    char *text = read_text_file(path, error);
    bool good = text != NULL;
    char *rest = text;
    for (size_t line = 1; good && rest != NULL; line++) {
        good = read_line(list, strsep(&rest, "\n"), error) || FAIL_AT(error, "%s:%zu", path, line);
    }
    free(text);
    if (good) {
        warn_if_others_can_read(path, "the tokens");
    }
    return good && (list->count > 0 || FAIL(error, ERROR_BAD_SETTING, "%s has no token", path));
}

const struct caller *tokens_find(const tokens *list, const char *secret)
{
    char padded[TOKEN_BYTES] = {0};
    if (strlen(secret) >= sizeof padded) {
        return NULL;
    }
    memcpy(padded, secret, strlen(secret) + 1);
    const struct caller *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        volatile unsigned char difference = 0;
        for (size_t at = 0; at < sizeof padded; at++) {
            difference |= (unsigned char)(padded[at] ^ list->items[i].secret[at]);
        }
        found = difference == 0 ? &list->items[i].caller : found;
    }
    return found;
}
