#include "detector/decision.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "detector/occurrence.h"
#include "detector/reasons.h"
#include "learner/publish/budget.h"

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
    archive_array(archive, &decision->novelty, 1, sizeof decision->novelty);
    archive_double(archive, &decision->credit);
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

static bool is_audited(const char *id, struct marking_rules rules)
{
    struct random draw = random_seeded(hash_bytes(id, strlen(id)) ^ hash_mix(rules.audit_seed));
    return random_unit(&draw) < rules.audit_share;
}

/* An observation that comes again is judged again, but neither earns nor spends credit. */
void decision_mark(struct decision *decision, const struct observation *observation,
                   const struct world *world, struct marking *marking, struct marking_rules rules)
{
    enum selection_kind kind = decision->id == NULL                 ? SELECTION_NONE
                               : decision->p >= decision->threshold ? SELECTION_ALARM
                               : rules.audit_share > 0 && is_audited(decision->id, rules)
                                   ? SELECTION_AUDIT
                                   : SELECTION_QUIET;
    const struct novelty *novelty = &observation->novelty;
    double credit = marking->credit;
    double nearness = fmin(1, exp(blp_logit(decision->p) - blp_logit(decision->threshold)));
    if (kind != SELECTION_NONE &&
        pick_novel(&credit, (struct pick_offer){novelty, &world->kinds, rules.novel_share, nearness,
                                                kind != SELECTION_QUIET})) {
        kind = SELECTION_NOVEL;
    }
    decision->selection = marking->counts;
    decision->selection.kind = kind;
    decision->selection.audit_share = rules.audit_share;
    decision->novelty = novelty_share(novelty);
    decision->credit = novelty->is_repeat ? marking->credit : credit;
    decision->is_sampled = kind != SELECTION_NONE && rules.samples_traffic && !novelty->is_repeat &&
                           budget_samples(observation->position);
    *marking = marking_after(decision);
}

struct marking marking_after(const struct decision *decision)
{
    struct marking marking = {decision->selection, decision->credit};
    selection_advance(&marking.counts);
    return marking;
}
