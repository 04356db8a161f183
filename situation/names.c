#include "situation/names.h"

#include "base/text.h"

const char *const HISTORY_PREDICATES[] = {"times_seen", "recent_anomalies", "anomaly_rate", NULL};

static const char PREFIX[] = "own ";
enum { PREFIX_BYTES = sizeof PREFIX - 1 };

static bool is_taken(const char *name)
{
    while (strncmp(name, PREFIX, PREFIX_BYTES) == 0) {
        name += PREFIX_BYTES;
    }
    return text_find(HISTORY_PREDICATES, name) >= 0 || strcmp(name, DEFAULT_TARGET) == 0 ||
           strcmp(name, FEATURE_HEAD) == 0;
}

bool names_is_history(const struct blp_atom *atom)
{
    return atom->arity == 1 && text_find(HISTORY_PREDICATES, atom->name.text) >= 0;
}

bool names_is_taken(const struct blp_atom *atom)
{
    return atom->arity == 1 && is_taken(atom->name.text);
}

struct blp_term names_alias(struct blp_term name, struct arena *arena)
{
    char *alias = arena_alloc(arena, sizeof PREFIX + strlen(name.text), 1);
    stpcpy(stpcpy(alias, PREFIX), name.text);
    return blp_symbol(alias);
}

const char *names_original(const char *name)
{
    return strncmp(name, PREFIX, PREFIX_BYTES) == 0 && is_taken(name) ? name + PREFIX_BYTES : name;
}
