/* What can be asked about time: an entity's or the stream's behaviour, as in @count(card, '10min'),
 * or the time itself. docs/time.md defines each. */
#ifndef TIMELINE_STATISTIC_H
#define TIMELINE_STATISTIC_H

#include <stdint.h>

#include "base/buffer.h"
#include "blp/term.h"

/* The values are stored. */
enum statistic_kind {
    STAT_NONE,
    STAT_HOUR,
    STAT_WEEKDAY,
    STAT_AGE,
    STAT_ENTITY, /* a number that tells entities apart, for the guard alone */
    STAT_COUNT,
    STAT_SINCE_LAST,
    STAT_SINCE_FIRST,
    STAT_SUM,
    STAT_MEAN,
    STAT_SPREAD,
    STAT_LOWEST,
    STAT_HIGHEST,
    STAT_DEVIATION,
    STAT_RELATIVE,
    STAT_PREVIOUS,
    STAT_CHANGE,
    STAT_HELD,
    STAT_DISTINCT,
    STAT_MEETINGS,
    STAT_SINCE_MET,
    STAT_REPEATS,
    STAT_DISTANCE,
    STAT_SPEED,
    STAT_DISPLACEMENT,
    STAT_MEAN_SPEED,
    STAT_NEAREST,
    STAT_ANOMALY_SHARE,
    STAT_KINDS,
};

enum statistic_unit { UNIT_NONE, UNIT_SECONDS, UNIT_METRES, UNIT_METRES_A_SECOND, UNIT_SHARE };

struct statistic_form {
    const char *name;
    const char
        *arguments; /* r for a role, which R may leave out for the stream; f a field; w a window */
    const char *words; /* with those letters after a % */
    enum statistic_unit unit;
    bool takes_least; /* and not the greatest, of several entities in the role */
};

extern const struct statistic_form STATISTIC_FORMS[STAT_KINDS];

/* Names are kept as hashes, and 0 is none. */
struct statistic {
    enum statistic_kind kind;
    uint32_t role, field;
    double window_s; /* 0 if it takes none, and infinite for `ever` */
};

typedef VEC(struct statistic) statistic_list;

/* The same with its names, which it borrows. Either may be NULL. */
struct named_statistic {
    struct statistic is;
    const char *role, *field;
};

uint32_t statistic_name_hash(const char *name);

/* The windows that blpd proposes by itself, from a second up. The last is `ever`. */
enum { RUNGS = 32, RUNG_EVER = RUNGS - 1 };
extern const double LADDER[RUNGS];

/* The first that is at least so long. */
size_t rung_of(double seconds);

/* 48 bits that tell statistics apart: 32 for the names, 6 for the kind and 10 for the window. */
uint64_t statistic_key(const struct statistic *statistic);

/* The one with that key, if it has these names and no window or one of the ladder's. */
bool statistic_from_key(uint64_t key, const char *role, const char *field,
                        struct named_statistic *statistic);

/* Whether the arguments suit the kind. */
bool statistic_read(enum statistic_kind kind, const struct blp_atom *atom,
                    struct named_statistic *statistic);

/* As a literal, or as the name that it shares with its other windows. */
void statistic_print(struct buffer *out, const struct named_statistic *statistic, bool with_window);

/* As a phrase, such as "the number of events of the card in 10min". */
void statistic_describe(struct buffer *out, const struct named_statistic *statistic);

#endif
