#include "report/trial.h"

#include "blp/logic/prove.h"

/* Examples that the model has not learned from show its true precision, once there are enough. */
enum { ENOUGH_ALARMS = 100, ENOUGH_EXAMPLES = 200 };

/* Beyond both of these, older examples would hardly change a share. */
enum { AMPLE_ALARMS = 500, AMPLE_EXAMPLES = 4096 };
/* Of one column. A learned table has fewer. */
enum { MOST_PATTERNS = 48 };

struct tried_row {
    size_t row, bit;
    float weight;
    bool alarm;
};

struct work {
    struct trial *trial;
    const struct recent *recent;
    const struct evaluator *evaluator;
    const struct recent_column **columns; /* by feature */
    VEC(struct tried_row) rows;
};

uint64_t *trial_new_set(struct trial *trial)
{
    return arena_alloc(&trial->arena, trial->words, sizeof(uint64_t));
}

double trial_weigh(const struct trial *trial, const uint64_t *left, const uint64_t *right)
{
    double sum = 0;
    for (size_t i = 0; i < trial->words; i++) {
        uint64_t both = left[i] & right[i];
        sum += both != 0 ? trial->weights[i] * __builtin_popcountll(both) : 0;
    }
    return sum;
}

static void include(uint64_t *set, size_t bit, bool is_member)
{
    set[bit / 64] |= (uint64_t)is_member << bit % 64;
}

/* From the latest example back. */
static void score_rows(struct work *work, double threshold, uint64_t frozen_at,
                       size_t most_examples)
{
    const struct evaluator *evaluator = work->evaluator;
    struct arena *arena = &work->trial->arena;
    struct blp_term *values = arena_alloc(arena, evaluator->features.count, sizeof *values);
    size_t *matched = arena_alloc(arena, evaluator->clauses.count, sizeof *matched);
    uint64_t born = 0;
    for (size_t i = 0; i < evaluator->features.count; i++) {
        born = work->columns[i]->born > born ? work->columns[i]->born : born;
    }
    size_t alarms = 0;
    work->trial->is_unseen = true;
    for (size_t row = work->recent->rows.count; row-- > 0 && work->rows.count < most_examples;) {
        const struct recent_row *example = &work->recent->rows.items[row];
        bool is_seen = example->example < frozen_at;
        if ((is_seen && work->trial->is_unseen && alarms >= ENOUGH_ALARMS) ||
            (alarms >= AMPLE_ALARMS && work->rows.count >= AMPLE_EXAMPLES) ||
            (example->example + 1 == born && work->rows.count >= ENOUGH_EXAMPLES)) {
            return;
        }
        for (size_t i = 0; i < evaluator->features.count; i++) {
            values[i] = work->columns[i]->values[row];
        }
        bool alarm = evaluator_score(evaluator, values, matched) >= threshold;
        alarms += alarm;
        work->trial->is_unseen = !is_seen;
        VEC_PUSH(&work->rows, (struct tried_row){row, .weight = example->weight, .alarm = alarm});
    }
}

/* Alarms lie together, so that sets of them have few words to count. */
static int compare_rows(const void *left, const void *right)
{
    const struct tried_row *first = left;
    const struct tried_row *second = right;
    int order = (first->weight > second->weight) - (first->weight < second->weight);
    order = order != 0 ? order : first->alarm - second->alarm;
    return order != 0 ? order : (first->row > second->row) - (first->row < second->row);
}

static void lay_out(struct work *work)
{
    struct trial *trial = work->trial;
    struct tried_row *rows = work->rows.items;
    VEC_SORT(&work->rows, compare_rows);
    for (size_t i = 0, bit = 0; i < work->rows.count; i++) {
        bit = i > 0 && rows[i].weight != rows[i - 1].weight ? 64 * trial->words : bit;
        rows[i].bit = bit++;
        trial->words = rows[i].bit / 64 + 1;
    }
    trial->examples = work->rows.count;
    trial->weights = arena_alloc(&trial->arena, trial->words, sizeof(double));
    trial->all = trial_new_set(trial);
    trial->alarms = trial_new_set(trial);
    trial->anomalies = trial_new_set(trial);
    for (size_t i = 0; i < work->rows.count; i++) {
        trial->weights[rows[i].bit / 64] = rows[i].weight;
        include(trial->all, rows[i].bit, true);
        include(trial->alarms, rows[i].bit, rows[i].alarm);
        include(trial->anomalies, rows[i].bit, work->recent->rows.items[rows[i].row].anomaly);
    }
}

/* One column of the tables, however many clauses have it. */
struct subject {
    struct trial_test test; /* without a pattern */
    size_t feature;
    VEC(struct blp_pattern) patterns;
};

static bool is_same_pattern(const struct blp_pattern *left, const struct blp_pattern *right)
{
    return left->kind == right->kind &&
           (left->kind == BLP_MATCH_VALUE
                ? blp_term_equal(left->value, right->value)
                : left->kind == BLP_MATCH_RANGE && left->range.low == right->range.low &&
                      left->range.high == right->range.high);
}

static void offer(struct subject *subject, struct blp_pattern pattern)
{
    bool is_new = subject->patterns.count < MOST_PATTERNS;
    for (size_t i = 0; is_new && i < subject->patterns.count; i++) {
        is_new = !is_same_pattern(&subject->patterns.items[i], &pattern);
    }
    if (is_new) {
        VEC_PUSH(&subject->patterns, pattern);
    }
}

static void offer_both_sides(struct subject *subject, double cut, bool belongs_below)
{
    if (isfinite(cut)) {
        offer(subject, (struct blp_pattern){BLP_MATCH_RANGE,
                                            .range = {cut, INFINITY, !belongs_below, false}});
        offer(subject, (struct blp_pattern){BLP_MATCH_RANGE,
                                            .range = {-INFINITY, cut, false, belongs_below}});
    }
}

static void offer_column(struct subject *subject, const struct blp_table *table, size_t column)
{
    for (size_t row = 0; row < table->rows; row++) {
        const struct blp_pattern *pattern = &table->patterns[row * table->columns + column];
        if (pattern->kind == BLP_MATCH_RANGE) {
            offer_both_sides(subject, pattern->range.low, !pattern->range.includes_low);
            offer_both_sides(subject, pattern->range.high, pattern->range.includes_high);
        } else if (pattern->kind != BLP_MATCH_ANY) {
            offer(subject, *pattern);
        }
    }
}

struct band {
    struct trial_test test;
    double alarm_share;
    size_t order;
};

static int compare_bands(const void *left, const void *right)
{
    const struct band *first = left;
    const struct band *second = right;
    int order =
        (first->alarm_share < second->alarm_share) - (first->alarm_share > second->alarm_share);
    return order != 0 ? order : (first->order > second->order) - (first->order < second->order);
}

/* The riskiest few bands of categories together, or else all but the safest few. */
static void add_unions(struct trial *trial, const struct band *bands, size_t count, bool negated)
{
    VEC(struct blp_term) values = {0};
    const uint64_t *before = trial_new_set(trial);
    for (size_t i = 0; i < count; i++) {
        struct trial_test test = bands[negated ? count - 1 - i : i].test;
        const struct blp_term *named = NULL;
        for (size_t j = 0, end = blp_pattern_values(&test.pattern, &named); j < end; j++) {
            if (i == 0 || !blp_pattern_matches(&trial->tests.items[trial->tests.count - 1].pattern,
                                               named[j])) {
                VEC_PUSH(&values, named[j]);
            }
        }
        uint64_t *met = trial_new_set(trial);
        uint64_t *rest = trial_new_set(trial);
        for (size_t word = 0; word < trial->words; word++) {
            met[word] = before[word] | test.met[word];
            rest[word] = trial->all[word] & ~met[word];
        }
        before = met;
        test.pattern = blp_pattern_among(values.items, values.count, &trial->arena);
        test.negated = negated;
        test.met = negated ? rest : met;
        VEC_PUSH(&trial->tests, test);
    }
    free(values.items);
}

static void add_tests(struct work *work, const struct subject *subject)
{
    struct trial *trial = work->trial;
    struct blp_term *values = mem_alloc(work->rows.count, sizeof *values);
    for (size_t i = 0; i < work->rows.count; i++) {
        values[i] =
            blp_column_value(subject->test.literal,
                             work->columns[subject->feature]->values[work->rows.items[i].row]);
    }
    struct band bands[MOST_PATTERNS];
    size_t band_count = 0;
    for (size_t i = 0; i < subject->patterns.count; i++) {
        struct trial_test test = subject->test;
        test.pattern = subject->patterns.items[i];
        test.met = trial_new_set(trial);
        for (size_t j = 0; j < work->rows.count; j++) {
            include(test.met, work->rows.items[j].bit,
                    blp_pattern_matches(&test.pattern, values[j]));
        }
        double weight = trial_weigh(trial, test.met, trial->all);
        if (weight > 0) {
            VEC_PUSH(&trial->tests, test);
        }
        if (weight > 0 && test.pattern.kind != BLP_MATCH_RANGE) {
            bands[band_count++] =
                (struct band){test, trial_weigh(trial, test.met, trial->alarms) / weight, i};
        }
    }
    mem_sort(bands, band_count, sizeof *bands, compare_bands);
    add_unions(trial, bands, band_count, false);
    add_unions(trial, bands, band_count, true);
    free(values);
}

static void find_tests(struct work *work)
{
    VEC(struct subject) subjects = {0};
    for (size_t i = 0; i < work->evaluator->clauses.count; i++) {
        const struct evaluated_clause *own = &work->evaluator->clauses.items[i];
        for (size_t column = 0; column < own->clause->table.columns; column++) {
            const struct blp_literal *literal = &own->clause->body.literals[column];
            size_t at = 0;
            while (at < subjects.count &&
                   !(subjects.items[at].feature == own->features[column] &&
                     literal->comparison == BLP_BARE &&
                     subjects.items[at].test.literal->comparison == BLP_BARE)) {
                at++;
            }
            if (at == subjects.count) {
                VEC_PUSH(&subjects, (struct subject){{own->clause, literal, .subject = at},
                                                     .feature = own->features[column]});
            }
            offer_column(&subjects.items[at], &own->clause->table, column);
        }
    }
    for (size_t i = 0; i < subjects.count; i++) {
        add_tests(work, &subjects.items[i]);
        free(subjects.items[i].patterns.items);
    }
    free(subjects.items);
}

bool trial_run(struct trial *trial, const struct frozen *model, uint64_t frozen_at,
               size_t most_examples, const struct recent *recent)
{
    *trial = (struct trial){0};
    const feature_list *features = &model->evaluator.features;
    struct work work = {trial, recent, &model->evaluator,
                        .columns = arena_alloc(&trial->arena, features->count, sizeof(void *))};
    bool can = model->evaluator.is_whole;
    for (size_t i = 0; can && i < features->count; i++) {
        work.columns[i] = recent_find(recent, features->items[i]);
        can = work.columns[i] != NULL;
    }
    if (can) {
        score_rows(&work, model->program->threshold, frozen_at, most_examples);
        lay_out(&work);
        find_tests(&work);
    }
    free(work.rows.items);
    return can;
}

void trial_free(struct trial *trial)
{
    free(trial->tests.items);
    arena_free(&trial->arena);
}
