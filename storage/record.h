/* What the learner produces: structures, frozen models, reports and checkpoints. Replaying the log
 * produces them again, so writing one twice is harmless. */
#ifndef STORAGE_RECORD_H
#define STORAGE_RECORD_H

#include "detector/roster.h"
#include "learner/learner.h"
#include "storage/store.h"

enum record_kind { RECORD_STRUCTURE, RECORD_MODEL, RECORD_CHECKPOINT, RECORD_REPORT };

struct record {
    enum record_kind kind;
    uint32_t detector;
    uint64_t number;    /* of a model, or the seq of a checkpoint's last entry */
    uint64_t learned;   /* examples, when a model was frozen or a report made */
    uint64_t candidate; /* the model that the report judged, when this one was frozen */
    double threshold;
    struct structure_record structure;
    struct buffer bytes; /* a model's text, a checkpoint's state, or a report as JSON */
};

/* From the learner as it is now. */
struct record record_structure(const struct learner *learner);
struct record record_model(const struct learner *learner);
struct record record_checkpoint(const struct roster *roster, uint64_t seq);
void record_free(struct record *record);

bool record_write(struct store *store, const struct record *record, struct error *error);

/* These read from the record's detector and fill in the rest of it, which starts zeroed. Free it
 * even on failure. */

/* With its text and its structure's fields. */
bool record_read_model(struct store *store, uint64_t number, struct record *record,
                       struct error *error);
/* The last report stored by `learned` examples. */
bool record_read_report(struct store *store, uint64_t learned, struct record *record,
                        struct error *error);
/* The latest checkpoint before `seq`. Its number stays 0 if there is none. */
bool record_read_checkpoint(struct store *store, uint64_t seq, struct record *record,
                            struct error *error);

/* Adds the fields of the structure with that number. */
bool record_read_fields(struct store *store, uint32_t detector, struct structure_record *structure,
                        struct error *error);

#endif
