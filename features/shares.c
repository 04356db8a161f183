#include "features/shares.h"

#include <math.h>

#include "timeline/timelines.h"

enum { ENTITY_MARKS = 48, FIRST_REVIEW = 32, REMEMBERED_GAPS = 4096 };

/* The windows hold from about so many labels to so many. */
static const double FEWEST_GAPS = 1.5;
static const double MOST_GAPS = 1000;

static struct share_role *role_of(struct shares *shares, uint32_t name)
{
    size_t at = name != 0;
    while (name != 0 && at < MOST_ROLES && shares->roles[at].name != name &&
           shares->roles[at].name != 0) {
        at++;
    }
    if (at == MOST_ROLES) {
        return NULL;
    }
    shares->roles[at].name = name;
    return &shares->roles[at];
}

static void note_gap(struct share_role *role, double gap_s)
{
    if (role == NULL) {
        return;
    }
    role->gaps++;
    role->log_gap += (log(gap_s) - role->log_gap) / fmin((double)role->gaps, REMEMBERED_GAPS);
    if (role->gaps % REMEMBERED_GAPS == 0 ||
        (role->gaps >= FIRST_REVIEW && (role->gaps & (role->gaps - 1)) == 0)) {
        double usual_s = exp(role->log_gap);
        for (size_t rung = 0; rung < RUNG_EVER; rung++) {
            role->rungs |= (uint32_t)(LADDER[rung] >= FEWEST_GAPS * usual_s &&
                                      LADDER[rung] <= MOST_GAPS * usual_s)
                           << rung;
        }
    }
}

/* Returns the gap since its last label, or NaN. */
static double take_label(struct timeline **labels, double time_s, enum label label, enum label was,
                         size_t most)
{
    struct mark_list *marks = &timeline_own(labels)->marks;
    double gap_s = marks->count > 0 && was == LABEL_NONE ? fabs(time_s - marks->last_s) : NAN;
    if (was != LABEL_NONE) {
        marks_withdraw(marks, time_s, was == LABEL_ANOMALY);
    }
    if (label != LABEL_NONE) {
        marks_add(marks, time_s,
                  &(struct contents){&(double){label == LABEL_ANOMALY}, .number_count = 1}, most);
    }
    return gap_s;
}

void shares_record(struct shares *shares, struct entity_history *history,
                   const struct situation *situation, double time_s, enum label was)
{
    if (!(fabs(time_s) < FURTHEST_TIME_S)) {
        return;
    }
    shares->began_s = shares->stream == NULL ? time_s : shares->began_s;
    bool trusts_time = situation->has_time || time_s - shares->began_s >= TRUSTED_CLOCK_S;
    struct arena arena = {0};
    struct entities entities = entities_of(situation, &arena);
    for (size_t i = 0; i <= entities.count; i++) {
        const struct entity *entity = i < entities.count ? &entities.items[i] : NULL;
        double gap_s = entity != NULL
                           ? take_label(history_reach_labels(history, entity), time_s,
                                        situation->label, was, ENTITY_MARKS)
                           : take_label(&shares->stream, time_s, situation->label, was, MOST_MARKS);
        if (trusts_time && gap_s > 0) {
            note_gap(role_of(shares, entity != NULL ? statistic_name_hash(entity->role) : 0),
                     gap_s);
        }
    }
    arena_free(&arena);
}

/* Sums over the marks from `first` up to the time. */
struct label_sums {
    uint32_t role;
    const struct mark_list *marks;
    size_t first;
    double window_s, labels, anomalies;
};

static double share_in(struct label_sums *sums, double time_s, double window_s)
{
    if (!(window_s >= sums->window_s)) {
        *sums =
            (struct label_sums){sums->role, sums->marks, .first = marks_until(sums->marks, time_s)};
    }
    sums->window_s = window_s;
    for (; sums->first > 0; sums->first--) {
        const struct mark *mark = marks_at(sums->marks, sums->first - 1);
        double labels = mark->events * mark_share_after(mark, time_s - window_s);
        if (labels < mark->events) {
            return (sums->anomalies + labels * mark->means[0]) / (sums->labels + labels);
        }
        sums->labels += labels;
        sums->anomalies += labels * mark->means[0];
    }
    return sums->anomalies / sums->labels;
}

struct share_reading {
    struct label_sums *subjects;
    size_t count;
    double time_s;
    struct statistic_values *values;
    struct arena *arena;
};

/* The greatest, if the role has several entities. */
static void read_share(const struct share_reading *reading, struct statistic statistic)
{
    double most = NAN;
    for (size_t i = 0; i < reading->count; i++) {
        if (reading->subjects[i].role == statistic.role) {
            double share = share_in(&reading->subjects[i], reading->time_s, statistic.window_s);
            most = isnan(most) || share > most ? share : most;
        }
    }
    if (!isnan(most)) {
        values_put(reading->values,
                   (struct statistic_value){statistic_key(&statistic), .number = (float)most},
                   reading->arena);
    }
}

void shares_read(const struct shares *shares, const struct entity_history *history,
                 struct entities entities, double time_s, const statistic_list *wanted,
                 bool candidates, struct statistic_values *values, struct arena *arena)
{
    candidates = candidates && (shares->roles[0].rungs | shares->roles[1].rungs) != 0;
    if (shares->stream == NULL || isnan(time_s) ||
        (!candidates && (wanted == NULL || wanted->count == 0))) {
        return;
    }

    struct share_reading reading = {
        arena_alloc(arena, entities.count + 1, sizeof(struct label_sums)), 0, time_s, values,
        arena};
    for (size_t i = 0; i <= entities.count; i++) {
        const struct timeline *labels =
            i < entities.count ? history_labels(history, &entities.items[i]) : shares->stream;
        timeline_prefetch(labels);
        if (labels != NULL) {
            reading.subjects[reading.count++] = (struct label_sums){
                i < entities.count ? statistic_name_hash(entities.items[i].role) : 0,
                &labels->marks, .window_s = NAN};
        }
    }
    for (const struct share_role *role = shares->roles;
         candidates && role < shares->roles + MOST_ROLES; role++) {
        for (uint32_t rungs = role->rungs; rungs != 0; rungs &= rungs - 1) {
            read_share(&reading, (struct statistic){STAT_ANOMALY_SHARE, role->name,
                                                    .window_s = LADDER[__builtin_ctz(rungs)]});
        }
    }
    for (size_t i = 0; wanted != NULL && i < wanted->count; i++) {
        if (wanted->items[i].kind == STAT_ANOMALY_SHARE) {
            read_share(&reading, wanted->items[i]);
        }
    }
}

void shares_archive(struct archive *archive, struct shares *shares)
{
    history_archive_labels(archive, &shares->stream);
    archive_double(archive, &shares->began_s);
    archive_array(archive, shares->roles, MOST_ROLES, sizeof *shares->roles);
}
