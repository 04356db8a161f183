#include "learner/search/refine.h"

#include "learner/model/prune.h"
#include "learner/search/refit.h"
#include "learner/search/reshape.h"
#include "learner/search/search.h"
#include "learner/search/simplify.h"
#include "learner/search/trial.h"

/* In examples. */
static const double LONGEST_LOSS_MEMORY = 8192;

void search_observe(struct search *search, const struct window_row *row)
{
    double loss = -log(row->label == LABEL_ANOMALY ? row->probability : 1.0 - row->probability);
    double memory =
        fmin((double)(search->window->seen - search->window->first) / 4 + 1, LONGEST_LOSS_MEMORY);
    search->mean_loss += (loss - search->mean_loss) / memory;
}

void search_refine(struct search *search, bool may_remove)
{
    double rows = (double)(search->window->seen - search->round->start);
    search->scratch.all_is_informative = false;
    if (may_remove) {
        prune_model(search->model, search->window, exp(-rows / WINDOW_ROWS),
                    search->settings->min_gain * search->mean_loss * rows);
    }
    if (may_remove && !window_is_refilling(search->window)) {
        reshape_tables(search);
        refit_tables(search);
        simplify_program(search);
    }
    trials_admit(search);
    search_refinements(search);
}

void search_free(struct search *search)
{
    trials_clear(search);
    free(search->trials.items);
    histogram_free(&search->scratch.histogram);
    layout_free(&search->scratch.layout);
    free(search->scratch.all.items);
    free(search->scratch.within.items);
}

void search_archive(struct archive *archive, struct search *search)
{
    archive_double(archive, &search->mean_loss);
    trials_archive(archive, search);
    archive_double(archive, &search->search_credit);
    archive_double(archive, &search->division_rate);
    archive_u64(archive, &search->refined_at);
    archive_u64(archive, &search->refit_at);
    archive_double(archive, &search->look_ahead_credit);
    archive_u64(archive, &search->look_ahead_turn);
    archive_double(archive, &search->simplify_credit);
    archive_u64(archive, &search->simplify_turn);
}
