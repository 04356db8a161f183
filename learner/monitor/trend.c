#include "learner/monitor/trend.h"

#include "learner/monitor/rate.h"

enum { FIRST_SPACING = 16, MOST_POINTS = 160, MOST_DOUBLINGS = 48 };

bool trend_is_due(const struct trend *trend, uint64_t now)
{
    return (now & (((uint64_t)FIRST_SPACING << trend->doublings) - 1)) == 0;
}

void trend_add(struct trend *trend, struct trend_point point)
{
    VEC_PUSH(&trend->points, point);
    if (trend->points.count < MOST_POINTS) {
        return;
    }
    trend->doublings += trend->doublings < MOST_DOUBLINGS;
    size_t kept = 0;
    for (size_t i = 0; i < trend->points.count; i++) {
        trend->points.items[kept] = trend->points.items[i];
        kept += trend_is_due(trend, trend->points.items[i].examples);
    }
    trend->points.count = kept;
}

void trend_archive(struct archive *archive, struct trend *trend)
{
    trend->doublings = archive_small(archive, trend->doublings, MOST_DOUBLINGS);
    ARCHIVE_VEC(archive, &trend->points);
    for (size_t i = 0; i < trend->points.count; i++) {
        struct trend_point *point = &trend->points.items[i];
        archive_u64(archive, &point->examples);
        archive_u64(archive, &point->candidate);
        rate_archive(archive, &point->rates[0]);
        rate_archive(archive, &point->rates[1]);
    }
}
