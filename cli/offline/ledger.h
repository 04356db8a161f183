/* What a replay knows of each id: its counterpart of the daemon's decisions and examples.
 * detector/occurrence.h has the rules. */
#ifndef CLI_OFFLINE_LEDGER_H
#define CLI_OFFLINE_LEDGER_H

#include "cli/offline/shelf.h"
#include "detector/decision.h"
#include "detector/occurrence.h"

/* Zero-initialise. */
struct ledger {
    struct shelf shelf;
    struct buffer scratch;
    uint64_t scores, examples;
};

/* For a row without a label. */
bool ledger_score(struct ledger *ledger, const struct decision *row, struct error *error);
/* Completes the entry for a row with one, as the ruling says. Examples get seqs from 1. `row` is
 * joined if no earlier decision is, and may be empty. */
enum ruling ledger_label(struct ledger *ledger, struct entry *entry, const struct decision *row,
                         struct error *error);
void ledger_free(struct ledger *ledger);

#endif
