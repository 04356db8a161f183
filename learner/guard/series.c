#include "learner/guard/series.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

/* As many equal ones would have as many coincidences. */
static const double FEWEST_THREADS = 2.5;

struct series series_new(size_t count, size_t span)
{
    return (struct series){count,
                           mem_alloc(count, sizeof(float)),
                           mem_alloc(count, sizeof(uint16_t)),
                           mem_alloc(count, sizeof(double)),
                           mem_alloc(count, sizeof(uint32_t)),
                           span};
}

void series_free(struct series *series)
{
    free(series->errors);
    free(series->cells);
    free(series->numbers);
    free(series->threads);
}

static void copy_row(struct series *to, size_t at, const struct series *from, size_t row)
{
    to->errors[at] = from->errors[row];
    to->cells[at] = from->cells[row];
    to->numbers[at] = from->numbers[row];
}

struct series series_part(const struct series *series)
{
    struct series part = series_new(series->count, series->span);
    part.count = 0;
    for (size_t i = 0; i < series->count; i++) {
        copy_row(&part, part.count, series, i);
        part.threads[part.count] = series->threads[i];
        part.count += series->errors[i] != 0;
    }
    return part;
}

struct series series_by_thread(const struct series *series, const uint32_t *threads, size_t count)
{
    struct series sorted = series_new(series->count, series->span);
    size_t *starts = mem_alloc(count + 1, sizeof *starts);
    for (size_t i = 0; i < series->count; i++) {
        starts[threads[i] + 1]++;
    }
    for (size_t thread = 1; thread < count; thread++) {
        starts[thread] += starts[thread - 1];
    }
    for (size_t i = 0; i < series->count; i++) {
        size_t at = starts[threads[i]]++;
        copy_row(&sorted, at, series, i);
        sorted.threads[at] = threads[i];
    }
    free(starts);
    return sorted;
}

/* The value is drawn at random, since the first of a sorted list would give away the list's length.
 */
struct series series_of_threads(const struct series *by_thread)
{
    struct series summary = series_new(by_thread->count, by_thread->span);
    double mean = 0;
    for (size_t i = 0; i < by_thread->count; i++) {
        mean += by_thread->errors[i] / (double)by_thread->count;
    }
    double squares = 1e-9;
    summary.count = 0;
    for (size_t first = 0, end = 0; first < by_thread->count; first = end) {
        double sum = 0;
        for (; end < by_thread->count && by_thread->threads[end] == by_thread->threads[first];
             end++) {
            sum += by_thread->errors[end] - mean;
        }
        copy_row(&summary, summary.count, by_thread, first + hash_mix(first) % (end - first));
        summary.errors[summary.count++] = (float)sum;
        squares += sum * sum;
    }
    double scale = 2 * sqrt(squares / (double)(summary.count + (summary.count == 0)));
    for (size_t i = 0; i < summary.count; i++) {
        summary.errors[i] = (float)fmax(-0.95, fmin(0.95, summary.errors[i] / scale));
    }
    return summary;
}

size_t number_keys(const uint64_t *keys, size_t count, uint32_t *numbers)
{
    size_t mask = 15;
    while (mask < 2 * count) {
        mask = 2 * mask + 1;
    }
    uint32_t *firsts = mem_alloc(mask + 1, sizeof *firsts); /* 1 + the row where a key first came */
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t at = hash_mix(keys[i]) & mask;
        while (firsts[at] != 0 && keys[firsts[at] - 1] != keys[i]) {
            at = (at + 1) & mask;
        }
        numbers[i] = firsts[at] != 0 ? numbers[firsts[at] - 1] : distinct++;
        firsts[at] = firsts[at] != 0 ? firsts[at] : i + 1;
    }
    free(firsts);
    return distinct;
}

struct division series_divide(const struct series *series)
{
    struct sums {
        double rows, errors, squares;
    } *cells = mem_alloc(series->span, sizeof *cells), all = {0}, low = {0};
    for (size_t i = 0; i < series->count; i++) {
        struct sums *cell = &cells[series->cells[i]];
        double error = series->errors[i];
        *cell = (struct sums){cell->rows + 1, cell->errors + error, cell->squares + error * error};
        all = (struct sums){all.rows + 1, all.errors + error, all.squares + error * error};
    }
    struct division best = {0};
    double most = -1;
    double choices = 0;
    for (uint32_t cell = 0; cell < series->span; cell++) {
        bool number = cell_is_number(cell);
        low = number ? (struct sums){low.rows + cells[cell].rows, low.errors + cells[cell].errors,
                                     low.squares + cells[cell].squares}
                     : low;
        struct sums side = number ? low : cells[cell];
        double share = side.rows / all.rows;
        if (cells[cell].rows == 0 || side.rows == all.rows) {
            continue;
        }
        double excess = side.errors - share * all.errors;
        double variance = (1 - share) * (1 - share) * side.squares +
                          share * share * (all.squares - side.squares) +
                          share * (1 - share) * all.squares + 1e-9;
        choices++;
        if (excess * excess / variance > most) {
            most = excess * excess / variance;
            best = (struct division){number ? CELL_FIRST_BIN : cell, cell, most, 0};
        }
    }
    best.choice = log(fmax(1, choices));
    free(cells);
    return best;
}

/* A chi-square as a standard normal, by Wilson and Hilferty. */
static double normal_score(double chi_square, double freedom)
{
    return freedom >= 1 ? (cbrt(chi_square / freedom) - 1 + 2 / (9 * freedom)) * sqrt(4.5 * freedom)
                        : 0;
}

/* By the correlation of neighbours, and by the variance of sums over ever longer blocks. It leaves
 * each signal less its thread's mean. */
static double measure_runs(const struct series *series, float *signals)
{
    double squares = 0;
    double products = 0;
    double freedom = 0;
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        double mean = 0;
        for (; end < series->count && series->threads[end] == series->threads[first]; end++) {
            mean += signals[end];
        }
        double length = (double)(end - first);
        double own = 0;
        for (size_t i = first; i < end; i++) {
            signals[i] -= (float)(mean / length);
            own += signals[i] * signals[i];
            products += i > first ? signals[i] * signals[i - 1] : 0;
        }
        products += own / length; /* taking out the mean has lowered them by this */
        squares += own;
        freedom += length - 1;
    }
    double most = squares > 1e-6 ? products / squares * sqrt(freedom) : 0;
    size_t count = series->count;
    float *sums = mem_copy(signals, count, sizeof *sums);
    for (size_t length = 4; squares > 1e-6 && (count /= 4) >= 3; length *= 4) {
        double chi_square = 0;
        for (size_t i = 0; i < count; i++) {
            sums[i] = sums[4 * i] + sums[4 * i + 1] + sums[4 * i + 2] + sums[4 * i + 3];
            chi_square += sums[i] * sums[i] / (double)length * freedom / squares;
        }
        most = fmax(most, normal_score(chi_square, (double)count));
    }
    free(sums);
    return most;
}

double series_wandering(const struct series *series)
{
    float *signals = mem_alloc(series->count, sizeof *signals);
    for (size_t i = 0; i < series->count; i++) {
        signals[i] = cell_signal(series->cells[i]);
    }
    double level = measure_runs(series, signals);
    for (size_t i = 0; i < series->count; i++) {
        signals[i] = fabsf(signals[i]);
    }
    double spread = measure_runs(series, signals);
    free(signals);
    return fmax(level, spread);
}

/* Of the signal's distance from an origin, whose mean it also gives. */
static double cluster_about(const struct series *series, const uint32_t *threads, size_t count,
                            float origin, double *mean)
{
    struct thread {
        float rows, last;
    } *all = mem_alloc(count, sizeof *all);
    double sum = 0;
    double squares = 0;
    double steps = 0;
    double pairs = 1e-9;
    double coincidences = 0;
    for (size_t i = 0; i < series->count; i++) {
        struct thread *thread = &all[threads[i]];
        float signal = fabsf(cell_signal(series->cells[i]) - origin);
        sum += signal;
        squares += signal * signal;
        steps += thread->rows > 0 ? (signal - thread->last) * (signal - thread->last) : 0;
        pairs += thread->rows > 0;
        coincidences += 2 * thread->rows + 1;
        *thread = (struct thread){thread->rows + 1, signal};
    }
    free(all);
    double rows = (double)series->count;
    *mean = sum / rows;
    double variance = squares / rows - sum * sum / rows / rows;
    return variance > 1e-6 && rows * rows >= FEWEST_THREADS * coincidences
               ? 1 - steps / pairs / (2 * variance) - 1.5 / sqrt(pairs)
               : 0;
}

double series_clustering(const struct series *series, const uint32_t *threads, size_t count)
{
    double mean = 0;
    double level = cluster_about(series, threads, count, 0, &mean);
    return fmax(level, cluster_about(series, threads, count, (float)mean, &mean));
}
