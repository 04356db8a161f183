#include "learner/publish/budget.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/sort.h"
#include "learner/publish/frozen.h"
#include "learner/publish/publish.h"
#include "learner/settings/log_odds.h"

enum { MOST_SAMPLED = 2048, FEWEST_SAMPLED = 100, FEWEST_TYPICAL = 100, MOST_BYTES = 8 << 20 };
/* At first every observation is taken, and in the end one in so many. */
enum { SPARSEST = 16 };
enum { LATEST_PARTS = 8 };
/* In log-odds, above the highest score, where that is too common to raise an alarm. */
static const double HEADROOM = 0.5;
/* Scores so near each other, in log-odds, are not parted, since the threshold is rounded. */
static const double LEAST_GAP = 0.004;

bool budget_samples(uint64_t position)
{
    uint64_t one_in = 1 + position / MOST_SAMPLED;
    return hash_mix(position) % (one_in < SPARSEST ? one_in : SPARSEST) == 0;
}

static size_t bytes_of(const struct sampled *sampled)
{
    return sampled->body.length + sampled->features.length;
}

static void drop(struct budget *budget, size_t at)
{
    struct sampled *sampled = &budget->sample.items[at];
    budget->bytes -= bytes_of(sampled);
    free(sampled->id);
    buffer_free(&sampled->body);
    buffer_free(&sampled->features);
    VEC_REMOVE(&budget->sample, at);
}

void budget_add(struct budget *budget, const char *id, const struct buffer *body,
                const struct buffer *features)
{
    struct sampled sampled = {.id = id != NULL ? mem_text(id) : NULL};
    buffer_append(&sampled.body, body->data, body->length);
    buffer_append(&sampled.features, features->data, features->length);
    VEC_PUSH(&budget->sample, sampled);
    budget->bytes += bytes_of(&sampled);
    while (budget->sample.count > MOST_SAMPLED || budget->bytes > MOST_BYTES) {
        drop(budget, 0);
    }
}

/* Fills in their log-odds, oldest first, and returns how many could be scored. */
static size_t score_sample(const struct budget *budget, double *scores)
{
    struct frozen *model = frozen_new(0, publish_program(budget->live));
    struct arena arena = {0};
    size_t count = 0;
    for (size_t i = 0; i < budget->sample.count; i++) {
        const struct sampled *sampled = &budget->sample.items[i];
        struct observation observation;
        arena_reset(&arena);
        if (observation_decode(&sampled->body, &sampled->features, &arena, &observation)) {
            observation.situation.id = sampled->id;
            double p = frozen_score(model, &observation, budget->world,
                                    budget->live->settings->limits, &arena);
            scores[count] = log_odds_within(blp_logit(p), FURTHEST_PRINTED);
            count += isnan(p) ? 0 : 1;
        }
    }
    arena_free(&arena);
    frozen_release(model);
    return count;
}

/* Halfway between two scores, with at most so many above it. It sorts them. */
static double threshold_for(double *scores, size_t count, double most)
{
    sort_doubles(scores, count);
    size_t above = most < (double)count ? (size_t)fmax(0, most) : count - 1;
    while (above > 0 && scores[count - above] - scores[count - above - 1] < LEAST_GAP) {
        above--;
    }
    return above > 0 ? (scores[count - above] + scores[count - above - 1]) / 2
                     : scores[count - 1] + HEADROOM;
}

void budget_note_example(struct budget *budget, const struct selection *selection)
{
    budget->typical += !selection_stands_out(selection);
    budget->novel += selection->kind == SELECTION_NOVEL;
}

double budget_share(const struct budget *budget)
{
    const struct learner_settings *settings = budget->live->settings;
    return settings->alarm_budget >= 1 && budget->novel > 0 && budget->typical < FEWEST_TYPICAL
               ? settings->max_false_rate
               : settings->alarm_budget;
}

bool budget_rules(const struct budget *budget)
{
    return budget->is_selective && budget_share(budget) < 1 &&
           budget->sample.count >= FEWEST_SAMPLED;
}

/* The latest part of the sample is heeded too, with room for chance, since traffic changes. */
struct alarm_floor budget_floor(const struct budget *budget)
{
    double share = budget_share(budget);
    if (!budget_rules(budget) || publish_clause_count(budget->live) == 0) {
        return (struct alarm_floor){.log_odds = NAN};
    }
    double *scores = mem_alloc(budget->sample.count, sizeof *scores);
    size_t count = score_sample(budget, scores);
    double threshold = NAN;
    if (count >= FEWEST_SAMPLED) {
        size_t latest = count / LATEST_PARTS;
        double expected = share * (double)latest;
        threshold =
            threshold_for(scores + count - latest, latest, expected + 2 * sqrt(expected) + 1);
        threshold = fmax(threshold, threshold_for(scores, count, share * (double)count));
    }
    free(scores);
    return (struct alarm_floor){threshold, budget->live->settings->alarm_budget < 1};
}

void budget_forget(struct budget *budget, const struct erasure *erasure)
{
    for (size_t i = budget->sample.count; i-- > 0;) {
        struct sampled *sampled = &budget->sample.items[i];
        budget->bytes -= bytes_of(sampled);
        bool has_name = erasure_scrub_encoded(erasure, &sampled->id, &sampled->body);
        observation_scrub(&sampled->features, erasure);
        budget->bytes += bytes_of(sampled);
        if (has_name) {
            drop(budget, i);
        }
    }
}

void budget_free(struct budget *budget)
{
    while (budget->sample.count > 0) {
        drop(budget, budget->sample.count - 1);
    }
    free(budget->sample.items);
}

void budget_archive(struct archive *archive, struct budget *budget)
{
    ARCHIVE_VEC(archive, &budget->sample);
    for (size_t i = 0; i < budget->sample.count; i++) {
        struct sampled *sampled = &budget->sample.items[i];
        archive_owned_text(archive, &sampled->id);
        archive_buffer(archive, &sampled->body);
        archive_buffer(archive, &sampled->features);
        budget->bytes += archive_loading(archive) ? bytes_of(sampled) : 0;
    }
    archive_bool(archive, &budget->is_selective);
    archive_u64(archive, &budget->typical);
    archive_u64(archive, &budget->novel);
}
