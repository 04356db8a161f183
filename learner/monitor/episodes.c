#include "learner/monitor/episodes.h"

/* Standard deviations by which the labels must differ from independent ones. */
static const double CLEARLY = 5;
enum { FEWEST_BLOCKS = 12 };

/* The weight of the rows before a place, and of the anomalies among them. */
struct total {
    double rows, anomalies;
};

/* Episodes that are mixed with other rows still make neighbouring blocks differ. This is their
 * Allan variance, which slow drift hardly reaches, over that of independent labels. */
static double size_by_blocks(const struct total *totals, size_t count)
{
    double share = totals[count].anomalies / totals[count].rows;
    double size = 0;
    for (size_t width = 8; width * FEWEST_BLOCKS <= count; width *= 2) {
        double squares = 0;
        double pairs = 0;
        for (const struct total *at = totals + width; at + width <= totals + count; at += width) {
            const struct total *first = at - width;
            const struct total *last = at + width;
            double difference = first->anomalies - 2 * at->anomalies + last->anomalies -
                                share * (first->rows - 2 * at->rows + last->rows);
            squares += difference * difference;
            pairs++;
        }
        double ratio = squares / (2 * totals[count].anomalies * (1 - share));
        double noise = sqrt(3 / pairs + 1 / (totals[count].anomalies * (1 - share)));
        size = ratio > 1.5 + CLEARLY * noise ? fmax(size, ratio) : size;
    }
    return size;
}

/* Runs may be too long for blocks to show. This is the mean run of the rarer label. */
double episode_size(const struct window *window)
{
    slot_list order = {0};
    window_order(window, &order);
    struct total *totals = mem_alloc(order.count + 1, sizeof *totals);
    double changes = 0;
    for (size_t i = 0; i < order.count; i++) {
        const struct window_row *row = &window->rows[order.items[i]];
        bool anomaly = row->label == LABEL_ANOMALY;
        double weight = order.items[i] < WINDOW_ROWS ? row->weight : 0;
        totals[i + 1] =
            (struct total){totals[i].rows + weight, totals[i].anomalies + (anomaly ? weight : 0)};
        changes += i > 0 && weight > 0 && row->label != window->rows[order.items[i - 1]].label;
    }
    struct total all = totals[order.count];
    double rarer = fmin(all.anomalies, all.rows - all.anomalies);
    double size = 0;
    if (rarer > 0) {
        double expected = 2 * rarer * (1 - rarer / all.rows);
        size = size_by_blocks(totals, order.count);
        if (changes < expected / 2 && changes < expected - CLEARLY * sqrt(expected)) {
            size = fmax(size, rarer / ceil((changes + 1) / 2));
        }
    }
    free(totals);
    free(order.items);
    return size;
}
