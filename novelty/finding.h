/* What was found of one aspect of an observation, and its words. */
#ifndef NOVELTY_FINDING_H
#define NOVELTY_FINDING_H

#include "base/buffer.h"
#include "novelty/marginal.h"

/* What a value is compared with. */
enum comparison_basis { BASIS_TRAFFIC, BASIS_GUIDE, BASIS_RECENT, BASES };

/* It borrows. */
struct finding {
    const struct marginal *marginal;
    const struct aspect *aspect; /* the most surprising with its key; NULL if there is none */
    const struct aspect *guide;  /* the value of its guide's field, or NULL */
    double weight;
    double surprises[BASES]; /* in nats */
};

/* Tells apart the ways of being unusual: by the aspect, the basis, and the side or the code. Never
 * 0. */
uint32_t finding_kind(const struct finding *finding, enum comparison_basis basis);

/* Appends a statement such as "speed is 41 (usually 9 to 14)". The shape's needs all the others. */
void finding_describe(struct buffer *out, const struct finding *finding,
                      enum comparison_basis basis);
void finding_describe_shape(struct buffer *out, const struct finding *findings, size_t count,
                            struct aspects aspects, size_t rows);

#endif
