/* What a model's traffic looks like when all is well, as its examples showed it: the fields that it
 * reads, and its alarms. It never changes, and any thread may hold and release one. */
#ifndef LEARNER_MONITOR_PROFILE_H
#define LEARNER_MONITOR_PROFILE_H

#include "learner/monitor/norm.h"
#include "learner/publish/frozen.h"
#include "learner/window/window.h"

/* What one value may show, gravest first. Many fields have one value at which they rest. */
enum sign { SIGN_ABSENT, SIGN_OTHER_TYPE, SIGN_REPEAT, SIGN_AT_REST, SIGN_STRANGE, SIGNS };

enum { CATEGORY_BITS = 2048 };

struct field_profile {
    char *name;
    uint64_t key;          /* of its feature */
    struct feature *plain; /* if it is a top-level field; others are the model's own features */
    bool is_numeric;       /* mostly */
    uint32_t rest;         /* the hash of the value that repeats most */
    double low, high;      /* numbers outside these are strange, */
    double tiny;           /* and so are those nearer to zero than this, but for zero itself */
    uint64_t categories[CATEGORY_BITS / 64]; /* a bit for the hash of each */
    struct norm norms[SIGNS];
};

struct profile {
    atomic_size_t holders;
    VEC(struct field_profile) fields;
    double alarm_share;
    struct norm alarms, quiet;
};

/* With `selective`, only alarms are getting labels. */
struct profile *profile_new(const struct frozen *model, const struct window *window,
                            bool selective);

/* Both allow NULL. */
struct profile *profile_hold(struct profile *profile);
void profile_release(struct profile *profile);

/* A bit for each sign of a known value, whose text is not read. `last` is the hash of the one
 * before. */
unsigned profile_signs(const struct field_profile *field, struct blp_term value, uint32_t last);

/* Replaces the profile, which may be NULL, by one without the fields that have the name. */
void profile_forget(struct profile **profile, const struct erasure *erasure);

/* `*profile` may be NULL. */
void profile_archive(struct archive *archive, struct profile **profile);

#endif
