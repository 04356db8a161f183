#include "detector/decision.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "detector/reasons.h"

void decision_keep(struct decision *decision, const struct observation *observation)
{
    const char *id = observation->situation.id;
    free(decision->id);
    buffer_truncate(&decision->body, 0);
    buffer_truncate(&decision->features, 0);
    decision->id = id != NULL ? mem_text(id) : NULL;
    situation_encode(&observation->situation, &decision->body);
    observation_encode(observation, &decision->features);
}

void decision_join(const struct decision *decision, struct entry *entry)
{
    entry->selection = decision->selection;
    if (entry->body.length == 0) {
        buffer_append(&entry->body, decision->body.data, decision->body.length);
    }
    buffer_truncate(&entry->features, 0);
    if (decision->features.length > 0 && entry->body.length == decision->body.length &&
        memcmp(buffer_text(&entry->body), buffer_text(&decision->body), entry->body.length) == 0) {
        buffer_append(&entry->features, decision->features.data, decision->features.length);
        entry->served = decision->p;
    }
}

bool decision_scrub(struct decision *decision, const struct erasure *erasure)
{
    struct buffer input = {0};
    buffer_append(&input, decision->body.data, decision->body.length);
    bool changed = erasure_scrub_encoded(erasure, &decision->id, &decision->body);
    if (changed || reasons_may_name(&decision->reasons, erasure->name)) {
        changed |= reasons_scrub(&decision->reasons, &input, erasure);
    }
    changed |= observation_scrub(&decision->features, erasure);
    buffer_free(&input);
    return changed;
}

void decision_free(struct decision *decision)
{
    free(decision->id);
    buffer_free(&decision->body);
    buffer_free(&decision->features);
    buffer_free(&decision->reasons);
}

struct selection selection_draw(struct selection *counts, const char *id, bool alarm,
                                struct audit audit)
{
    counts->kind = id == NULL ? SELECTION_NONE : alarm ? SELECTION_ALARM : SELECTION_QUIET;
    counts->audit_share = audit.share;
    if (counts->kind == SELECTION_QUIET && audit.share > 0) {
        struct random draw = random_seeded(hash_bytes(id, strlen(id)) ^ hash_mix(audit.seed));
        counts->kind = random_unit(&draw) < audit.share ? SELECTION_AUDIT : SELECTION_QUIET;
    }
    struct selection chosen = *counts;
    selection_advance(counts);
    return chosen;
}
