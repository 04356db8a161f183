/* The error budget: which fields have won the shuffle bet, and what has been staked on them.
 *
 * Every field has two accounts, one for each kind of bet. Before each bet the account gets a
 * deposit, and all deposits ever made sum to at most alpha. A field is cleared when an account
 * reaches 1. For a redundant field the bets are fair, so by Ville's inequality that happens with
 * probability at most its expected deposits. Nothing is ever refunded. */
#ifndef LEARNER_GUARD_GUARD_H
#define LEARNER_GUARD_GUARD_H

#include "learner/guard/bet.h"
#include "learner/guard/probe.h"
#include "learner/model/fork.h"
#include "learner/settings/settings.h"

/* How a field's share is divided: between its two accounts, its probe, and the early looks. */
#define ACCOUNT_SHARE 0.25
#define PROBE_SHARE 0.2
#define CENSUS_SHARE (1 - BET_KINDS * ACCOUNT_SHARE - PROBE_SHARE)

enum bet_kind {
    BET_ON_TRIAL, /* a round, on top of the program's scores */
    BET_ON_FIELD, /* a longer span, on top of the base rate alone */
    BET_KINDS,
};

struct account {
    double wealth;
    uint64_t bets;
};

struct standing {
    double share; /* of alpha; 0 until the field is enrolled */
    uint64_t enrolled_at;
    struct account accounts[BET_KINDS];
    bool by_entity; /* rows are not its sample, so only its probe can clear it */
    bool cleared;
    uint64_t cleared_at; /* examples */
};

/* Set the first two members, which it borrows, and zero the rest. */
struct guard {
    const struct learner_settings *settings;
    struct window *window;

    VEC(struct standing) standings; /* by column */
    uint64_t cohorts;
    uint64_t looks; /* of the census */
    double spent;
    probes probes;
    struct stretch span;      /* of the bets on single fields; a whole number of rounds */
    VEC(struct bet_row) rows; /* scratch */
};

void guard_free(struct guard *guard);

/* Gives the columns that have appeared since the last call their share. Call it between rounds. */
void guard_enrol(struct guard *guard);
/* A field that later takes this column starts afresh. */
void guard_retire(struct guard *guard, size_t column);

static inline bool guard_has_cleared(const struct guard *guard, uint32_t column)
{
    return column < guard->standings.count && guard->standings.items[column].cleared;
}

static inline void standing_clear(struct standing *standing, uint64_t now)
{
    standing->cleared_at = standing->cleared ? standing->cleared_at : now;
    standing->cleared = true;
}

/* Bets the table on rows that it has not seen. `log_odds` is a score for all of them, or NULL for
 * the program's own scores. */
void guard_bet(struct guard *guard, enum bet_kind kind, const struct fork *table,
               const sample *rows, const double *log_odds);

/* Spends the look's part of a share, and says whether the factor turns it into 1. */
bool guard_look(struct guard *guard, double stake, uint64_t look, double log_factor);

void guard_archive(struct archive *archive, struct guard *guard,
                   const struct background *background);

#endif
