/* Logged decisions, and ranges of the past. */
#ifndef STORAGE_HISTORY_H
#define STORAGE_HISTORY_H

#include "learner/learner.h"
#include "storage/approval.h"
#include "storage/store.h"

/* A score that was given for a situation with an id. */
struct decision {
    uint64_t number;
    double at_s;
    char *id;
    uint64_t learned; /* examples behind the tables that scored it */
    uint64_t model;
    double p, threshold;
    enum label label; /* as it stands now; not written */
    struct buffer body;
};

bool decision_write(struct store *store, const struct decision *decision, struct error *error);
void decision_free(struct decision *decision);

struct history_range {
    uint64_t from, to; /* examples learned, both included */
    uint64_t after;    /* a decision's number */
    const char *id;    /* NULL for any */
    uint64_t limit;    /* of each kind */
    bool only_decisions;
    bool latest; /* over the limit, keep the end of the range and not its start */
};

struct past_structure {
    struct structure_record record;
    bool current;
    uint64_t lifetime; /* unless current */
};

struct past_model {
    uint64_t number, learned, structure;
    double threshold;
};

/* Oldest first. Zero-initialise. */
struct history {
    VEC(struct past_structure) structures;
    VEC(struct past_model) models;
    VEC(struct decision) decisions; /* with their bodies only when the range has an id */
    approvals approvals;            /* always the latest of the range */
    bool more;
};

bool history_read(struct store *store, const struct history_range *range, struct history *history,
                  struct error *error);
void history_free(struct history *history);

#endif
