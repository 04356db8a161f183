/* A program's structure: which fields each clause's body holds, whatever its table. Size, distance
 * and hop are as in section III B of Jändel, Svenson and Wadströmer. */
#ifndef LEARNER_MODEL_STRUCTURE_H
#define LEARNER_MODEL_STRUCTURE_H

#include "learner/model/model.h"

typedef VEC(struct body) bodies;

/* Zero-initialise: structure 0 is the empty program. */
struct structure {
    bodies bodies;
    uint64_t number;
    uint64_t born; /* examples learned when it was adopted */
    uint64_t hop;  /* distance from the one before */
};

/* Literals in all bodies. */
size_t structure_size(const bodies *program);
/* The fewest literals to add and remove to turn one program into the other, under the best pairing
 * of their clauses. */
size_t structure_distance(const bodies *from, const bodies *to);

/* Adopts the model's structure, and returns whether it is a new one. */
bool structure_follow(struct structure *structure, const struct model *model, uint64_t now);

void structure_archive(struct archive *archive, struct structure *structure,
                       const struct window *window);

void bodies_archive(struct archive *archive, bodies *program, const struct window *window);

#endif
