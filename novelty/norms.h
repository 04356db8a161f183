/* What is usual in one detector's traffic, learned with no labels, and how far an observation is
 * from that. It has no clock and does no I/O. Its state is a pure function of the observations that
 * were entered and the names that were forgotten, in order. docs/novelty.md has the method. */
#ifndef NOVELTY_NORMS_H
#define NOVELTY_NORMS_H

#include "base/arena.h"
#include "novelty/marginal.h"
#include "novelty/novelty.h"
#include "novelty/ranks.h"
#include "situation/erasure.h"

enum { MOST_MARGINALS = 256 };

/* Zero-initialise. */
struct norms {
    uint64_t observations;
    uint64_t turn, owed; /* the marginal that is fitted next, and the work that is due */
    uint32_t count;
    uint32_t keys[MOST_MARGINALS]; /* in rising order */
    struct marginal *marginals[MOST_MARGINALS];
    struct ranks ranks;
};

/* It borrows from an arena. */
struct judgement {
    struct novelty novelty;
    struct aspects aspects;
    const struct finding *findings;
    double score;
};

/* Of an observation, by those before it. From a novelty of `explained_from` up it gets a kind and
 * words. */
struct judgement norms_judge(const struct norms *norms, struct aspects aspects,
                             double explained_from, struct arena *arena);

/* Takes in the observation that was judged last. */
void norms_enter(struct norms *norms, const struct judgement *judgement);

bool norms_follow(const struct norms *norms, uint32_t key);

/* `codes` are the two hashes that the name may have as a code. */
void norms_forget(struct norms *norms, const struct erasure *erasure, const uint32_t *codes);

/* Gives a plain copy of the struct marginals of its own. */
void norms_unshare(struct norms *copy);
void norms_free(struct norms *norms);
void norms_archive(struct archive *archive, struct norms *norms);

#endif
