/* The online learner: labelled situations in, programs out.
 *
 * Its state is a pure function of the calls that change it, in order. It reads no clock and does no
 * I/O, so a checkpoint and the log after it rebuild it exactly. One thread owns a learner. */
#ifndef LEARNER_LEARNER_H
#define LEARNER_LEARNER_H

#include "blp/program.h"
#include "learner/assessor.h"
#include "learner/settings/settings.h"
#include "situation/situation.h"

struct learner;

/* What a change brought about, for the caller to record. */
struct learner_news {
    bool structure; /* see learner_structure */
    bool model;     /* the program as it is now has a new model number */
    bool report;    /* a maintenance interval has ended */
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

/* Files that settings name, and the domain knowledge. Their text is part of the state. The values
 * are stored. */
enum learner_text { TEXT_START, TEXT_FACTS, TEXT_MODES, TEXT_DOMAIN, TEXT_KINDS };

/* A new starting program replaces every clause. A new text of facts replaces the old one's facts.
 * On failure nothing changes, and the message starts with the place in the text. */
bool learner_set_text(struct learner *learner, enum learner_text which, const char *text,
                      struct learner_news *news, struct error *error);
const char *learner_text(const struct learner *learner, enum learner_text which);
void learner_change_facts(struct learner *learner, const struct blp_fact *facts, size_t count,
                          bool retract);

/* Puts the model with this text in service, or with an empty text takes the approval away. */
bool learner_approve(struct learner *learner, uint64_t number, const char *text, double at_s,
                     struct error *error);

/* What learner_program would score, or NaN with the error set. It changes nothing that is learned.
 */
double learner_score(struct learner *learner, const struct situation *situation,
                     struct error *error);
/* Adds its entities' history as it is now, for a situation that will be learned later. */
void learner_stamp(const struct learner *learner, struct situation *situation, struct arena *arena);
/* The live program with its world. The caller frees it. */
struct assessor learner_assessor(const struct learner *learner);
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
    uint64_t model, candidate;    /* the latter is 0 for none */
    uint64_t clauses;
    uint64_t fields_seen, fields_cleared;
    uint64_t values_dropped; /* over learner.max_fields */
    uint64_t facts;
    uint64_t unread, features_abandoned; /* over the limits on grounding */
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
