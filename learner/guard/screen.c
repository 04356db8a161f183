#include "learner/guard/screen.h"

#include "blp/combine.h"
#include "learner/state.h"

/* Replaces the program's scores by the sample's own rate, which it returns as log-odds. */
static double rebase(sample *rows)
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
    return standing->share > 0 && !standing->cleared &&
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
    double log_odds = rebase(earlier);

    for (uint32_t column = 0; column < learner->guard.standings.count; column++) {
        if (!may_bet(learner, column)) {
            continue;
        }
        struct finding finding =
            evidence_search(&scratch->histogram, window, column, earlier, false);
        if (finding.evidence > 0) {
            struct fork *table = evidence_fit(&scratch->histogram, window, &finding, earlier);
            guard_bet(&learner->guard, BET_ON_FIELD, learner->settings.alpha, table, window, span,
                      &log_odds);
            fork_free(table, window);
        }
    }
}
