/* Ranges of one detector's past. */
#ifndef STORAGE_HISTORY_H
#define STORAGE_HISTORY_H

#include "learner/learner.h"
#include "storage/approval.h"
#include "storage/decision.h"
#include "storage/related.h"
#include "storage/store.h"

struct history_range {
    uint32_t detector;
    uint64_t from, to; /* examples learned, both included */
    uint64_t after;    /* a decision's number */
    const char *id;    /* NULL for any */
    uint64_t limit;    /* of each kind */
    bool only_decisions;
    bool with_related; /* with an id: what its latest decision's entities did before */
    bool for_report;   /* only structures and approvals */
    bool latest;       /* over the limit, keep the end of the range and not its start */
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

struct past_label {
    uint64_t seq; /* 0 for none */
    enum label label;
    struct remark remark;
};

/* Oldest first. Zero-initialise. */
struct history {
    VEC(struct past_structure) structures;
    VEC(struct past_model) models;
    VEC(struct decision) decisions; /* with inputs and reasons only when the range has an id */
    approvals approvals;            /* always the latest of the range */
    struct past_label label;        /* of the id's latest occurrence */
    struct related related;
    bool has_related;
    bool more;
};

/* Free the history even on failure. */
bool history_read(struct store *store, const struct history_range *range, struct history *history,
                  struct error *error);
void history_free(struct history *history);

#endif
