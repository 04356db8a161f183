#include "features/measure.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "blp/numerals.h"
#include "blp/print.h"
#include "blp/program.h"

/* An argument is f for a field's name, n for a number and v for a value. */
static const struct form {
    const char *name, *arguments, *joint;
} FORMS[MEASURE_KINDS] = {
    [MEASURE_LABEL_AGE] = {"label_age", "", NULL},
    [MEASURE_LATEST_ANOMALIES] = {"latest_anomalies", "n", NULL},
    [MEASURE_DIFFERENCE] = {"difference", "ff", " - "},
    [MEASURE_RATIO] = {"ratio", "ff", " / "},
    [MEASURE_PRODUCT] = {"product", "ff", " * "},
    [MEASURE_SAME] = {"same", "ff", " = "},
    [MEASURE_PAIR] = {"pair", "ff", BLP_PAIR_JOINT},
    [MEASURE_BEFORE] = {"before", "fvv", NULL},
};

const char *measure_word(enum measure_kind kind)
{
    return FORMS[kind].name;
}

const char *measure_joint(enum measure_kind kind)
{
    return FORMS[kind].joint;
}

static bool take_arguments(struct measure *measure, const struct blp_atom *atom)
{
    const char *wanted = FORMS[measure->kind].arguments;
    bool fits = strlen(wanted) == atom->arity;
    for (size_t i = 0; fits && i < atom->arity; i++) {
        fits = wanted[i] == 'v'
                   ? atom->args[i].kind != BLP_VARIABLE
                   : atom->args[i].kind == (wanted[i] == 'n' ? BLP_NUMBER : BLP_SYMBOL);
        if (fits && wanted[i] == 'n') {
            measure->number = atom->args[i].number;
        } else if (wanted[i] == 'v') {
            measure->values[i - 1] = atom->args[i];
        } else if (fits) {
            measure->fields[measure->field_count++] = atom->args[i].text;
        }
    }
    return fits;
}

struct measure measure_of_statistic(struct named_statistic statistic)
{
    return (struct measure){MEASURE_STATISTIC, .statistic = statistic,
                            .key = statistic_key(&statistic.is)};
}

struct measure measure_of(const struct blp_literal *literal)
{
    const struct blp_atom *atom = &literal->atom;
    if (literal->subject != BLP_OF_ATOM || !blp_is_measure(atom->name)) {
        return (struct measure){0};
    }
    for (enum measure_kind kind = MEASURE_NONE + 1; kind < MEASURE_KINDS; kind++) {
        struct measure measure = {.kind = kind};
        if (FORMS[kind].name != NULL && strcmp(atom->name.text + 1, FORMS[kind].name) == 0 &&
            take_arguments(&measure, atom)) {
            return measure;
        }
    }
    for (enum statistic_kind kind = STAT_NONE + 1; kind < STAT_KINDS; kind++) {
        struct named_statistic statistic;
        if (strcmp(atom->name.text + 1, STATISTIC_FORMS[kind].name) == 0 &&
            statistic_read(kind, atom, &statistic)) {
            return measure_of_statistic(statistic);
        }
    }
    return (struct measure){0};
}

static bool refuse(const struct blp_literal *literal, struct error *error)
{
    struct nearest_name nearest = {.wanted = literal->atom.name.text + 1};
    const char *arguments = NULL;
    for (size_t i = 0; i < MEASURE_KINDS + STAT_KINDS; i++) {
        const char *name =
            i < MEASURE_KINDS ? FORMS[i].name : STATISTIC_FORMS[i - MEASURE_KINDS].name;
        if (name != NULL) {
            nearest_offer(&nearest, name);
        }
        if (name != NULL && strcmp(name, nearest.wanted) == 0) {
            arguments = i < MEASURE_KINDS ? FORMS[i].arguments
                                          : STATISTIC_FORMS[i - MEASURE_KINDS].arguments;
        }
    }
    if (arguments == NULL) {
        return BLP_FAIL_AT(error, literal->place, "there is no measure @%.80s; the nearest is @%s",
                           nearest.wanted, nearest.best);
    }
    static const char LETTERS[] = "Rrfnvw";
    static const char *const NOUNS[] = {"a role unless it is about the stream",
                                        "a role",
                                        "a field",
                                        "a number",
                                        "a value",
                                        "a window such as '10min'"};
    struct buffer wanted = {0};
    for (const char *letter = arguments; *letter != '\0'; letter++) {
        buffer_printf(&wanted, "%s%s", letter > arguments ? ", then " : "",
                      NOUNS[strchr(LETTERS, *letter) - LETTERS]);
    }
    (void)BLP_FAIL_AT(error, literal->place, "@%s cannot take these arguments; it takes %s",
                      nearest.best, wanted.length > 0 ? wanted.data : "none");
    buffer_free(&wanted);
    return false;
}

static bool check_body(const struct blp_body *body, struct error *error)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        if (literal->subject == BLP_OF_AGGREGATE && !check_body(&literal->aggregate.body, error)) {
            return false;
        }
        if (literal->subject == BLP_OF_ATOM && blp_is_measure(literal->atom.name) &&
            literal->function == BLP_NO_FUNCTION && !blp_is_item(&literal->atom) &&
            measure_of(literal).kind == MEASURE_NONE) {
            return refuse(literal, error);
        }
    }
    return true;
}

bool measures_check(const struct blp_program *program, struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < program->clauses.count; i++) {
        good = check_body(&program->clauses.items[i].body, error);
    }
    return good;
}

void statistics_add(statistic_list *list, const struct statistic *statistic)
{
    uint64_t key = statistic_key(statistic);
    for (size_t i = 0; i < list->count; i++) {
        if (statistic_key(&list->items[i]) == key) {
            return;
        }
    }
    VEC_PUSH(list, *statistic);
}

static void list_statistics(const struct blp_body *body, statistic_list *list)
{
    for (size_t i = 0; i < body->count; i++) {
        const struct blp_literal *literal = &body->literals[i];
        struct measure measure = measure_of(literal);
        if (measure.kind == MEASURE_STATISTIC) {
            statistics_add(list, &measure.statistic.is);
        } else if (literal->subject == BLP_OF_AGGREGATE) {
            list_statistics(&literal->aggregate.body, list);
        }
    }
}

void measures_list_statistics(const struct blp_program *program, statistic_list *list)
{
    for (size_t i = 0; program != NULL && i < program->clauses.count; i++) {
        list_statistics(&program->clauses.items[i].body, list);
    }
}

void measure_print(struct buffer *out, const struct measure *measure)
{
    if (measure->kind == MEASURE_STATISTIC) {
        statistic_print(out, &measure->statistic, true);
        return;
    }
    const char *wanted = FORMS[measure->kind].arguments;
    buffer_printf(out, "@%s", FORMS[measure->kind].name);
    for (size_t i = 0, field = 0; wanted[i] != '\0'; i++) {
        buffer_puts(out, i == 0 ? "(" : ", ");
        blp_print_term(out,
                       wanted[i] == 'n'   ? blp_number(measure->number)
                       : wanted[i] == 'v' ? measure->values[i - 1]
                                          : blp_symbol(measure->fields[field++]),
                       NULL);
        buffer_puts(out, wanted[i + 1] == '\0' ? ")" : "");
    }
}

void measure_name(struct buffer *out, const struct measure *measure)
{
    if (measure->kind == MEASURE_STATISTIC) {
        statistic_print(out, &measure->statistic, false);
    } else if (measure->field_count == 2) {
        buffer_printf(out, "%s%s%s", measure->fields[0], FORMS[measure->kind].joint,
                      measure->fields[1]);
    } else {
        buffer_puts(out, measure->field_count == 1 ? measure->fields[0] : LATEST_FIELD);
    }
}

struct blp_term measure_value(const struct measure *measure, const struct observation *observation,
                              struct arena *arena)
{
    static const struct latest_state NONE;
    const struct latest_state *latest = observation->hides_labels ? &NONE : &observation->latest;
    switch (measure->kind) {
    case MEASURE_NONE:
    case MEASURE_BEFORE:
        return (struct blp_term){0};
    case MEASURE_STATISTIC:
        return observation->hides_labels && measure->statistic.is.kind == STAT_ANOMALY_SHARE
                   ? (struct blp_term){0}
                   : values_get(&observation->statistics, measure->key);
    case MEASURE_LABEL_AGE:
        return latest->age > 0 ? blp_number((double)latest->age) : (struct blp_term){0};
    case MEASURE_LATEST_ANOMALIES:
        return latest_anomalies(latest, measure->number);
    default:
        return measure_combine(measure->kind,
                               situation_field(&observation->situation, measure->fields[0]),
                               situation_field(&observation->situation, measure->fields[1]), arena);
    }
}
