#include "learner/intake.h"

#include "features/measure.h"
#include <string.h>

#include "features/naming.h"

/* Early examples are all explored, and later ones now and then. */
enum { ALWAYS_EXPLORED = 64, EXPLORED_EVERY = 16 };
/* A feature that the program does not use is given up if it takes more steps than this for one
 * example, or on average once a first allowance is spent. A batch has many more candidates. */
enum {
    CANDIDATE_STEPS = 20000,
    FIRST_ALLOWANCE = 50000,
    ONLINE_MEAN_STEPS = 1000,
    BATCH_MEAN_STEPS = 12
};
/* Most features that differ only in a constant, or in being a minimum or a maximum. */
enum { MOST_PER_FIELD = 32 };

static size_t count_siblings(const struct window *window, const char *probe)
{
    size_t siblings = 0;
    for (size_t i = 0; probe != NULL && i < window->columns.count; i++) {
        const struct feature *other = window->columns.items[i].feature;
        siblings +=
            other != NULL && other->text.probe != NULL && strcmp(other->text.probe, probe) == 0;
    }
    return siblings;
}

static void adopt(void *context, struct feature_text text)
{
    struct intake *intake = context;
    struct window *window = intake->window;
    if (window->features.count >= intake->settings->max_fields ||
        window_find_column(window, text) != NO_COLUMN ||
        (text.literal == NULL ? !background_allows_field(intake->background, text.field)
                              : count_siblings(window, text.probe) >= MOST_PER_FIELD)) {
        return;
    }
    struct feature *feature = feature_new(text, intake->background);
    if (feature != NULL) {
        window_add_column(window, feature);
    }
    if (feature != NULL && text.probe != NULL) {
        probes_add(intake->probes, text.probe, intake->background);
    }
}

/* Only a field that has a column can be cleared. */
static void adopt_member_field(void *context, struct feature_text text, bool is_ordered)
{
    struct intake *intake = context;
    if (text.probe != NULL && probes_find(intake->probes, text.probe) != NULL) {
        members_add_field(&intake->window->members, text, is_ordered, intake->background,
                          intake->window->seen);
    }
}

void intake_discover(struct intake *intake, struct reader *reader)
{
    explore(&(struct exploration){reader_facts(reader), &reader->head, intake->background,
                                  &intake->modes, intake->settings->max_links, adopt,
                                  adopt_member_field, intake});
}

/* A candidate that costs too much, once or on average, is abandoned. Reading the situation itself,
 * however large, is not held against it. */
static void read_candidate(struct intake *intake, struct reader *reader, struct column *column,
                           enum intake_purpose purpose)
{
    const struct blp_world *facts = reader_facts(reader);
    uint64_t free_steps =
        4 * (blp_facts_count(facts->layers[0]) + blp_facts_count(facts->layers[1]));
    uint64_t mean = purpose == INTAKE_TO_FIT ? BATCH_MEAN_STEPS : ONLINE_MEAN_STEPS;
    struct allowance allowance = {.limit = CANDIDATE_STEPS + free_steps};
    struct error unused;
    bool read = reader_value(reader, column->feature, &allowance, &column->reading, &unused);
    column->steps += allowance.spent > free_steps ? allowance.spent - free_steps : 0;
    column->abandoned = !read || column->steps > FIRST_ALLOWANCE + mean * intake->window->seen;
    intake->abandoned += column->abandoned;
}

/* The columns that the situation's top-level fields have left unknown. */
static bool read_features(struct intake *intake, struct reader *reader, enum intake_purpose purpose,
                          struct error *error)
{
    struct allowance allowance = {.limit = intake->settings->limits.steps};
    bool good = true;
    for (uint32_t at = 0; at < intake->window->columns.count; at++) {
        struct column *column = &intake->window->columns.items[at];
        if (column->feature == NULL || column->feature->kind == FEATURE_MEASURE ||
            column->reading.kind != BLP_UNKNOWN) {
            continue;
        }
        if (column->feature->kind == FEATURE_FIELD ? reader->head.arity == 1
                                                   : model_uses(intake->model, at)) {
            good =
                reader_value(reader, column->feature, &allowance, &column->reading, error) && good;
        } else if (column->feature->kind != FEATURE_FIELD && purpose != INTAKE_TO_SCORE &&
                   !column->abandoned) {
            read_candidate(intake, reader, column, purpose);
        }
    }
    return good;
}

/* How many of the latest labels a clause may count. None stands for their age. */
static const double LATEST[] = {0, 1, 4, 16, 128};

static void adopt_statistic(void *context, struct named_statistic statistic)
{
    enum { MOST_MEASURES = 4096 };
    struct intake *intake = context;
    struct measure measure = measure_of_statistic(statistic);
    struct feature *feature = intake->window->measures < MOST_MEASURES &&
                                      (statistic.field == NULL ||
                                       background_allows_field(intake->background, statistic.field))
                                  ? feature_of_measure(&measure, intake->background)
                                  : NULL;
    if (feature != NULL) {
        window_add_column(intake->window, feature);
    }
}

/* Gives a column to each that the observation has and the window lacks. */
static void discover_statistics(struct intake *intake, const struct observation *observation)
{
    const struct statistic_values *values = &observation->statistics;
    uint64_t *keys = mem_alloc(values->count, sizeof *keys);
    bool *has_column = mem_alloc(values->count, sizeof *has_column);
    for (size_t at = 0; at < intake->window->columns.count; at++) {
        const struct feature *feature = intake->window->columns.items[at].feature;
        const struct statistic_value *value = feature != NULL && feature_is_statistic(feature)
                                                  ? values_find(values, feature->measure.key)
                                                  : NULL;
        if (value != NULL) {
            has_column[value - values->items] = true;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < values->count; i++) {
        keys[count] = values->items[i].key;
        count += !has_column[i];
    }
    if (count > 0) {
        name_statistics(&observation->situation, keys, count, adopt_statistic, intake);
    }
    free(has_column);
    free(keys);
}

static bool is_exploring(const struct window *window, enum intake_purpose purpose)
{
    return purpose == INTAKE_TO_LEARN &&
           (window->seen < ALWAYS_EXPLORED || window->seen % EXPLORED_EVERY == 0);
}

static void read_measure(const struct intake *intake, struct column *column, struct reader *reader)
{
    if (column->feature != NULL && column->feature->kind == FEATURE_MEASURE) {
        column->reading =
            measure_value(&column->feature->measure, reader->observation, &reader->scratch);
        if (column->reading.kind == BLP_UNKNOWN && column->feature->measure.field_count > 0) {
            struct error unused;
            reader_value(reader, column->feature,
                         &(struct allowance){.limit = intake->settings->limits.steps},
                         &column->reading, &unused);
        }
    }
}

static void read_measures(struct intake *intake, struct reader *reader, enum intake_purpose purpose)
{
    struct window *window = intake->window;
    bool is_bare = window->latest < COUNT_OF(LATEST);
    for (size_t i = 0; purpose == INTAKE_TO_LEARN && is_bare && i < COUNT_OF(LATEST); i++) {
        struct measure measure = {i == 0 ? MEASURE_LABEL_AGE : MEASURE_LATEST_ANOMALIES,
                                  .number = LATEST[i]};
        window_add_column(window, feature_of_measure(&measure, intake->background));
    }
    if (reader->observation->statistics.count > 0 && is_exploring(window, purpose)) {
        discover_statistics(intake, reader->observation);
    }
    for (size_t at = 0; purpose != INTAKE_TO_SCORE && at < window->columns.count; at++) {
        read_measure(intake, &window->columns.items[at], reader);
    }
    for (size_t i = 0; purpose == INTAKE_TO_SCORE && i < intake->model->clauses.count; i++) {
        const struct body *body = &intake->model->clauses.items[i].body;
        for (size_t j = 0; j < body->count; j++) {
            read_measure(intake, &window->columns.items[body->columns[j]], reader);
        }
    }
}

static void feed_guard(struct intake *intake, struct reader *reader)
{
    for (size_t i = 0; i < intake->probes->count; i++) {
        struct error unused;
        struct blp_prover prover = {*reader_facts(reader), CANDIDATE_STEPS, .error = &unused};
        if (!intake->probes->items[i].idle) {
            probe_observe(&intake->probes->items[i], &prover, &reader->head,
                          reader->observation->situation.label == LABEL_ANOMALY,
                          intake->window->seen + 1);
        }
        blp_prover_free(&prover);
    }
}

bool intake_read(struct intake *intake, struct reader *reader, enum intake_purpose purpose,
                 struct error *error)
{
    struct window *window = intake->window;
    const struct situation *situation = &reader->observation->situation;
    bool relational = window->linked > 0 || intake->background->program != NULL ||
                      blp_facts_count(&reader->knowledge->facts) > 0 ||
                      !situation_is_flat(situation);
    if (relational && is_exploring(window, purpose)) {
        intake_discover(intake, reader);
    }
    struct situation nothing = situation_empty();
    window_add_fields(window, reader->head.arity == 1 ? situation : &nothing,
                      purpose == INTAKE_TO_SCORE ? NULL : intake->background,
                      intake->settings->max_fields);
    read_measures(intake, reader, purpose);
    bool good = !relational || read_features(intake, reader, purpose, error);
    for (size_t i = 0; i < window->columns.count; i++) {
        struct column *column = &window->columns.items[i];
        column->reading = column_read_numeral(column, column->reading);
    }
    if (relational && purpose == INTAKE_TO_LEARN) {
        feed_guard(intake, reader);
    }
    if (relational && purpose != INTAKE_TO_SCORE) {
        members_read(&window->members, reader, window->seen);
    }
    return good;
}
