#include "learner/guard/screen.h"

#include "learner/fit/evidence.h"

/* Until then, every round checks whether a plain field belongs to an entity. */
enum { EARLY_EXAMPLES = 1000 };

static bool may_bet(const struct guard *guard, uint32_t column)
{
    const struct standing *standing = &guard->standings.items[column];
    return standing->share > 0 && !standing->cleared && !standing->by_entity &&
           standing->enrolled_at <= guard->span.start &&
           guard->window->columns.items[column].cut_at <= guard->span.start;
}

void screen_fields(struct guard *guard)
{
    struct window *window = guard->window;
    struct histogram histogram = {0};
    /* The table is fitted only now, but from earlier rows and cuts alone, so it is the table that
     * could have been frozen when the span began. */
    sample *earlier = &(sample){0};
    sample *span = &(sample){0};
    sample_span(earlier, window, window->seen - window_size(window), guard->span.start);
    sample_span(span, window, guard->span.start, window->seen);
    double log_odds = sample_rebase(earlier);

    for (uint32_t column = 0; column < guard->standings.count; column++) {
        if (!may_bet(guard, column)) {
            continue;
        }
        struct finding finding = evidence_search(&histogram, window, column, earlier, GOAL_CLAUSE);
        if (finding.evidence > 0) {
            struct fork *table = evidence_fit(&histogram, window, &finding, earlier);
            guard_bet(guard, BET_ON_FIELD, table, span, &log_odds);
            fork_free(table, window);
        }
    }
    histogram_free(&histogram);
    free(earlier->items);
    free(span->items);
}

/* The probe that stands between the feature and the program, or NULL. For a plain field, that is
 * one under which it has stayed the same for each entity. */
static struct probe *probe_of(const struct guard *guard, const struct feature *feature)
{
    if (feature->kind != FEATURE_FIELD) {
        return feature->text.probe != NULL ? probes_find(&guard->probes, feature->text.probe)
                                           : NULL;
    }
    for (size_t i = 0; i < guard->probes.count; i++) {
        struct probe *probe = &guard->probes.items[i];
        if (probe->field != NULL && strcmp(probe->field, feature->text.field) == 0 &&
            probe_is_fixed_per_entity(probe)) {
            return probe;
        }
    }
    return NULL;
}

void screen_entities(struct guard *guard, bool look)
{
    const struct window *window = guard->window;
    struct standing *standings = guard->standings.items;
    double *shares = mem_alloc(guard->probes.count, sizeof *shares);
    struct probe **guards = mem_alloc(window->columns.count, sizeof(struct probe *));
    for (size_t column = 0; column < window->columns.count; column++) {
        const struct feature *feature = window->columns.items[column].feature;
        if (feature != NULL && !standings[column].cleared &&
            (look || standings[column].enrolled_at == window->seen ||
             window->seen < EARLY_EXAMPLES)) {
            guards[column] = probe_of(guard, feature);
            standings[column].by_entity = guards[column] != NULL || feature->text.probe != NULL;
        }
        if (guards[column] != NULL) {
            shares[guards[column] - guard->probes.items] += standings[column].share;
        }
    }
    for (size_t i = 0; look && i < guard->probes.count; i++) {
        struct probe *probe = &guard->probes.items[i];
        if (!probe->cleared && shares[i] > 0) {
            probe->cleared = guard_look(guard, guard->settings->alpha * shares[i], ++probe->looks,
                                        probe_bet(probe, guard->settings->seed));
        }
    }
    for (size_t column = 0; column < window->columns.count; column++) {
        if (guards[column] != NULL && guards[column]->cleared) {
            standing_clear(&standings[column], window->seen);
        }
    }
    free(guards);
    free(shares);
}
