/* The predicates of one argument that blpd gives a meaning to. A user's key or fact with such a
 * name is known by an alias, as in 'own times_seen'(Sender), so that each keeps its value. */
#ifndef SITUATION_NAMES_H
#define SITUATION_NAMES_H

#include "blp/term.h"

enum history_predicate { TIMES_SEEN, RECENT_ANOMALIES, ANOMALY_RATE };

/* In that order, and ending in NULL. */
extern const char *const HISTORY_PREDICATES[];

#define DEFAULT_TARGET "anomalous"
/* The head of the clause in which a feature is compiled. */
#define FEATURE_HEAD "a feature"

bool names_is_history(const struct blp_atom *atom);
/* Whether a user's atom takes an alias. One that is spelt like an alias does too. */
bool names_is_taken(const struct blp_atom *atom);
struct blp_term names_alias(struct blp_term name, struct arena *arena);
/* What the user calls it: the name itself, unless it is an alias. */
const char *names_original(const char *name);

#endif
