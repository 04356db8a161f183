/* The online learner: labelled situations in, programs out.
 *
 * Its state is a pure function of the calls that change it, in order. It reads no clock and does no
 * I/O, so a checkpoint and the log after it rebuild it exactly. One thread owns a learner. */
#ifndef LEARNER_LEARNER_H
#define LEARNER_LEARNER_H

#include "blp/program.h"
#include "learner/settings.h"
#include "learner/situation.h"

struct learner;

/* What a change brought about, for the caller to record. */
struct learner_news {
    bool structure; /* see learner_structure */
    bool model;     /* the program as it is now has a new model number */
};

struct learner *learner_new(const struct learner_settings *settings);
void learner_free(struct learner *learner);

/* Learns a labelled situation. `seq` names it for corrections, and rises from call to call. */
struct learner_news learner_learn(struct learner *learner, const struct situation *situation,
                                  uint64_t seq);
/* Changes example `seq` from the label `was` to the situation's. Either may be LABEL_NONE. */
struct learner_news learner_correct(struct learner *learner, const struct situation *situation,
                                    uint64_t seq, enum label was);
/* Clauses that the new settings would not have allowed are dropped. */
struct learner_news learner_configure(struct learner *learner,
                                      const struct learner_settings *settings);

/* Exactly what learner_program would score. It changes nothing that is learned. */
double learner_score(struct learner *learner, const struct situation *situation);
/* The live program, which the caller frees. */
struct blp_program *learner_program(const struct learner *learner);
const struct learner_settings *learner_settings(const struct learner *learner);

struct structure_record {
    uint64_t number, born, size, hop;
    VEC(char *) fields; /* sorted */
};

/* The current structure. Release it with structure_record_free. */
struct structure_record learner_structure(const struct learner *learner);
void structure_record_free(struct structure_record *record);

struct learner_status {
    uint64_t examples, anomalies; /* whose label stands */
    uint64_t learned;             /* withdrawn ones too: the clock for births and lifetimes */
    uint64_t model;
    uint64_t clauses;
    uint64_t fields_seen, fields_cleared;
    uint64_t values_dropped; /* over learner.max_fields */
    uint64_t trials;
    double alpha_spent;
    bool exhausted; /* greedy with binary tables: no structure fits every example */
    bool has_rates;
    double false_rate, missed_rate; /* recent, at the present threshold */
};

struct learner_status learner_status(const struct learner *learner);

/* Appends a checkpoint. */
void learner_save(struct learner *learner, struct buffer *out);
struct learner *learner_load(const void *bytes, size_t length, struct error *error);

#endif
