#include "detector/decision.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "detector/occurrence.h"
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
    if (entry->body.length == 0 ||
        (decision->body.length > 0 &&
         occurrence_digest(&entry->body) == occurrence_digest(&decision->body))) {
        buffer_truncate(&entry->body, 0);
        buffer_truncate(&entry->features, 0);
        buffer_append(&entry->body, decision->body.data, decision->body.length);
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

void decision_archive(struct archive *archive, struct decision *decision)
{
    archive_double(archive, &decision->at_s);
    archive_u32(archive, &decision->detector);
    archive_owned_text(archive, &decision->id);
    archive_u64(archive, &decision->learned);
    archive_u64(archive, &decision->model);
    archive_double(archive, &decision->p);
    archive_double(archive, &decision->threshold);
    selection_archive(archive, &decision->selection);
    archive_buffer(archive, &decision->body);
    archive_buffer(archive, &decision->features);
    archive_buffer(archive, &decision->reasons);
}

void remark_free(struct remark *remark)
{
    free(remark->by);
    free(remark->note);
}

void decision_free(struct decision *decision)
{
    remark_free(&decision->remark);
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
