#include "timeline/statistic.h"

#include <math.h>
#include <string.h>

#include "base/duration.h"
#include "base/hash.h"
#include "blp/print.h"

const struct statistic_form STATISTIC_FORMS[STAT_KINDS] = {
    [STAT_HOUR] = {"hour", "", .words = "the hour"},
    [STAT_WEEKDAY] = {"weekday", "", .words = "the weekday"},
    [STAT_AGE] = {"age", "f", "the time since %f", .unit = UNIT_SECONDS},
    [STAT_ENTITY] = {"entity", "r", .words = "the number of %r"},
    [STAT_COUNT] = {"count", "Rw", .words = "the number of events of %r %w"},
    [STAT_SINCE_LAST] = {"since_last", "R", "the time since the last event of %r", UNIT_SECONDS,
                         true},
    [STAT_SINCE_FIRST] = {"since_first", "R", "the time since the first event of %r", UNIT_SECONDS,
                          true},
    [STAT_SUM] = {"sum", "Rfw", .words = "the total %f of %r %w"},
    [STAT_MEAN] = {"mean", "Rfw", .words = "the mean %f of %r %w"},
    [STAT_SPREAD] = {"spread", "Rfw", .words = "the spread of %f of %r %w"},
    [STAT_LOWEST] = {"lowest", "Rfw", "the lowest %f of %r %w", .takes_least = true},
    [STAT_HIGHEST] = {"highest", "Rfw", .words = "the highest %f of %r %w"},
    [STAT_DEVIATION] = {"deviation", "Rfw",
                        .words = "%f in standard deviations from the usual for %r %w"},
    [STAT_RELATIVE] = {"relative", "Rfw", .words = "%f as a multiple of the usual for %r %w"},
    [STAT_PREVIOUS] = {"previous", "Rf", .words = "the previous %f of %r"},
    [STAT_CHANGE] = {"change", "Rf", .words = "the change in %f of %r"},
    [STAT_HELD] = {"held", "Rf", "the time that %f of %r has not changed", .unit = UNIT_SECONDS},
    [STAT_DISTINCT] = {"distinct", "Rfw", .words = "the number of different %f values of %r %w"},
    [STAT_MEETINGS] = {"meetings", "Rf", "the number of times that %r has met this %f before",
                       .takes_least = true},
    [STAT_SINCE_MET] = {"since_met", "Rf", "the time since %r last met this %f", UNIT_SECONDS,
                        true},
    [STAT_REPEATS] = {"repeats", "Rfw", .words = "the number of events of %r with this %f %w"},
    [STAT_DISTANCE] = {"distance", "R", "the distance that %r has moved", .unit = UNIT_METRES},
    [STAT_SPEED] = {"speed", "R", "the speed of %r since its last position",
                    .unit = UNIT_METRES_A_SECOND},
    [STAT_DISPLACEMENT] = {"displacement", "Rw", "the distance that %r has got %w",
                           .unit = UNIT_METRES},
    [STAT_MEAN_SPEED] = {"mean_speed", "Rw", "the straight-line speed of %r %w",
                         .unit = UNIT_METRES_A_SECOND},
    [STAT_NEAREST] = {"nearest", "rw", "the distance from %r to the nearest other %w", UNIT_METRES,
                      true},
    [STAT_ANOMALY_SHARE] = {"anomaly_share", "Rw", "the share of anomalies for %r %w",
                            .unit = UNIT_SHARE},
};

#define MINUTES(count) ((count)*60.0)
#define HOURS(count) ((count)*3600.0)
#define DAYS(count) ((count)*86400.0)

const double LADDER[RUNGS] = {
    1,          2,          5,           10,          20,          30,        MINUTES(1),
    MINUTES(2), MINUTES(5), MINUTES(10), MINUTES(20), MINUTES(30), HOURS(1),  MINUTES(90),
    HOURS(2),   HOURS(3),   HOURS(6),    HOURS(12),   DAYS(1),     HOURS(36), DAYS(2),
    DAYS(3),    DAYS(5),    DAYS(7),     DAYS(10),    DAYS(14),    DAYS(21),  DAYS(30),
    DAYS(45),   DAYS(60),   DAYS(90),    INFINITY};

static const char EVER[] = "ever";

enum { WINDOW_BITS = 10, KIND_BITS = 6, NO_WINDOW = RUNGS, OTHER_WINDOW };

uint32_t statistic_name_hash(const char *name)
{
    return name != NULL ? (uint32_t)hash_bytes(name, strlen(name)) | 1 : 0;
}

size_t rung_of(double seconds)
{
    size_t rung = 0;
    for (size_t step = RUNGS / 2; step > 0; step /= 2) {
        rung += LADDER[rung + step - 1] < seconds ? step : 0;
    }
    return rung;
}

uint64_t statistic_key(const struct statistic *statistic)
{
    size_t rung = rung_of(statistic->window_s);
    uint64_t window = statistic->window_s == 0              ? NO_WINDOW
                      : LADDER[rung] == statistic->window_s ? rung
                                                            : OTHER_WINDOW;
    uint64_t names = hash_mix((uint64_t)statistic->role << 32 | statistic->field);
    names ^= window == OTHER_WINDOW ? hash_bytes(&statistic->window_s, sizeof(double)) : 0;
    return ((names >> 32) << KIND_BITS | statistic->kind) << WINDOW_BITS | window;
}

static enum statistic_kind kind_of_key(uint64_t key)
{
    uint64_t kind = key >> WINDOW_BITS & ((1U << KIND_BITS) - 1);
    return kind < STAT_KINDS ? (enum statistic_kind)kind : STAT_NONE;
}

bool statistic_from_key(uint64_t key, const char *role, const char *field,
                        struct named_statistic *statistic)
{
    uint64_t window = key & ((1U << WINDOW_BITS) - 1);
    *statistic =
        (struct named_statistic){{kind_of_key(key), statistic_name_hash(role),
                                  statistic_name_hash(field), window < RUNGS ? LADDER[window] : 0},
                                 role,
                                 field};
    return statistic->is.kind != STAT_NONE && statistic_key(&statistic->is) == key;
}

static bool read_window(struct blp_term term, double *seconds)
{
    *seconds = term.kind == BLP_NUMBER ? term.number : INFINITY;
    return (term.kind == BLP_NUMBER ||
            (term.kind == BLP_SYMBOL &&
             (strcmp(term.text, EVER) == 0 || duration_parse(term.text, seconds)))) &&
           *seconds > 0;
}

bool statistic_read(enum statistic_kind kind, const struct blp_atom *atom,
                    struct named_statistic *statistic)
{
    const char *wanted = STATISTIC_FORMS[kind].arguments;
    wanted += wanted[0] == 'R' && atom->arity + 1 == strlen(wanted);
    *statistic = (struct named_statistic){.is.kind = kind};
    bool fits = atom->arity == strlen(wanted);
    for (size_t i = 0; fits && i < atom->arity; i++) {
        fits = wanted[i] == 'w' ? read_window(atom->args[i], &statistic->is.window_s)
                                : atom->args[i].kind == BLP_SYMBOL;
        if (fits && wanted[i] != 'w') {
            *(wanted[i] == 'f' ? &statistic->field : &statistic->role) = atom->args[i].text;
        }
    }
    statistic->is.role = statistic_name_hash(statistic->role);
    statistic->is.field = statistic_name_hash(statistic->field);
    return fits;
}

void statistic_print(struct buffer *out, const struct named_statistic *statistic, bool with_window)
{
    struct buffer window = {0};
    if (isinf(statistic->is.window_s)) {
        buffer_puts(&window, EVER);
    } else if (statistic->is.window_s > 0) {
        duration_print(&window, statistic->is.window_s);
    }
    const char *arguments[] = {statistic->role, statistic->field, with_window ? window.data : NULL};
    size_t printed = 0;
    buffer_printf(out, "@%s", STATISTIC_FORMS[statistic->is.kind].name);
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        if (arguments[i] != NULL) {
            buffer_puts(out, printed++ == 0 ? "(" : ", ");
            blp_print_term(out, blp_symbol(arguments[i]), NULL);
        }
    }
    buffer_puts(out, printed > 0 ? ")" : "");
    buffer_free(&window);
}

void statistic_describe(struct buffer *out, const struct named_statistic *statistic)
{
    for (const char *at = STATISTIC_FORMS[statistic->is.kind].words; *at != '\0'; at++) {
        if (*at != '%') {
            buffer_put(out, *at);
        } else if (*++at == 'f') {
            buffer_puts(out, statistic->field);
        } else if (*at == 'r') {
            buffer_printf(out, "the %s", statistic->role != NULL ? statistic->role : "stream");
        } else if (isinf(statistic->is.window_s)) {
            buffer_puts(out, "so far");
        } else {
            buffer_puts(out, "in ");
            duration_print(out, statistic->is.window_s);
        }
    }
}
