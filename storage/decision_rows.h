/* For the files that read and change the table of decisions. Private to storage/.
 *
 * A row names the `previous` one about its id, and the `example` that answered it, or 0 while it is
 * open. An open occurrence that was flagged has two rows `awaited`, which retention takes last: the
 * one that flagged it, and its id's latest, which names that one in `flagged_by`. */
#ifndef STORAGE_DECISION_ROWS_H
#define STORAGE_DECISION_ROWS_H

#include "detector/decision.h"
#include "storage/sql.h"

/* The numbers of a decision and of the earlier ones about its id, as a subquery. */
#define DECISIONS_UP_TO(latest)                                           \
    "(WITH chain(link) AS (SELECT " latest                                \
    " UNION SELECT previous FROM decisions, chain WHERE number = link"    \
    " UNION SELECT flagged_by FROM decisions, chain WHERE number = link)" \
    " SELECT link FROM chain)"

/* Four columns: selection, audit_share, alarms_before and others_before. */
struct selection column_selection(sqlite3_stmt *row, int first);

/* What column_decision reads. `contents` are the body, the reasons and the features, or NULLs. */
/* clang-format off */
#define OF_EXAMPLE(column) "(SELECT " column " FROM examples WHERE seq = example)"
#define DECISION_COLUMNS(contents)                                             \
    "number, at_ms, id, learned, model, p, threshold, selection, audit_share," \
    " alarms_before, others_before, " contents ", " OF_EXAMPLE("label") ", novelty"
/* clang-format on */
enum { DECISION_COLUMN_COUNT = 16 };

/* From the first columns of a row. The caller frees it. */
struct decision column_decision(sqlite3_stmt *row);

struct decision_links {
    uint64_t previous, example, flagged_by;
    bool awaited;
};

/* Given `previous` and `example`, fills in the rest for a new row, which takes over from that. */
bool decision_link(struct store *store, const struct decision *decision,
                   struct decision_links *links, struct error *error);

/* The open decisions that one label answers. Zero-initialise. */
struct open_decisions {
    VEC(uint64_t) numbers;
    /* The last of them, without its id and reasons. It counts as an alarm, or as novel, if any was.
     */
    struct decision decision;
    bool leaves_later; /* the id has later ones, which stay open */
};

/* Those up to the last that has the key's content, or else all. */
bool decisions_find_open(struct store *store, struct id_key key, struct open_decisions *open,
                         struct error *error);
bool decisions_close(struct store *store, const struct open_decisions *open, uint64_t example,
                     struct error *error);

#endif
