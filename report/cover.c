/* Sequential covering: a beam search finds the best conjunction for the alarms that are left. */
#include "report/cover.h"

enum { BEAM = 6 };
/* A cause must raise an alarm more often than not, and be worth a sentence. */
static const double LEAST_CERTAINTY = 0.5, LEAST_SHARE = 0.02;
/* What a further test must gain, and what a "not" must gain over naming the values. */
static const double LONGER_FACTOR = 0.92, NEGATED_FACTOR = 0.92;

struct attempt {
    struct cause cause;
    double merit;
};

struct search {
    const struct trial *trial;
    uint64_t *left, *quiet; /* alarms that have no cause yet, and examples that raise none */
    uint64_t *met_left, *met_quiet; /* scratch */
    double least_weight;
    struct attempt best;
};

static void select_examples(const struct trial *trial, const struct cause *cause,
                            const uint64_t *from, uint64_t *met)
{
    for (size_t word = 0; word < trial->words; word++) {
        met[word] = from[word];
        for (size_t i = 0; i < cause->test_count; i++) {
            met[word] &= cause->tests[i]->met[word];
        }
    }
}

/* A column is tested once, unless that is from below and from above. */
static bool may_join(const struct cause *cause, const struct trial_test *test)
{
    bool may = true;
    for (size_t i = 0; may && i < cause->test_count; i++) {
        const struct blp_pattern *own = &cause->tests[i]->pattern;
        may = cause->tests[i]->subject != test->subject ||
              (own->kind == BLP_MATCH_RANGE && test->pattern.kind == BLP_MATCH_RANGE &&
               isfinite(own->range.low) != isfinite(test->pattern.range.low));
    }
    return may;
}

/* Whether they end in tests of the same column, after the same test. */
static bool are_alike(const struct cause *left, const struct cause *right)
{
    size_t count = left->test_count;
    return count > 0 && count == right->test_count &&
           left->tests[count - 1]->subject == right->tests[count - 1]->subject &&
           (count == 1 || left->tests[count - 2] == right->tests[count - 2]);
}

/* The beam is best first. It keeps one of those that are alike, so that it does not fill with
 * neighbouring cut-offs. */
static void keep(struct attempt *beam, struct attempt attempt)
{
    size_t at = 0;
    while (at + 1 < BEAM && !are_alike(&beam[at].cause, &attempt.cause)) {
        at++;
    }
    if (attempt.merit > beam[at].merit) {
        for (; at > 0 && attempt.merit > beam[at - 1].merit; at--) {
            beam[at] = beam[at - 1];
        }
        beam[at] = attempt;
    }
}

static void extend(struct search *search, const struct cause *start, struct attempt *beam)
{
    const struct trial *trial = search->trial;
    select_examples(trial, start, search->left, search->met_left);
    select_examples(trial, start, search->quiet, search->met_quiet);
    double factor = 1;
    for (size_t i = 0; i < start->test_count; i++) {
        factor *= LONGER_FACTOR * (start->tests[i]->negated ? NEGATED_FACTOR : 1);
    }
    for (size_t i = 0; i < trial->tests.count; i++) {
        const struct trial_test *test = &trial->tests.items[i];
        double covered =
            may_join(start, test) ? trial_weigh(trial, search->met_left, test->met) : 0;
        if (covered < search->least_weight) {
            continue;
        }
        double certainty = covered / (covered + trial_weigh(trial, search->met_quiet, test->met));
        struct attempt attempt = {*start, covered * certainty * factor *
                                              (test->negated ? NEGATED_FACTOR : 1)};
        attempt.cause.tests[attempt.cause.test_count++] = test;
        keep(beam, attempt);
        /* What is only a start may be loose. A sentence should nearly always hold. */
        attempt.merit *= certainty * certainty;
        if (certainty > LEAST_CERTAINTY && attempt.merit > search->best.merit) {
            search->best = attempt;
        }
    }
}

static bool find_best(struct search *search)
{
    struct attempt beam[BEAM] = {{.merit = 1}};
    search->best = (struct attempt){0};
    for (size_t depth = 0; depth < MOST_TESTS; depth++) {
        struct attempt next[BEAM] = {0};
        for (size_t i = 0; i < BEAM && beam[i].merit > 0; i++) {
            extend(search, &beam[i].cause, next);
        }
        memcpy(beam, next, sizeof beam);
    }
    return search->best.merit > 0;
}

/* Fills in its figures, and leaves its own alarms in `met_left`. */
static void measure(struct search *search, struct cause *cause)
{
    const struct trial *trial = search->trial;
    select_examples(trial, cause, trial->all, search->met_quiet);
    select_examples(trial, cause, search->left, search->met_left);
    double own = trial_weigh(trial, search->met_left, trial->all);
    cause->share = own / trial_weigh(trial, trial->alarms, trial->all);
    cause->precision = trial_weigh(trial, search->met_left, trial->anomalies) / own;
    cause->certainty = trial_weigh(trial, search->met_quiet, trial->alarms) /
                       trial_weigh(trial, search->met_quiet, trial->all);
}

static void take(struct search *search, struct cause *cause)
{
    measure(search, cause);
    for (size_t word = 0; word < search->trial->words; word++) {
        search->left[word] &= ~search->met_left[word];
    }
}

/* A loose cause may be found after a smaller one that is exact. */
static size_t put_largest_first(struct search *search, struct cause *causes, size_t count)
{
    memcpy(search->left, search->trial->alarms, search->trial->words * sizeof *search->left);
    for (size_t placed = 0; placed < count; placed++) {
        for (size_t i = placed; i < count; i++) {
            measure(search, &causes[i]);
            if (causes[i].share > causes[placed].share) {
                struct cause larger = causes[i];
                causes[i] = causes[placed];
                causes[placed] = larger;
            }
        }
        if (causes[placed].share == 0) {
            return placed;
        }
        take(search, &causes[placed]);
    }
    return count;
}

size_t cover_alarms(struct trial *trial, struct cause *causes)
{
    struct search search = {trial,
                            trial_new_set(trial),
                            trial_new_set(trial),
                            trial_new_set(trial),
                            trial_new_set(trial),
                            .least_weight =
                                LEAST_SHARE * trial_weigh(trial, trial->alarms, trial->all)};
    for (size_t word = 0; word < trial->words; word++) {
        search.left[word] = trial->alarms[word];
        search.quiet[word] = trial->all[word] & ~trial->alarms[word];
    }
    size_t count = 0;
    while (search.least_weight > 0 && count < MOST_CAUSES && find_best(&search)) {
        causes[count] = search.best.cause;
        take(&search, &causes[count++]);
    }
    return put_largest_first(&search, causes, count);
}
