/* Labels and decisions at a hub, where they come by many ways and so in any order.
 *
 * A stray is a label that could not be learned when it came. It is kept, and tried again with each
 * decision or example of its id. A label that met an earlier occurrence is remembered too: if a
 * decision that was made before it turns up, it was meant for that one, and moves there. */
#ifndef STORAGE_STRAYS_H
#define STORAGE_STRAYS_H

#include "detector/roster.h"
#include "fleet/item.h"
#include "storage/log.h"
#include "storage/retention.h"

typedef VEC(struct entry) entry_list;

/* Leaves an empty list. */
void entries_free(entry_list *entries);

/* These work in a transaction. They append to `added` the entries that strays have become. */

/* As labels_add, for an entry that says when it was given. One whose id is unknown is LOG_PENDING.
 * */
enum log_result strays_add_label(struct store *store, struct entry *entry,
                                 const struct remark *remark, entry_list *added,
                                 struct error *error);

/* The same for a gate's label, which it borrows. That has been acknowledged, so it is a stray
 * whatever refuses it. */
bool strays_add_forwarded(struct store *store, const struct item *label, entry_list *added,
                          struct error *error);

/* As decision_write. */
bool strays_add_decision(struct store *store, const struct decision *decision, entry_list *added,
                         struct error *error);

/* Adds to `dropped` those that never became examples. */
bool strays_trim(struct store *store, const struct retention *limits, uint64_t *dropped,
                 struct error *error);

struct stray {
    uint32_t detector;
    char *id;
    double at_s;
    bool is_conflict; /* or else its id is unknown */
};

/* Zero-initialise. */
struct stray_list {
    uint64_t counts[MAX_DETECTORS];
    VEC(struct stray) oldest; /* a few of each detector's */
};

bool strays_list(struct store *store, struct stray_list *list, struct error *error);
void stray_list_free(struct stray_list *list);

#endif
