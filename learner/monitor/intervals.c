#include "learner/monitor/intervals.h"

static void note_breach(struct intervals *intervals, struct breach breach)
{
    for (size_t i = intervals->breaches.count; i-- > 0;) {
        struct breach *earlier = &intervals->breaches.items[i];
        if (earlier->missed == breach.missed && earlier->to == breach.from &&
            earlier->limit == breach.limit) {
            earlier->to = breach.to;
            earlier->worst_rate = fmax(earlier->worst_rate, breach.worst_rate);
            return;
        }
    }
    if (intervals->breaches.count == REMEMBERED_BREACHES) {
        VEC_REMOVE(&intervals->breaches, 0);
    }
    VEC_PUSH(&intervals->breaches, breach);
}

static void judge(struct intervals *intervals, size_t kind, double limit, uint64_t now)
{
    struct interval_rates *live = &intervals->rates[kind];
    double rate = live->errors / live->trials;
    live->rises += live->measured++ > 0 && rate > live->last;
    live->breached += rate >= limit;
    live->last = rate;
    if (rate >= limit) {
        note_breach(intervals, (struct breach){intervals->start, now, kind == 1, rate, limit});
    }
}

bool intervals_advance(struct intervals *intervals, const struct learner_settings *settings,
                       uint64_t now, bool credible)
{
    if (now - intervals->start < settings->maintenance_examples) {
        return false;
    }
    for (size_t kind = 0; kind < 2; kind++) {
        if (credible && intervals->rates[kind].trials > 0) {
            judge(intervals, kind, settings_rate_limit(settings, kind), now);
        }
        intervals->rates[kind].trials = intervals->rates[kind].errors = 0;
    }
    intervals->start = now;
    return true;
}

void intervals_archive(struct archive *archive, struct intervals *intervals)
{
    archive_u64(archive, &intervals->start);
    for (size_t kind = 0; kind < 2; kind++) {
        struct interval_rates *live = &intervals->rates[kind];
        archive_double(archive, &live->trials);
        archive_double(archive, &live->errors);
        archive_double(archive, &live->last);
        archive_u64(archive, &live->measured);
        archive_u64(archive, &live->rises);
        archive_u64(archive, &live->breached);
    }
    ARCHIVE_VEC(archive, &intervals->breaches);
    for (size_t i = 0; i < intervals->breaches.count; i++) {
        struct breach *breach = &intervals->breaches.items[i];
        archive_u64(archive, &breach->from);
        archive_u64(archive, &breach->to);
        archive_bool(archive, &breach->missed);
        archive_double(archive, &breach->worst_rate);
        archive_double(archive, &breach->limit);
    }
}
