/* One situation in its world, read into a value for every column. */
#ifndef LEARNER_RELATIONS_SCENE_H
#define LEARNER_RELATIONS_SCENE_H

#include "learner/guard/probe.h"
#include "learner/learner.h"
#include "situation/view.h"

struct scene {
    struct situation stamped; /* with its entities' history */
    struct situation flat;    /* each column's name and value as `data` */
    bool relational;          /* otherwise `flat` is the situation, and the rest is unused */
    struct arena arena;
    struct view view;
    struct blp_atom head;
    struct blp_world world;
};

enum scene_purpose {
    SCENE_TO_SCORE,  /* reads what the program uses, and changes nothing */
    SCENE_TO_LEARN,  /* also discovers features, reads them all, and feeds the guard */
    SCENE_TO_SURVEY, /* only discovers features */
    SCENE_TO_FIT,    /* only reads them all */
};

/* The scene must not move. Close it even on failure, after which its features are unknown. */
bool scene_open(struct scene *scene, struct learner *learner, const struct situation *situation,
                enum scene_purpose purpose, struct error *error);
void scene_close(struct scene *scene);

/* The target's probability, given that the learner's own tables give these log-odds. */
bool scene_score(struct scene *scene, struct learner *learner, double log_odds, double *p,
                 struct error *error);

#endif
