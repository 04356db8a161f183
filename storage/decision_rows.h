/* For the queries that read the table of decisions. Private to storage/. */
#ifndef STORAGE_DECISION_ROWS_H
#define STORAGE_DECISION_ROWS_H

#include "learner/example/selection.h"
#include "storage/sql.h"

/* The numbers of a decision and of the earlier ones about its id, as a subquery. */
#define DECISIONS_UP_TO(latest)                                                     \
    "(WITH chain(link) AS (SELECT " latest " UNION SELECT previous FROM decisions," \
    " chain WHERE number = link) SELECT link FROM chain)"

/* Four columns: selection, audit_share, alarms_before and others_before. */
struct selection column_selection(sqlite3_stmt *row, int first);

#endif
