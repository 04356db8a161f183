/*
 * The online learner: examples in, programs out. Its state is a pure function of the calls that
 * change it and of the world that it reads, in order. It reads no clock and does no I/O. One thread
 * owns a learner.
 */
#ifndef LEARNER_LEARNER_H
#define LEARNER_LEARNER_H

#include "learner/example/example.h"
#include "learner/monitor/report.h"
#include "learner/publish/fields.h"

struct learner;

/* What a change brought about, for the caller to record. */
struct learner_news {
    bool structure; /* see learner_structure */
    bool model;     /* the program as it is now has a new model number */
    bool report;    /* a maintenance interval has ended */
};

/* It borrows the world. */
struct learner *learner_new(const struct learner_settings *settings, const struct world *world);
void learner_free(struct learner *learner);

struct learner_news learner_learn(struct learner *learner, const struct example *example);

/* Changes an example from the label `was` to its situation's. Either may be LABEL_NONE. */
struct learner_news learner_correct(struct learner *learner, const struct example *example,
                                    enum label was);

/* Keeps an encoded observation for the alarm budget. The program does not change before the next
 * fit. */
void learner_note_traffic(struct learner *learner, const char *id, const struct buffer *body,
                          const struct buffer *features);

/* What learner_program would score, or NaN with the error set. It changes nothing that is learned.
 */
double learner_score(struct learner *learner, struct observation *observation, struct error *error);

/* Clauses that the new settings would not have allowed are dropped. */
struct learner_news learner_configure(struct learner *learner,
                                      const struct learner_settings *settings);

/* What experts have written. */
struct guidance {
    const char *start, *modes, *domain;
};

/*
 * Each takes one of those texts. A new starting program replaces every clause. On failure nothing
 * changes, and the message starts with the place in the text.
 */
bool learner_set_start(struct learner *learner, const char *text, struct learner_news *news,
                       struct error *error);
bool learner_set_modes(struct learner *learner, const char *text, struct error *error);
struct learner_news learner_set_domain(struct learner *learner, const char *text);

/* Puts the model with this text in service, or with an empty text takes the approval away. */
bool learner_approve(struct learner *learner, uint64_t number, const char *text,
                     struct approval_date date, struct error *error);

struct forgotten {
    uint64_t facts; /* of the knowledge base */
    uint64_t rows;  /* of the live tables */
    uint64_t fields;
};

/*
 * Takes an entity out of all but the guidance, and adds to `forgotten`. What it taught about other
 * fields stays in their tables, and no error budget is refunded. It fails if the name is a word of
 * the language, which a frozen model cannot do without; the learner must then be discarded.
 */
bool learner_forget(struct learner *learner, const struct erasure *erasure,
                    struct forgotten *forgotten, struct learner_news *news, struct error *error);

/* The live program, which the caller frees. */
struct blp_program *learner_program(const struct learner *learner);

/* The features whose values the lasting facts may change. Release them with features_release. */
feature_list learner_changeable_features(const struct learner *learner);

const struct learner_settings *learner_settings(const struct learner *learner);

/* Examples learned, withdrawn ones too. */
uint64_t learner_clock(const struct learner *learner);
struct report learner_report(const struct learner *learner);

/* What usual traffic looks like to the live program, which is `live`, and to the approved model,
 * or NULL if there is none. Release them with profile_release. */
struct profile *learner_live_profile(struct learner *learner, const struct frozen *live);
struct profile *learner_approved_profile(const struct learner *learner);

/* The latest examples, for trying the candidate, the approved model and `live` on. Release them
 * with recent_release. */
struct recent *learner_recent(struct learner *learner, const struct frozen *live);

struct structure_record {
    uint64_t number, born, size, hop;
    field_list fields;
};

/* The current structure. Release its fields with fields_free. */
struct structure_record learner_structure(const struct learner *learner);

struct learner_status {
    uint64_t examples, anomalies; /* whose label stands */
    uint64_t learned;             /* its clock, for births and lifetimes */
    uint64_t model, candidate;    /* the latter is 0 for none */
    uint64_t structure, clauses;
    uint64_t fields_seen, fields_cleared;
    uint64_t values_dropped; /* over learner.max_fields */
    uint64_t facts;
    uint64_t unread, features_abandoned; /* over the limits on grounding */
    uint64_t trials;
    double slope; /* for forecasts */
    double alpha_spent;
    double threshold;   /* of the live program */
    bool exhausted;     /* greedy with binary tables: no structure fits every example */
    bool wants_traffic; /* see learner_note_traffic */
    bool has_rates;
    double false_rate, missed_rate; /* recent, at the present threshold */
};

struct learner_status learner_status(const struct learner *learner);

/* Appends its sections of a checkpoint. Loading takes the guidance that it had then. */
void learner_save(struct learner *learner, struct buffer *out);
struct learner *learner_load(const struct world *world, struct guidance guidance, const void *bytes,
                             size_t length, struct error *error);

/* Those that the live, the starting and the approved program read. Free `items`. */
statistic_list learner_statistics(const struct learner *learner);

#endif
