/* The detectors that are served, in the order of the settings. The loop's thread owns them. */
#ifndef DAEMON_DETECTORS_H
#define DAEMON_DETECTORS_H

#include "config/setup.h"
#include "daemon/detector.h"

/* Zero-initialise. Once it is open, its items never move. */
typedef VEC(struct detector) detectors;

/* `roster` is as of entry `seq`. Free the list even on failure. */
bool detectors_open(detectors *list, const struct setup *setup, struct store *store,
                    const struct roster *roster, uint64_t seq, struct error *error);
void detectors_free(detectors *list);

/* The first if `name` is NULL. NULL, with the nearest name in the message, if there is none. */
struct detector *detectors_find(const detectors *list, const char *name, struct error *error);
/* NULL if the database has it and the settings do not. */
struct detector *detectors_numbered(const detectors *list, uint32_t number);

#endif
