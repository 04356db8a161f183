/* An entry of the log. A detector's state is a function of these, in order. */
#ifndef DETECTOR_ENTRY_H
#define DETECTOR_ENTRY_H

#include "detector/detector.h"
#include "situation/erasure.h"

/* The values are stored. */
enum entry_kind {
    ENTRY_EXAMPLE = 1,
    ENTRY_CORRECTION = 2,
    ENTRY_SETTINGS = 3,
    ENTRY_ASSERT = 4,
    ENTRY_RETRACT = 5,
    ENTRY_TEXT = 6,
    ENTRY_APPROVAL = 7,
    ENTRY_ERASURE = 8, /* of all detectors; only the checkpoint that goes with it has its effect */
    ENTRY_TRAFFIC = 9, /* an observation with no label, for the alarm budget */
};

struct entry {
    uint64_t seq;
    double at_s; /* when it was stored */
    enum entry_kind kind;
    uint32_t detector;
    char *id;                   /* may be NULL */
    enum label label;           /* for a correction, the new one */
    enum label was;             /* for a correction, the old one */
    struct selection selection; /* of an example */
    uint64_t corrects;          /* the seq of the example */
    /* An encoded situation, which may be only facts; settings; a text; or a model. */
    struct buffer body;
    /* The rest of an example's observation, and the score that it got, if it is from a decision.
     * Otherwise `features` has at most what its timelines gave, and it is observed as it is
     * learned. */
    struct buffer features;
    double served;
};

struct entry entry_for_settings(struct learner_settings settings);
struct entry entry_for_text(enum text_kind which, const char *text);
/* An empty program takes the approval away. */
struct entry entry_for_approval(uint64_t model, const char *program, struct approval_date date);
void entry_free(struct entry *entry);

/* Fails only if the entry is damaged. `scratch` is reset. */
bool entry_apply(const struct entry *entry, struct detector *detector, struct arena *scratch,
                 struct learner_news *news, struct error *error);

/* Takes the name out, and returns whether it was there. Nothing before an erasure is ever replayed,
 * so a text or model that has the name is simply emptied. */
bool entry_scrub(struct entry *entry, const struct erasure *erasure);

#endif
