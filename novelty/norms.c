#include "novelty/norms.h"

#include <string.h>

#include "base/number.h"
#include "base/random.h"
#include "novelty/guide.h"
#include "novelty/score.h"

/* A row stays in the sample for about so many observations. */
enum { HORIZON = 8192 };
/* The marginals are fitted in turn, all of them each time that the traffic has grown by one part in
 * so many, and at least this often. */
enum { ROUND_PARTS = 4, SHORTEST_ROUND = 16, LONGEST_ROUND = 2048 };

static void remove_marginal(struct norms *norms, size_t at)
{
    marginal_free(norms->marginals[at]);
    norms->count--;
    memmove(norms->keys + at, norms->keys + at + 1, (norms->count - at) * sizeof *norms->keys);
    memmove(norms->marginals + at, norms->marginals + at + 1,
            (norms->count - at) * sizeof(struct marginal *));
}

bool norms_follow(const struct norms *norms, uint32_t key)
{
    size_t at = norms_place(norms, key);
    return at < norms->count && norms->keys[at] == key;
}

static void admit(struct norms *norms, const struct aspect *aspect)
{
    if (norms->count == MOST_MARGINALS || norms_follow(norms, aspect->key)) {
        return;
    }
    size_t at = norms_place(norms, aspect->key);
    memmove(norms->keys + at + 1, norms->keys + at, (norms->count - at) * sizeof *norms->keys);
    memmove(norms->marginals + at + 1, norms->marginals + at,
            (norms->count - at) * sizeof(struct marginal *));
    norms->count++;
    norms->keys[at] = aspect->key;
    norms->marginals[at] = marginal_new(aspect);
    norms->marginals[at]->seen_at = norms->observations;
}

static void fit(struct norms *norms, size_t at)
{
    marginal_fit(norms->marginals[at], norms_rows(norms));
    guide_fit(norms->marginals[at], norms->marginals, norms->count, norms_rows(norms));
}

/* An aspect that is too rare to be fitted, and has been away for a round, gives up its place. */
static void take_turns(struct norms *norms)
{
    uint64_t round = norms->observations / ROUND_PARTS;
    round = round < SHORTEST_ROUND ? SHORTEST_ROUND : round > LONGEST_ROUND ? LONGEST_ROUND : round;
    for (norms->owed += norms->count; norms->owed >= round && norms->count > 0;
         norms->owed -= round) {
        size_t at = norms->turn % norms->count;
        fit(norms, at);
        bool goes = !norms->marginals[at]->is_fitted &&
                    norms->observations - norms->marginals[at]->seen_at > round;
        if (goes) {
            remove_marginal(norms, at);
        }
        norms->turn = at + !goes;
    }
}

/* Reservoir sampling, whose pace stops falling at the horizon. */
static void add_to_sample(struct norms *norms, const struct finding *findings,
                          struct aspects aspects)
{
    uint64_t before = norms->observations++;
    struct random random = random_seeded(before);
    size_t row = before < SAMPLE_ROWS
                     ? (size_t)before
                     : random_below(&random, before < HORIZON ? (size_t)before : HORIZON);
    size_t found = 0;
    for (size_t i = 0; i < norms->count; i++) {
        struct marginal *marginal = norms->marginals[i];
        const struct aspect *aspect = findings[i].aspect;
        if (row < SAMPLE_ROWS) {
            marginal->values[row] = aspect != NULL ? aspect->number : NAN;
            marginal->steps[row] = marginal->kind == ASPECT_NUMBER
                                       ? marginal->values[row] - marginal_level(marginal)
                                       : NAN;
        }
        if (aspect != NULL) {
            marginal_follow(marginal, aspect);
            marginal->seen_at = norms->observations;
            found++;
        }
    }
    for (size_t i = 0; found < aspects.count && i < aspects.count; i++) {
        admit(norms, &aspects.items[i]);
    }
    take_turns(norms);
}

struct judgement norms_judge(const struct norms *norms, struct aspects aspects,
                             double explained_from, struct arena *arena)
{
    const struct finding *findings = findings_of(norms, aspects, arena);
    double score = findings_score(findings, norms->count);
    double share = isnan(score) ? NAN : ranks_below(&norms->ranks, ranks_bin(score));
    struct novelty novelty = isnan(share)
                                 ? (struct novelty){0}
                                 : (struct novelty){true, .share = rint(share * 1e4) / 1e4};
    if (novelty.is_known && novelty.share >= explained_from) {
        findings_explain(norms, findings, aspects, &novelty, arena);
    }
    return (struct judgement){novelty, aspects, findings, score};
}

void norms_enter(struct norms *norms, const struct judgement *judgement)
{
    if (!isnan(judgement->score)) {
        ranks_add(&norms->ranks, ranks_bin(judgement->score));
    }
    add_to_sample(norms, judgement->findings, judgement->aspects);
}

void norms_forget(struct norms *norms, const struct erasure *erasure, const uint32_t *codes)
{
    bool is_number = erasure->distinctive && erasure->entity.kind == BLP_NUMBER;
    bool changed = false;
    for (size_t at = norms->count; at-- > 0;) {
        struct marginal *marginal = norms->marginals[at];
        if (erasure_is_in(erasure, marginal->name)) {
            remove_marginal(norms, at);
        } else if (marginal->kind == ASPECT_CODE) {
            changed |= marginal_forget(marginal, codes[0]);
            changed |= marginal_forget(marginal, codes[1]);
        } else if (marginal->kind == ASPECT_NUMBER && is_number) {
            changed |= marginal_forget(marginal, erasure->entity.number);
        }
    }
    /* Guides hold other fields' codes, so those are fitted first. */
    for (size_t at = 0; changed && at < norms->count; at++) {
        marginal_fit(norms->marginals[at], norms_rows(norms));
    }
    for (size_t at = 0; changed && at < norms->count; at++) {
        guide_fit(norms->marginals[at], norms->marginals, norms->count, norms_rows(norms));
    }
}

void norms_unshare(struct norms *copy)
{
    for (size_t at = 0; at < copy->count; at++) {
        copy->marginals[at] = marginal_copy(copy->marginals[at]);
    }
}

void norms_free(struct norms *norms)
{
    for (size_t at = 0; at < norms->count; at++) {
        marginal_free(norms->marginals[at]);
    }
}

void norms_archive(struct archive *archive, struct norms *norms)
{
    archive_u64(archive, &norms->observations);
    norms->turn = archive_small(archive, (unsigned)norms->turn, MOST_MARGINALS);
    norms->owed = archive_small(archive, (unsigned)norms->owed, LONGEST_ROUND + MOST_MARGINALS);
    norms->count = archive_small(archive, norms->count, MOST_MARGINALS);
    for (size_t at = 0; at < norms->count; at++) {
        marginal_archive(archive, &norms->marginals[at], norms_rows(norms));
        norms->keys[at] = norms->marginals[at]->key;
        archive_require(archive, at == 0 || norms->keys[at - 1] < norms->keys[at]);
    }
    ranks_archive(archive, &norms->ranks);
}
