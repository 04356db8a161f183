/* Who is signed in to the console, and the links that will sign someone in. They are kept only in
 * memory, so a restart signs everyone out. Only the loop's thread may call. */
#ifndef DAEMON_ACCESS_SIGNINS_H
#define DAEMON_ACCESS_SIGNINS_H

#include "daemon/access/tokens.h"

/* A key is 128 random bits in hexadecimal. A sign-in lasts for a long shift. */
enum { SIGNIN_KEY_BYTES = 33, SIGNIN_NAME_BYTES = 129, SIGNIN_SECONDS = 12 * 3600 };

struct signin {
    char key[SIGNIN_KEY_BYTES];   /* in its cookie, or its link */
    char guard[SIGNIN_KEY_BYTES]; /* in its forms, where another site cannot read it */
    bool is_link;
    double ends_s;
    struct caller caller;
    char name[SIGNIN_NAME_BYTES]; /* as its owner gave it, or empty */
    char token[TOKEN_BYTES];      /* if its roles come from one */
    /* For the next page: what its last action did, and to which id. */
    char notice[640], notice_id[513];
};

/* Oldest first. Zero-initialise, and free `items`. */
typedef VEC(struct signin) signins;

/* Adds a copy with new keys. This and the next are NULL for none, and last until the list changes.
 */
struct signin *signins_add(signins *list, const struct signin *signin, double now_s,
                           struct error *error);
/* Its time does not depend on how much of a key was guessed. */
struct signin *signins_find(const signins *list, const char *key, bool is_link, double now_s);
bool signin_has_guard(const struct signin *signin, const char *guard);

void signins_remove(signins *list, const struct signin *signin);
/* Ends those whose roles came from the settings. */
void signins_end_accounts(signins *list);

#endif
