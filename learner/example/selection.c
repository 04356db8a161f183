#include "learner/example/selection.h"

#include <math.h>

/* Alarms may be this much likelier to have a label. Beyond that it takes so many nats to tell. */
static const double TOLERATED_ODDS = 1.1;
static const double LOPSIDED_EVIDENCE = 9;

void selection_archive(struct archive *archive, struct selection *selection)
{
    selection->kind = archive_small(archive, selection->kind, SELECTION_NOVEL);
    if (selection->kind != SELECTION_NONE) {
        archive_double(archive, &selection->audit_share);
        archive_u64(archive, &selection->alarms);
        archive_u64(archive, &selection->others);
        archive_u64(archive, &selection->own_alarms);
        archive_u64(archive, &selection->own_others);
        archive_require(archive, selection->audit_share >= 0 && selection->audit_share <= 1);
    }
}

static uint64_t position(const struct selection *selection)
{
    return selection->alarms + selection->others;
}

void coverage_count(struct coverage *coverage, const struct selection *selection)
{
    if (selection->kind == SELECTION_NONE || !selection_is_due(selection)) {
        return;
    }
    if (coverage->first.kind == SELECTION_NONE ||
        position(selection) < position(&coverage->first)) {
        coverage->first = *selection;
    }
    if (position(selection) >= position(&coverage->last)) {
        coverage->last = *selection;
    }
    coverage->labels++;
    coverage->alarms += selection->own_alarms;
    coverage->others += selection->own_others;
}

static double scored_alarms(const struct coverage *coverage)
{
    return fmax((double)coverage->alarms,
                (double)coverage->last.alarms - (double)coverage->first.alarms);
}

static double scored_others(const struct coverage *coverage)
{
    return (double)coverage->last.others - (double)coverage->first.others;
}

bool coverage_looks_fair(const struct coverage *coverage)
{
    return scored_others(coverage) <= 0 ||
           (double)coverage->alarms * scored_others(coverage) <=
               TOLERATED_ODDS * scored_alarms(coverage) * (double)coverage->others;
}

bool coverage_is_lopsided(const struct coverage *coverage)
{
    double alarms = (double)coverage->alarms;
    double others = (double)coverage->others;
    if (coverage_looks_fair(coverage)) {
        return false;
    }
    /* Chernoff's exponent for so many alarms among labels that were drawn at the tolerated odds.
     * Decisions about one id are not independent, so the bar rises with their number. */
    double expected = (alarms + others) /
                      (1 + scored_others(coverage) / (TOLERATED_ODDS * scored_alarms(coverage)));
    return alarms * log(alarms / expected) +
               (others > 0 ? others * log(others / (alarms + others - expected)) : 0) >
           LOPSIDED_EVIDENCE * (alarms + others) / (double)coverage->labels;
}

void coverage_archive(struct archive *archive, struct coverage *coverage)
{
    archive_u64(archive, &coverage->labels);
    archive_u64(archive, &coverage->alarms);
    archive_u64(archive, &coverage->others);
    selection_archive(archive, &coverage->first);
    selection_archive(archive, &coverage->last);
}
