/* Settings while they are being read. Private to config/. */
#ifndef CONFIG_DRAFT_H
#define CONFIG_DRAFT_H

#include "base/arena.h"
#include "config/keys.h"
#include "config/setup.h"

#define DRAFT_PREFIX "detectors."

/* A setting for one detector. */
struct exception {
    char *detector;
    const struct key *key;
    char *value;
};

struct draft {
    struct config common;
    VEC(struct exception) exceptions;
    feed_configs feeds;
    struct arena texts;
};

/* What follows "detectors.NAME." in a setting's name, "" after "detectors.NAME", and otherwise
 * NULL. */
const char *draft_own_name(const char *name);
const struct key *draft_find_key(const char *name, struct error *error);
bool draft_set(struct draft *draft, const char *name, const char *value, struct error *error);
/* Adds a detector to the list. */
bool draft_declare(struct draft *draft, const char *detector, struct error *error);

/* Messages start with the file and line. */
bool draft_read_yaml(struct draft *draft, const char *path, struct error *error);

#endif
