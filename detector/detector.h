/*
 * One detector: a learner and the world that it reads. It has no clock and does no I/O, so the
 * daemon and `blpctl replay` run the same code. Its state is a pure function of the calls that
 * change it, in order, and a checkpoint and the log after it rebuild it exactly. One thread owns
 * it.
 */
#ifndef DETECTOR_DETECTOR_H
#define DETECTOR_DETECTOR_H

#include "learner/learner.h"

/* Files that settings name, and the domain knowledge. The values are stored. */
enum text_kind { TEXT_START, TEXT_FACTS, TEXT_MODES, TEXT_DOMAIN, TEXT_KINDS };

/* Others may read it, and ask its learner anything, but change it only by the functions below. */
struct detector {
    struct world world;
    char *texts[TEXT_KINDS];
    struct learner *learner;
};

struct detector *detector_new(const struct learner_settings *settings);
void detector_free(struct detector *detector);

/* The situation with what is known now. */
struct observation detector_observe(const struct detector *detector,
                                    const struct situation *situation, struct arrival arrival,
                                    struct arena *arena);

/* By the live program, or NaN with the error set. Other threads score from a snapshot. */
double detector_score(struct detector *detector, struct observation *observation,
                      struct error *error);

/* A first label, and a change from the label `was`. */
struct learner_news detector_learn(struct detector *detector, const struct example *example);
struct learner_news detector_correct(struct detector *detector, const struct example *example,
                                     enum label was);

/* Observes a labelled situation and learns it, where there is no clock. */
struct learner_news detector_teach(struct detector *detector, const struct situation *situation,
                                   uint64_t seq);

struct learner_news detector_configure(struct detector *detector,
                                       const struct learner_settings *settings);

/* A new text of facts replaces the old one's facts. It fails as learner_set_start does. */
bool detector_set_text(struct detector *detector, enum text_kind kind, const char *text,
                       struct learner_news *news, struct error *error);
void detector_change_facts(struct detector *detector, const struct blp_fact *facts, size_t count,
                           bool retract);

/* These are as for the learner. A text that has the name is emptied. */
bool detector_approve(struct detector *detector, uint64_t model, const char *program,
                      struct approval_date date, struct error *error);
bool detector_forget(struct detector *detector, const struct erasure *erasure,
                     struct forgotten *forgotten, struct learner_news *news, struct error *error);

/* Appends its sections. */
void detector_save(struct detector *detector, struct buffer *out);
struct detector *detector_load(const void *bytes, size_t length, struct error *error);

#endif
