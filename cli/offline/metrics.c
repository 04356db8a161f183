#include "cli/offline/metrics.h"

#include <math.h>

#include "base/memory.h"
#include "base/sort.h"

static int compare_descending(const void *left, const void *right)
{
    double first = ((const struct outcome *)left)->score;
    double second = ((const struct outcome *)right)->score;
    return (first < second) - (first > second);
}

/* By radix on the scores as floats, and then within each run that floats cannot tell apart. */
static void sort_descending(struct outcome *outcomes, size_t count)
{
    uint64_t *keys = mem_alloc(count, sizeof *keys);
    struct outcome *unsorted = mem_alloc(count, sizeof *unsorted);
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = outcomes[i];
        keys[i] = (uint64_t)sort_key_of(0 - (float)outcomes[i].score) << 32 | i;
    }
    sort_by_upper_half(keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && keys[end] >> 32 == keys[first] >> 32; end++) {
            outcomes[end] = unsorted[(uint32_t)keys[end]];
        }
        if (end - first > 1) {
            mem_sort(outcomes + first, end - first, sizeof *outcomes, compare_descending);
        }
    }
    free(unsorted);
    free(keys);
}

struct metrics metrics_measure(struct outcome *outcomes, size_t count)
{
    sort_descending(outcomes, count);
    double hits = 0;
    double false_alarms = 0;
    double ordered_pairs = 0;
    double precision = 0;
    double loss = 0;
    for (size_t at = 0; at < count;) {
        double score = outcomes[at].score;
        double tied[2] = {0};
        for (; at < count && outcomes[at].score == score; at++) {
            tied[outcomes[at].anomaly]++;
        }
        ordered_pairs += tied[0] * (hits + tied[1] / 2);
        hits += tied[1];
        false_alarms += tied[0];
        precision += tied[1] * hits / (hits + false_alarms);
        double held = fmin(fmax(score, 1e-6), 1 - 1e-6);
        loss -= tied[1] > 0 ? tied[1] * log(held) : 0;
        loss -= tied[0] > 0 ? tied[0] * log1p(-held) : 0;
    }
    return (struct metrics){
        .positives = (size_t)hits,
        .auc = hits > 0 && false_alarms > 0 ? ordered_pairs / (hits * false_alarms) : NAN,
        .average_precision = hits > 0 ? precision / hits : NAN,
        .log_loss = count > 0 ? loss / (double)count : NAN,
    };
}
