#include "detector/occurrence.h"

#include "base/hash.h"
#include "situation/names.h"

/* An exported situation has its entities' history among its facts, and is still the same one. */
uint64_t occurrence_digest(const struct buffer *body)
{
    if (body->length == 0) {
        return 0;
    }
    struct arena arena = {0};
    struct buffer bare = {0};
    struct observation observation = {0};
    const char *sign = HISTORY_PREDICATES[TIMES_SEEN];
    if (memmem(body->data, body->length, sign, strlen(sign)) != NULL &&
        situation_decode(body->data, body->length, &arena, &observation.situation)) {
        observation_lift_history(&observation, &arena);
        situation_encode(&observation.situation, &bare);
        body = &bare;
    }
    uint64_t digest = hash_bytes(buffer_text(body), body->length);
    buffer_free(&bare);
    arena_free(&arena);
    return digest;
}

struct occurrence occurrence_of_score(const struct id_past *past, uint64_t digest)
{
    return past->latest.digest == digest || past->latest.scored == digest ? past->latest
                                                                          : past->earlier;
}

static bool is_blank(const struct buffer *body)
{
    enum { MOST_BLANK_BYTES = 16 }; /* a time and three counts */
    struct arena arena = {0};
    struct situation situation;
    bool blank = body->length <= MOST_BLANK_BYTES &&
                 situation_decode(body->data, body->length, &arena, &situation) &&
                 situation.data.count + situation.fact_count == 0;
    arena_free(&arena);
    return blank;
}

static enum ruling judge_label(const struct id_past *past, struct entry *entry,
                               struct occurrence *occurrence, struct error *error)
{
    *occurrence = past->latest;
    if (past->latest.seq == 0 && !past->is_open) {
        error_set(error, ERROR_UNKNOWN_ID,
                  "no situation with the id \"%.200s\" was scored or learned, or it is past the "
                  "limits of retention",
                  entry->id);
        return RULING_REFUSED;
    }
    if (entry->label == past->latest.label) {
        entry->seq = past->latest.label_seq;
        return RULING_REPEAT;
    }
    entry->kind = past->is_open ? ENTRY_EXAMPLE : ENTRY_CORRECTION;
    entry->was = past->latest.label;
    entry->corrects = past->latest.seq;
    return past->is_open ? RULING_EXAMPLE : RULING_CORRECTION;
}

enum ruling occurrence_judge(const struct id_past *past, uint64_t digest, struct entry *entry,
                             struct occurrence *occurrence, struct error *error)
{
    if (entry->body.length == 0 ||
        ((past->is_open || past->latest.seq != 0) && is_blank(&entry->body))) {
        buffer_truncate(&entry->body, 0);
        return judge_label(past, entry, occurrence, error);
    }
    *occurrence = past->latest.digest == digest ? past->latest : past->earlier;
    if (occurrence->seq == 0 && past->latest.seq == 0) {
        entry->kind = ENTRY_EXAMPLE;
        return RULING_EXAMPLE;
    }
    if (entry->label == occurrence->first_label || entry->label == occurrence->label) {
        entry->seq =
            entry->label == occurrence->first_label ? occurrence->seq : occurrence->label_seq;
        return RULING_REPEAT;
    }
    error_set(error, ERROR_CONFLICT, "the id \"%.200s\" was already learned with %s", entry->id,
              occurrence->seq != 0 ? "the other label; the label op corrects one"
                                   : "other content; an id that recurs must be scored first");
    return RULING_REFUSED;
}

void occurrence_apply(struct occurrence *occurrence, const struct entry *entry, uint64_t scored)
{
    if (entry->kind == ENTRY_EXAMPLE) {
        *occurrence = (struct occurrence){entry->seq, .digest = occurrence_digest(&entry->body),
                                          .scored = scored, .first_label = entry->label};
    }
    occurrence->label = entry->label;
    occurrence->label_seq = entry->seq;
}
