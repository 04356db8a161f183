#include "timeline/neighbours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"

enum { MOST_FIXES = 16384, MOST_COMPARED = 4096 };
static const double EARTH_RADIUS_M = 6371000;
static const double RADIANS = M_PI / 180;

/* A fix that is newer by more than this has a wrong clock, and does not keep its place. */
static const double LATEST_S = 366 * 86400.0;

double position_metres(struct position from, struct position to)
{
    double along = sin((to.latitude - from.latitude) * RADIANS / 2);
    double across = sin((to.longitude - from.longitude) * RADIANS / 2);
    double haversine =
        along * along + cos(from.latitude * RADIANS) * cos(to.latitude * RADIANS) * across * across;
    return 2 * EARTH_RADIUS_M * asin(sqrt(haversine > 1 ? 1 : haversine));
}

static size_t first_from(const neighbours *fixes, double latitude)
{
    size_t low = 0;
    for (size_t high = fixes->count; low < high;) {
        size_t middle = (low + high) / 2;
        bool is_south = fixes->items[middle].position.latitude < latitude;
        low = is_south ? middle + 1 : low;
        high = is_south ? high : middle;
    }
    return low;
}

static void drop_the_earliest(neighbours *fixes)
{
    double *times = mem_alloc(fixes->count, sizeof *times);
    for (size_t i = 0; i < fixes->count; i++) {
        times[i] = fixes->items[i].time_s;
    }
    sort_doubles(times, fixes->count);
    size_t kept = 0;
    for (size_t i = 0, dropped = 0; i < fixes->count; i++) {
        bool goes = fixes->items[i].time_s <= times[MOST_FIXES / 4] && dropped++ < MOST_FIXES / 2;
        fixes->items[kept] = fixes->items[i];
        kept += !goes;
    }
    fixes->count = kept;
    free(times);
}

void neighbours_move(neighbours *fixes, double *latitude, struct fix fix)
{
    size_t old = first_from(fixes, *latitude);
    while (old < fixes->count && fixes->items[old].position.latitude == *latitude &&
           fixes->items[old].id != fix.id) {
        old++;
    }
    if (old == fixes->count || fixes->items[old].id != fix.id) {
        if (fixes->count >= MOST_FIXES) {
            drop_the_earliest(fixes);
        }
        old = VEC_PUSH(fixes, (struct fix){{INFINITY, 0}, .time_s = -INFINITY});
    }
    struct fix *all = fixes->items;
    if (all[old].time_s > fix.time_s && all[old].time_s < fix.time_s + LATEST_S) {
        return;
    }
    size_t new = first_from(fixes, fix.position.latitude);
    if (new > old) {
        memmove(all + old, all + old + 1, (--new - old) * sizeof *all);
    } else {
        memmove(all + new + 1, all + new, (old - new) * sizeof *all);
    }
    all[new] = fix;
    *latitude = fix.position.latitude;
}

/* Goes north and south in turn, until latitude alone is further than the best. Candidates are
 * compared on a flat map that is true at the fix. */
double neighbours_nearest(const neighbours *fixes, struct fix fix, double window_s)
{
    double shrinkage = cos(fix.position.latitude * RADIANS);
    size_t north = first_from(fixes, fix.position.latitude);
    size_t south = north;
    const struct fix *best = NULL;
    double least = INFINITY;
    for (size_t compared = 0; compared < MOST_COMPARED && (south > 0 || north < fixes->count);
         compared++) {
        bool goes_north = south == 0 || (north < fixes->count &&
                                         fixes->items[north].position.latitude +
                                                 fixes->items[south - 1].position.latitude <
                                             2 * fix.position.latitude);
        const struct fix *other = &fixes->items[goes_north ? north++ : --south];
        double along = other->position.latitude - fix.position.latitude;
        double across = fabs(other->position.longitude - fix.position.longitude);
        across = (across > 180 ? 360 - across : across) * shrinkage;
        if (along * along >= least) {
            break;
        }
        if (along * along + across * across < least && other->id != fix.id &&
            fabs(other->time_s - fix.time_s) < window_s) {
            least = along * along + across * across;
            best = other;
        }
    }
    return best != NULL ? position_metres(fix.position, best->position) : NAN;
}

void neighbours_forget(neighbours *fixes, uint64_t id)
{
    for (size_t at = fixes->count; at-- > 0;) {
        if (fixes->items[at].id == id) {
            VEC_REMOVE(fixes, at);
        }
    }
}

void neighbours_archive(struct archive *archive, neighbours *fixes)
{
    ARCHIVE_VEC(archive, fixes);
    archive_array(archive, fixes->items, fixes->count, sizeof *fixes->items);
}
