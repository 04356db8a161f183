#include "novelty/pick.h"

#include <string.h>

/* A kind is first believed to have one anomaly in so many. */
static const double PRIOR_LABELS = 3;
/* So that a kind that was harmless is still looked at now and then. */
static const double LEAST_APPEAL = 0.05;
/* So that one that has paid off leaves room for others. */
static const double MOST_APPEAL = 2;
/* In shares: the rarest that an item of a wholly harmless kind can count as. */
static const double HARMLESS_RARITY = 0.5;
/* Just under the threshold an item has so many times more appeal, since such labels sharpen the
 * rules. */
static const double NEARNESS_FACTOR = 6;
enum { FADING_LABELS = 128 };

/* The credit stays within so many picks of 0, and so many move the bar by a factor of e. */
static const double MOST_DEBT = 12, MOST_CREDIT = 16;
static const double CREDIT_PER_E = 4;
/* Picks come from the most unusual part of the traffic, which is so many times the share. */
static const double REACH = 10;

static size_t place_of(const struct kind_tallies *tallies, uint32_t kind)
{
    size_t at = 0;
    while (at + 1 < TALLIED_KINDS && tallies->items[at].kind != kind &&
           tallies->items[at].kind != 0) {
        at++;
    }
    return at;
}

void kinds_record(struct kind_tallies *tallies, uint32_t kind, enum label label, enum label was)
{
    if (kind == 0) {
        return;
    }
    size_t at = place_of(tallies, kind);
    struct kind_tally tally =
        tallies->items[at].kind == kind ? tallies->items[at] : (struct kind_tally){.kind = kind};
    int labels = tally.labels + (label != LABEL_NONE) - (was != LABEL_NONE);
    int anomalies = tally.anomalies + (label == LABEL_ANOMALY) - (was == LABEL_ANOMALY);
    int parts = labels >= FADING_LABELS ? 2 : 1;
    memmove(tallies->items + 1, tallies->items, at * sizeof tally);
    tallies->items[0] = (struct kind_tally){kind, (uint16_t)(labels > 0 ? labels / parts : 0),
                                            (uint16_t)(anomalies > 0 ? anomalies / parts : 0)};
}

/* The kind's chance of being an anomaly, over that of one that is not known. */
static double appeal_of(const struct kind_tallies *tallies, uint32_t kind)
{
    const struct kind_tally *tally = &tallies->items[place_of(tallies, kind)];
    return tally->kind == kind
               ? fmax(LEAST_APPEAL, fmin(MOST_APPEAL, PRIOR_LABELS * (tally->anomalies + 1) /
                                                          (tally->labels + PRIOR_LABELS)))
               : 1;
}

double pick_least_novelty(double share)
{
    return 1 - REACH * share;
}

/* In shares. An item that is beyond all others would be picked whatever its kind's record, so the
 * worse that is, the less rare it can count as. */
static double bar_for(struct pick_offer offer)
{
    double appeal = appeal_of(offer.tallies, offer.novelty->kind);
    double doubt = fmax(0, 1 - appeal);
    double rarity = fmax((1 - offer.novelty->share) / offer.share, HARMLESS_RARITY * doubt * doubt);
    return rarity / appeal / (1 + NEARNESS_FACTOR * offer.nearness * offer.nearness);
}

bool pick_novel(double *credit, struct pick_offer offer)
{
    const struct novelty *novelty = offer.novelty;
    if (!novelty->is_known || offer.share <= 0) {
        return false;
    }
    *credit = fmin(MOST_CREDIT, *credit + offer.share);
    bool is_picked = !offer.is_flagged && novelty->kind != 0 && novelty->share > 0 &&
                     novelty->share >= pick_least_novelty(offer.share) && *credit > -MOST_DEBT &&
                     bar_for(offer) < exp(*credit / CREDIT_PER_E);
    *credit -= is_picked;
    return is_picked;
}
