#include "learner/monitor/errors.h"

#include <math.h>

/* The detector looks for the odds of an error rising by this factor. At this many nats it raises a
 * false alarm less than once in e^11 trials. */
static const double JUMP = 4;
static const double JUMP_EVIDENCE = 11;
enum { TRIALS_BEFORE_WATCHING = 20, FAIR_TRIAL_EPISODES = 3, MOST_DOUBLINGS = 60 };

/* Standard deviations by which batches must differ before errors are taken to come together. */
static const double CLEARLY = 4;

static bool has_jumped(const struct error_count *count)
{
    return count->rise > JUMP_EVIDENCE;
}

static struct error_batch *open_batch(struct error_count *count)
{
    struct error_batch *batches = count->batches;
    if (count->batch_count > 0 &&
        batches[count->batch_count - 1].rate.trials < ldexp(1, (int)count->doublings)) {
        return &batches[count->batch_count - 1];
    }
    if (count->batch_count == ERROR_BATCHES) {
        count->batch_count /= 2;
        count->doublings += count->doublings < MOST_DOUBLINGS;
        for (size_t i = 0; i < count->batch_count; i++) {
            batches[i] =
                (struct error_batch){rate_join(&batches[2 * i].rate, &batches[2 * i + 1].rate),
                                     batches[2 * i + 1].last_seq};
        }
    }
    batches[count->batch_count] = (struct error_batch){0};
    return &batches[count->batch_count++];
}

/* A jump is over once the trials since it began are within the limit again. */
static void settle_jump(struct error_count *count, double limit)
{
    bool is_over = has_jumped(count) && count->recent.errors <= limit * count->recent.trials;
    if (is_over || count->rise <= 0) {
        count->jumps += is_over;
        count->rise = 0;
        count->recent = (struct rate){0};
    }
}

void errors_observe(struct error_count *count, struct error_trial trial, double limit)
{
    double before = count->whole.trials - count->recent.trials;
    if (before >= TRIALS_BEFORE_WATCHING) {
        double p =
            fmin(1, (fmax(0, count->whole.errors - count->recent.errors) + 0.5) / (before + 1));
        count->recent_from = count->rise > 0 ? count->recent_from : trial.seq;
        count->rise += trial.weight * log((trial.error ? JUMP : 1) / (1 - p + p * JUMP));
        rate_add(&count->recent, trial.error, trial.weight);
        settle_jump(count, limit);
    }
    struct error_batch *batch = open_batch(count);
    batch->last_seq = trial.seq;
    rate_add(&batch->rate, trial.error, trial.weight);
    rate_add(&count->whole, trial.error, trial.weight);
}

void errors_amend(struct error_count *count, struct error_trial trial, double limit)
{
    size_t at = 0;
    while (at + 1 < count->batch_count && count->batches[at].last_seq < trial.seq) {
        at++;
    }
    if (at < count->batch_count) {
        rate_add(&count->batches[at].rate, trial.error, trial.weight);
    }
    rate_add(&count->whole, trial.error, trial.weight);
    if (count->rise > 0 && trial.seq >= count->recent_from) {
        rate_add(&count->recent, trial.error, trial.weight);
        settle_jump(count, limit);
    }
}

static double binomial_variance(struct rate rate)
{
    return rate.trials > 0 ? rate.errors * (1 - rate.errors / rate.trials) : 0;
}

/* Of the number of errors, by batch means, on short batches and on long ones. An excess over that
 * of independent trials counts only from so many standard deviations. */
static double variance_of(const struct error_count *count, double deviations)
{
    struct rate all = {0};
    for (size_t i = 0; i < count->batch_count; i++) {
        all = rate_join(&all, &count->batches[i].rate);
    }
    double independent = binomial_variance(all);
    double variance = 0;
    for (size_t width = 1; independent > 0 && 4 * width <= count->batch_count; width *= 4) {
        double squares = 0;
        double freedom = -1;
        for (size_t first = 0; first < count->batch_count; first += width) {
            struct rate batch = {0};
            for (size_t i = first; i < first + width && i < count->batch_count; i++) {
                batch = rate_join(&batch, &count->batches[i].rate);
            }
            squares += pow(batch.errors - batch.trials * all.errors / all.trials, 2);
            freedom++;
        }
        squares *= (freedom + 1) / freedom;
        bool is_clear = squares > independent * (1 + deviations * sqrt(2 / freedom));
        variance = is_clear ? fmax(variance, squares) : variance;
    }
    return fmax(variance, binomial_variance(count->whole));
}

/* Episodes that have all gone well show no variance, and yet the next may go wholly wrong. So one
 * such episode is imagined. With no errors each episode then counts as one trial, and as scattered
 * errors accumulate each trial comes to count for itself. */
static double spread_of(struct rate rate, double variance, double episode)
{
    if (episode <= 1 && variance <= binomial_variance(rate)) {
        return 1;
    }
    double imagined = episode > 1 ? episode : 0;
    struct rate rarer = {rate.trials + imagined,
                         .errors = fmin(rate.errors, rate.trials - rate.errors) + imagined};
    double independent = binomial_variance(rarer);
    return independent > 0
               ? fmax(1, (variance + pow(imagined * (1 - rarer.errors / rarer.trials), 2)) /
                             independent)
               : 1;
}

struct rate errors_whole(const struct error_count *count, double episode)
{
    struct rate rate = count->whole;
    episode = fmax(episode, count->inherited);
    rate.spread = spread_of(rate, variance_of(count, episode > 1 ? 0 : CLEARLY), episode);
    rate.failures = episode > 1 ? count->failures : 0;
    return rate;
}

struct rate errors_rate(const struct error_count *count, double episode)
{
    if (!has_jumped(count)) {
        return errors_whole(count, episode);
    }
    struct rate rate = count->recent;
    rate.restarts = count->jumps + 1;
    rate.spread = spread_of(rate, binomial_variance(rate), fmax(episode, count->inherited));
    return rate;
}

static bool has_subsided(const struct error_count *count)
{
    struct rate late = {0};
    for (size_t i = count->batch_count - count->batch_count / 6; i < count->batch_count; i++) {
        late = rate_join(&late, &count->batches[i].rate);
    }
    return 2 * late.errors * count->whole.trials < count->whole.errors * late.trials;
}

/* Errors that are still coming may be a lasting change, which the next model has learned. With few
 * episodes to go by, one of many like models would pass by luck, so each failure raises the bar. */
struct error_count errors_successor(const struct error_count *count, double episode, double limit)
{
    double own = has_subsided(count) ? spread_of(count->whole, variance_of(count, CLEARLY), 0) : 0;
    bool failed = episode > 1 && count->whole.trials >= FAIR_TRIAL_EPISODES * episode &&
                  count->whole.errors > limit * count->whole.trials;
    return (struct error_count){.inherited = fmax(own, count->inherited / 2),
                                .failures = count->failures + failed};
}

void errors_archive(struct archive *archive, struct error_count *count)
{
    rate_archive(archive, &count->whole);
    if (archive->version == 1) {
        return;
    }
    archive_double(archive, &count->inherited);
    archive_u64(archive, &count->failures);
    count->batch_count = archive_small(archive, count->batch_count, ERROR_BATCHES);
    count->doublings = archive_small(archive, count->doublings, MOST_DOUBLINGS);
    for (size_t i = 0; i < count->batch_count; i++) {
        rate_archive(archive, &count->batches[i].rate);
        archive_u64(archive, &count->batches[i].last_seq);
    }
    archive_double(archive, &count->rise);
    rate_archive(archive, &count->recent);
    archive_u64(archive, &count->recent_from);
    archive_u64(archive, &count->jumps);
}
