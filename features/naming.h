/* An observation keeps its statistics under keys. This finds their names again, among its
 * situation's. */
#ifndef FEATURES_NAMING_H
#define FEATURES_NAMING_H

#include "situation/situation.h"
#include "timeline/statistic.h"

/* The names last only for the call. */
typedef void statistic_taker(void *context, struct named_statistic statistic);

/* Passes over the keys whose names the situation lacks. */
void name_statistics(const struct situation *situation, const uint64_t *keys, size_t count,
                     statistic_taker *take, void *context);

#endif
