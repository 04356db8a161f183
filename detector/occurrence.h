/* What a score or a label means for an id that may have been seen before. The daemon and `replay`
 * each look up the id's past in their own way, and both ask here.
 *
 * An id has one occurrence for each content that was labelled, and at most one more that is open:
 * scored, perhaps often, and not yet labelled. */
#ifndef DETECTOR_OCCURRENCE_H
#define DETECTOR_OCCURRENCE_H

#include "detector/entry.h"

/* One that has had a label. All zero for none. */
struct occurrence {
    uint64_t seq, label_seq; /* of its example, and of the entry that gave its present label */
    uint64_t digest, scored; /* of the content that was learned, and of that which was scored */
    enum label first_label, label;
};

struct id_past {
    struct occurrence latest;  /* none if the latest is open, or is no longer kept */
    struct occurrence earlier; /* another, which has the content at hand */
    bool is_open;
};

/* Of an encoded situation; 0 for no bytes. */
uint64_t occurrence_digest(const struct buffer *body);

/* The labelled occurrence that a score repeats, or none if the score leaves its id open. Either
 * way, that is the latest from then on. */
struct occurrence occurrence_of_score(const struct id_past *past, uint64_t digest);

enum ruling { RULING_REFUSED, RULING_REPEAT, RULING_EXAMPLE, RULING_CORRECTION };

/* Judges an entry that has an id, a label, and a body with that digest unless it is a bare label.
 * An example still needs decision_join if the id is open, and a correction its example's bytes.
 * `occurrence` gets the one that was meant. */
enum ruling occurrence_judge(const struct id_past *past, uint64_t digest, struct entry *entry,
                             struct occurrence *occurrence, struct error *error);

/* Brings the occurrence up to date with an example or a correction that has its seq. `scored` is
 * the digest of an example's decision, or 0. */
void occurrence_apply(struct occurrence *occurrence, const struct entry *entry, uint64_t scored);

#endif
