#include "learner/guard/screen.h"

#include "blp/combine.h"
#include "learner/state.h"

/* Until then, every round checks whether a plain field belongs to an entity. */
enum { EARLY_EXAMPLES = 1000 };

double screen_rebase(sample *rows)
{
    double anomalies = 0.5;
    for (size_t i = 0; i < rows->count; i++) {
        anomalies += rows->items[i].gradient > 0;
    }
    double rate = anomalies / ((double)rows->count + 1);
    for (size_t i = 0; i < rows->count; i++) {
        struct sample_row *row = &rows->items[i];
        row->gradient = (float)((row->gradient > 0) - rate);
        row->curvature = (float)(rate * (1 - rate));
    }
    return blp_logit(rate);
}

static bool may_bet(const struct learner *learner, uint32_t column)
{
    const struct standing *standing = &learner->guard.standings.items[column];
    return standing->share > 0 && !standing->cleared && !standing->by_entity &&
           standing->enrolled_at <= learner->span.start &&
           learner->window.columns.items[column].cut_at <= learner->span.start;
}

void screen_fields(struct learner *learner)
{
    struct window *window = &learner->window;
    struct scratch *scratch = &learner->scratch;
    /* The table is fitted only now, but from earlier rows and cuts alone, so it is the table that
     * could have been frozen when the span began. */
    sample *earlier = &scratch->all;
    sample *span = &scratch->within;
    sample_span(earlier, window, window->seen - window_size(window), learner->span.start);
    sample_span(span, window, learner->span.start, window->seen);
    double log_odds = screen_rebase(earlier);

    for (uint32_t column = 0; column < learner->guard.standings.count; column++) {
        if (!may_bet(learner, column)) {
            continue;
        }
        struct finding finding =
            evidence_search(&scratch->histogram, window, column, earlier, QUEST_CLAUSE);
        if (finding.evidence > 0) {
            struct fork *table = evidence_fit(&scratch->histogram, window, &finding, earlier);
            guard_bet(&learner->guard, BET_ON_FIELD, learner->settings.alpha, table, window, span,
                      &log_odds);
            fork_free(table, window);
        }
    }
}

void screen_print_plain_probe(struct buffer *out, const char *field)
{
    feature_print(out, field);
    buffer_puts(out, " = Value, ");
}

/* The probe that stands between the column and the program, or NULL. For a plain field, that is one
 * under which it has stayed the same for each entity. */
static struct probe *probe_of(const struct learner *learner, const char *column_name)
{
    struct feature_name name = feature_name_parse(column_name);
    if (name.definition != NULL || learner->probes.count == 0) {
        return probes_find(&learner->probes, name.probe);
    }
    struct buffer prefix = {0};
    struct probe *found = NULL;
    screen_print_plain_probe(&prefix, column_name);
    for (size_t i = 0; found == NULL && i < learner->probes.count; i++) {
        struct probe *probe = &learner->probes.items[i];
        found = strncmp(probe->text, prefix.data, prefix.length) == 0 &&
                        probe_is_fixed_per_entity(probe)
                    ? probe
                    : NULL;
    }
    buffer_free(&prefix);
    return found;
}

void screen_entities(struct learner *learner, bool look)
{
    const struct window *window = &learner->window;
    struct standing *standings = learner->guard.standings.items;
    double *shares = mem_alloc(learner->probes.count, sizeof *shares);
    struct probe **guards = mem_alloc(window->columns.count, sizeof(struct probe *));
    for (size_t column = 0; column < window->columns.count; column++) {
        const char *name = window->columns.items[column].name;
        if (name != NULL && !standings[column].cleared &&
            (look || standings[column].enrolled_at == window->seen ||
             window->seen < EARLY_EXAMPLES)) {
            guards[column] = probe_of(learner, name);
            standings[column].by_entity =
                guards[column] != NULL || feature_name_parse(name).probe[0] != '\0';
        }
        if (guards[column] != NULL) {
            shares[guards[column] - learner->probes.items] += standings[column].share;
        }
    }
    for (size_t i = 0; look && i < learner->probes.count; i++) {
        struct probe *probe = &learner->probes.items[i];
        if (!probe->cleared && shares[i] > 0) {
            probe->cleared = guard_look(&learner->guard, learner->settings.alpha * shares[i],
                                        ++probe->looks, probe_bet(probe, learner->settings.seed));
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
