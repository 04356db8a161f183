#include "learner/window/sample.h"

#include <math.h>

#include "base/hash.h"

/* A row whose gradient is below this is kept with chance |gradient| / FAINT_GRADIENT and weighted
 * up to match. Sums stay unbiased and their variance grows by a few percent. */
static const float FAINT_GRADIENT = 0.03F;

static struct sample_row derivatives(const struct window *window, uint32_t slot, uint8_t label)
{
    float probability = window->rows[slot].probability;
    return (struct sample_row){slot, (float)(label == LABEL_ANOMALY) - probability,
                               probability * (1 - probability)};
}

void sample_span(sample *rows, const struct window *window, uint64_t from, uint64_t to)
{
    VEC_RESIZE(rows, (size_t)(to - from));
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t slot = window_slot(window, from + i);
        rows->items[i] = derivatives(window, slot, window->rows[slot].first_label);
    }
}

/* Weighting the loss moves the best log-odds by log(cost) for every row alike, so the deviations
 * that the search finds are still those of the true probabilities. No weight is above 1, so
 * evidence is never overstated. */
struct sample_row sample_weighted(const struct window *window, uint32_t slot, float cost)
{
    bool anomaly = window->rows[slot].label == LABEL_ANOMALY;
    float plain = window->rows[slot].probability;
    float tilted = cost * plain / (cost * plain + 1 - plain);
    float weight = (anomaly ? cost : 1) / (cost > 1 ? cost : 1);
    return (struct sample_row){slot, weight * ((float)anomaly - tilted),
                               weight * tilted * (1 - tilted) + 1e-12F};
}

static bool is_drawn(uint32_t slot, float gradient)
{
    return (float)(hash_small(slot) >> 8) * (0x1p-24F * FAINT_GRADIENT) < fabsf(gradient);
}

void sample_informative(sample *rows, const struct window *window, double miss_cost)
{
    size_t size = window_size(window);
    struct sample_row *items = VEC_RESERVE(rows, size);
    size_t kept = 0;
    for (uint32_t slot = 0; slot < size; slot++) {
        uint8_t label = window->rows[slot].label;
        items[kept] = miss_cost == 1 ? derivatives(window, slot, label)
                                     : sample_weighted(window, slot, (float)miss_cost);
        kept += (size_t)(is_drawn(slot, items[kept].gradient) & (label != LABEL_NONE));
    }
    for (size_t i = 0; i < kept; i++) {
        float weight = FAINT_GRADIENT / fabsf(items[i].gradient);
        weight = weight > 1 ? weight : 1;
        items[i].gradient *= weight;
        items[i].curvature *= weight;
    }
    rows->count = kept;
}

void sample_within(sample *rows, const sample *all, const struct window *window,
                   const struct context *context)
{
    VEC_RESERVE(rows, all->count);
    const struct sample_row *source = all->items;
    size_t count = all->count;
    if (context->depth == 0 && count > 0) {
        memcpy(rows->items, source, count * sizeof *source);
    }
    for (size_t level = 0; level < context->depth; level++) {
        struct splitter splitter = splitter_for(window, context->conditions[level].split);
        uint32_t wanted = context->conditions[level].outcome;
        struct sample_row *target = rows->items;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            struct sample_row row = source[i];
            target[kept] = row;
            kept += splitter_outcome(&splitter, row.slot) == wanted;
        }
        source = rows->items;
        count = kept;
    }
    rows->count = count;
}

double sample_rebase(sample *rows)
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
