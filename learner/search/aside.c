/* Columns that fit the window better than they will predict, where another says the same. */
#include "learner/search/fit.h"

#include <stdlib.h>
#include <string.h>

/* An entity's risk comes and goes, so a list of the ids that had anomalies fits the window far
 * better than it predicts. Their shares of anomalies say the same as of each score, and can be
 * trusted. */
static void set_aside_ids(struct fit *fit)
{
    enum { MANY_ENTITIES = 100 };
    const struct window *window = fit->window;
    VEC(const char *) roles = {0};
    for (size_t j = 0; j < window->columns.count; j++) {
        const struct column *column = &window->columns.items[j];
        const struct named_statistic *statistic =
            column->feature != NULL ? &column->feature->measure.statistic : NULL;
        if (statistic != NULL && statistic->is.kind == STAT_ANOMALY_SHARE &&
            statistic->role != NULL) {
            VEC_PUSH(&roles, statistic->role);
        }
    }
    for (size_t j = 0; j < window->columns.count; j++) {
        struct column *column = &window->columns.items[j];
        column->is_set_aside = false;
        for (size_t i = 0; i < roles.count && column->feature != NULL &&
                           column->dictionary.entries.count > MANY_ENTITIES && !column->from_expert;
             i++) {
            column->is_set_aside =
                column->is_set_aside || strcmp(column->feature->text.field, roles.items[i]) == 0;
        }
    }
    free(roles.items);
}

/* In nine of ten rows. */
static bool are_alike(const struct fit *fit, const struct column *left, const struct column *right)
{
    enum { COMPARED = 200 };
    size_t step = 1 + fit->order.count / COMPARED;
    size_t allowed = fit->order.count / step / 10;
    size_t unlike = 0;
    for (size_t i = 0; i < fit->order.count && unlike <= allowed; i += step) {
        unlike += !blp_term_equal(column_value(left, fit->order.items[i]),
                                  column_value(right, fit->order.items[i]));
    }
    return unlike <= allowed;
}

static bool has_an_entitys_twin(const struct fit *fit, const struct column *column)
{
    const struct statistic *mixed = &column->feature->measure.statistic.is;
    for (size_t at = 0; at < fit->window->columns.count; at++) {
        const struct column *other = &fit->window->columns.items[at];
        const struct statistic *own =
            other->feature != NULL ? &other->feature->measure.statistic.is : mixed;
        if (own->role != 0 && own->kind == mixed->kind && own->field == mixed->field &&
            own->window_s == mixed->window_s && are_alike(fit, column, other)) {
            return true;
        }
    }
    return false;
}

/* While entities come one at a time, a statistic of the stream is that of the entity. Only the
 * entity's will still hold once they interleave. */
static void set_aside_mixtures(struct fit *fit)
{
    for (size_t at = 0; at < fit->window->columns.count; at++) {
        struct column *column = &fit->window->columns.items[at];
        if (column->feature != NULL && feature_is_statistic(column->feature) &&
            column->feature->measure.statistic.role == NULL && !column->from_expert) {
            column->is_set_aside = has_an_entitys_twin(fit, column);
        }
    }
}

void set_aside_columns(struct fit *fit)
{
    set_aside_ids(fit);
    set_aside_mixtures(fit);
}
