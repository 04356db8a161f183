/* A port that learns the truth only of what it inspects, and late. */
#include <stdio.h>

#include "tests/simulation/site.h"
#include "tests/simulation/verdict.h"

enum { ITEMS_A_DAY = 1000, DAYS_LATE = 3, MOST_DAYS = 365, DAYS_AFTER_CLAUSE = 120, FIELDS = 7 };
static const double AUDIT_SHARE = 0.05;
static const double ANOMALY_SHARE = 0.02;
static const double PRECISION = 0.93; /* of the rules */

struct inspected {
    struct decision decision;
    bool anomaly;
};

typedef VEC(struct inspected) inspections;

/* The rules take 1%, 0.6% and 0.55% of the items, less what is left unexplained. */
static struct situation next_item(struct random *random, double unexplained, struct datum *fields)
{
    static const char *const goods[] = {"food", "machines", "textiles", "timber", "toys"};
    static const char *const origins[] = {"BR", "CN", "DE", "IN", "NG", "PA", "SE", "US"};
    double scale = 1 - unexplained;
    bool broken_seal = random_unit(random) < 0.01 * scale;
    bool papers = random_unit(random) >= 0.044 * scale;
    double weight = random_unit(random);
    const char *origin = origins[random_below(random, COUNT_OF(origins))];
    const struct datum item[FIELDS] = {
        {"days", .value = blp_number((double)random_below(random, 40))},
        {"goods", .value = blp_symbol(goods[random_below(random, COUNT_OF(goods))])},
        {"origin", .value = blp_symbol(origin)},
        {"papers", .value = blp_boolean(papers)},
        {"seal_intact", .value = blp_boolean(!broken_seal)},
        {"value", .value = blp_number(round(exp(9 + site_gaussian(random))))},
        {"weight_kg", .value = blp_number(round(2000 + 26000 * weight))}};
    memcpy(fields, item, sizeof item);
    bool ruled = broken_seal || weight > 1 - 0.006 * scale || (!papers && origin[0] == 'P');
    return site_situation(fields, FIELDS,
                          random_unit(random) < (ruled ? PRECISION : ANOMALY_SHARE * unexplained));
}

static void give_labels(struct site *site, inspections *due)
{
    for (size_t i = 0; i < due->count; i++) {
        site_label(site, &due->items[i].decision, due->items[i].anomaly);
        decision_free(&due->items[i].decision);
    }
    due->count = 0;
    site_sync(site);
}

struct inspection_result simulate_inspection(struct inspection_plan plan, uint64_t seed)
{
    struct random random = random_seeded(seed);
    struct site site = site_open(0.05, plan.max_missed_rate, plan.interval);
    struct datum fields[FIELDS];
    for (uint64_t i = 0; i < plan.history; i++) {
        struct situation situation = next_item(&random, plan.unexplained, fields);
        site_teach(&site, &situation);
    }
    struct inspection_result result = {-1, -1};
    struct marking marking = {0};
    inspections waiting[DAYS_LATE] = {0};
    for (int day = 0;
         result.ready < 0 &&
         day <= (result.first_clause < 0 ? MOST_DAYS : result.first_clause + DAYS_AFTER_CLAUSE);
         day++) {
        inspections *due = &waiting[day % DAYS_LATE];
        give_labels(&site, due);
        if (result.first_clause < 0 && site.snapshot->status.clauses > 0) {
            result.first_clause = day;
        }
        result.ready = site.snapshot->report.ready ? day : -1;
        for (int item = 0; item < ITEMS_A_DAY; item++) {
            char id[32];
            snprintf(id, sizeof id, "%d-%d", day, item);
            struct situation situation = next_item(&random, plan.unexplained, fields);
            struct inspected scored = {.anomaly = situation.label == LABEL_ANOMALY};
            situation.label = LABEL_NONE;
            bool alarm = site_score(&site, &situation, &scored.decision);
            struct selection *selection = &scored.decision.selection;
            scored.decision.id = id;
            scored.decision.threshold = alarm ? 0 : INFINITY;
            decision_mark(&scored.decision, &(struct observation){0}, &site.snapshot->world,
                          &marking, (struct marking_rules){AUDIT_SHARE, .audit_seed = seed});
            scored.decision.id = NULL;
            if (selection_is_due(selection)) {
                selection->own_alarms = alarm;
                selection->own_others = !alarm;
                VEC_PUSH(due, scored);
            } else {
                decision_free(&scored.decision);
            }
        }
    }
    for (size_t day = 0; day < DAYS_LATE; day++) {
        for (size_t i = 0; i < waiting[day].count; i++) {
            decision_free(&waiting[day].items[i].decision);
        }
        free(waiting[day].items);
    }
    site_close(&site);
    return result;
}
