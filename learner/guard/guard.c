#include "learner/guard/guard.h"

#include <math.h>

/* The fields of the first round share this much of alpha. The rest is the reserve for later ones.
 */
static const double FIRST_COHORT_SHARE = 0.7;

/* The k-th term, from 1, of a series that sums to 1 and falls slowly: 1/sqrt(k) - 1/sqrt(k + 1). */
static double instalment(uint64_t k)
{
    double root = sqrt((double)k);
    double next = sqrt((double)k + 1);
    return 1 / (root * next * (root + next));
}

void guard_free(struct guard *guard)
{
    free(guard->standings.items);
    free(guard->rows.items);
    probes_free(&guard->probes);
}

static bool awaits_enrolment(const struct guard *guard, const struct window *window, size_t column)
{
    return window->columns.items[column].feature != NULL &&
           guard->standings.items[column].share == 0;
}

void guard_enrol(struct guard *guard)
{
    const struct window *window = guard->window;
    size_t newcomers = 0;
    for (size_t column = 0; column < window->columns.count; column++) {
        if (column == guard->standings.count) {
            VEC_PUSH(&guard->standings, (struct standing){0});
        }
        newcomers += awaits_enrolment(guard, window, column);
    }
    if (newcomers == 0) {
        return;
    }
    double share = guard->cohorts == 0 ? FIRST_COHORT_SHARE
                                       : (1 - FIRST_COHORT_SHARE) * instalment(guard->cohorts);
    guard->cohorts++;
    for (size_t column = 0; column < window->columns.count; column++) {
        if (awaits_enrolment(guard, window, column)) {
            guard->standings.items[column] =
                (struct standing){.share = share / (double)newcomers, .enrolled_at = window->seen};
        }
    }
}

void guard_retire(struct guard *guard, size_t column)
{
    if (column < guard->standings.count) {
        guard->standings.items[column] = (struct standing){0};
    }
}

void guard_bet(struct guard *guard, enum bet_kind kind, const struct fork *table,
               const sample *rows, const double *log_odds)
{
    const struct window *window = guard->window;
    if (guard->standings.items[table->split.column].by_entity) {
        return;
    }
    VEC_RESIZE(&guard->rows, rows->count);
    size_t anomalies = 0;
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t slot = rows->items[i].slot;

        guard->rows.items[i] =
            (struct bet_row){.log_odds = log_odds != NULL ? *log_odds : window->rows[slot].log_odds,
                             .weight = fork_sum(table, window, slot),
                             .anomaly = window->rows[slot].first_label == LABEL_ANOMALY};
        anomalies += guard->rows.items[i].anomaly;
    }
    if (anomalies == 0 || anomalies == rows->count) {
        return; /* little to win, so the deposit is saved */
    }

    struct standing *standing = &guard->standings.items[table->split.column];
    struct account *account = &standing->accounts[kind];
    double deposit =
        guard->settings->alpha * standing->share * ACCOUNT_SHARE * instalment(++account->bets);
    guard->spent += deposit;
    double log_wealth = log(account->wealth + deposit) + bet_settle(guard->rows.items, rows->count);
    account->wealth = exp(fmin(log_wealth, 0));
    if (log_wealth >= 0) {
        standing_clear(standing, window->seen);
    }
}

bool guard_look(struct guard *guard, double stake, uint64_t look, double log_factor)
{
    double deposit = stake * PROBE_SHARE * instalment(look);
    guard->spent += deposit;
    return log(deposit) + log_factor >= 0;
}

void guard_archive(struct archive *archive, struct guard *guard,
                   const struct background *background)
{
    probes_archive(archive, &guard->probes, background);
    archive_u64(archive, &guard->cohorts);
    archive_u64(archive, &guard->looks);
    archive_double(archive, &guard->spent);
    ARCHIVE_VEC(archive, &guard->standings);
    archive_require(archive, guard->standings.count <= guard->window->columns.count);
    for (size_t column = 0; column < guard->standings.count; column++) {
        struct standing *standing = &guard->standings.items[column];
        archive_double(archive, &standing->share);
        archive_u64(archive, &standing->enrolled_at);
        archive_bool(archive, &standing->by_entity);
        archive_bool(archive, &standing->cleared);
        archive_u64(archive, &standing->cleared_at);
        for (size_t kind = 0; kind < BET_KINDS; kind++) {
            archive_double(archive, &standing->accounts[kind].wealth);
            archive_u64(archive, &standing->accounts[kind].bets);
        }
    }
}
