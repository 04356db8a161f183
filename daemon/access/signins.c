#include "daemon/access/signins.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

/* An account gives up its own oldest, so that nobody can sign another out. */
enum { MOST_OF_AN_ACCOUNT = 64, MOST_SIGNINS = 4096 };

static bool draw_key(char *key)
{
    unsigned char bytes[SIGNIN_KEY_BYTES / 2];
    bool drawn = getrandom(bytes, sizeof bytes, 0) == (ssize_t)sizeof bytes;
    for (size_t i = 0; drawn && i < sizeof bytes; i++) {
        snprintf(key + 2 * i, 3, "%02x", bytes[i]);
    }
    return drawn;
}

static bool is_key(const char *key, const char *given)
{
    if (strlen(given) != SIGNIN_KEY_BYTES - 1) {
        return false;
    }
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < SIGNIN_KEY_BYTES; i++) {
        difference |= (unsigned char)(key[i] ^ given[i]);
    }
    return difference == 0;
}

struct signin *signins_add(signins *list, const struct signin *signin, double now_s,
                           struct error *error)
{
    struct signin added = *signin;
    for (size_t i = list->count, own = 1; i-- > 0;) {
        const struct signin *other = &list->items[i];
        if (other->ends_s <= now_s || (other->is_link == added.is_link &&
                                       strcmp(other->caller.account, added.caller.account) == 0 &&
                                       ++own > MOST_OF_AN_ACCOUNT)) {
            VEC_REMOVE(list, i);
        }
    }
    if (list->count >= MOST_SIGNINS) {
        error_set(error, ERROR_LIMIT, "there may be at most %d sign-ins and links", MOST_SIGNINS);
        return NULL;
    }
    if (!draw_key(added.key) || !draw_key(added.guard)) {
        error_set(error, ERROR_IO, "the kernel gave no random bytes for a key");
        return NULL;
    }
    VEC_PUSH(list, added);
    return &list->items[list->count - 1];
}

struct signin *signins_find(const signins *list, const char *key, bool is_link, double now_s)
{
    for (size_t i = 0; i < list->count; i++) {
        struct signin *signin = &list->items[i];
        if (is_key(signin->key, key) && signin->is_link == is_link && now_s < signin->ends_s) {
            return signin;
        }
    }
    return NULL;
}

bool signin_has_guard(const struct signin *signin, const char *guard)
{
    return is_key(signin->guard, guard);
}

void signins_remove(signins *list, const struct signin *signin)
{
    VEC_REMOVE(list, (size_t)(signin - list->items));
}

void signins_end_accounts(signins *list)
{
    for (size_t i = list->count; i-- > 0;) {
        if (!list->items[i].caller.has_token) {
            VEC_REMOVE(list, i);
        }
    }
}
