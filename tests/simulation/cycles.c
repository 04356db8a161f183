/* A feed with daily cycles, sound and broken. */
#include "base/number.h"
#include "tests/simulation/site.h"
#include "tests/simulation/verdict.h"

const char *const FEED_FAULT_NAMES[FEED_FAULTS] = {"None",
                                                   "A field vanishes",
                                                   "It vanishes from half the situations",
                                                   "It sticks",
                                                   "It turns to text",
                                                   "Its unit is 1,000 times smaller",
                                                   "Its unit is 1,000 times larger",
                                                   "A category gets new codes",
                                                   "A storm of alarms",
                                                   "A silence of alarms"};

enum { FIELDS = 4, LONGEST_DELAY = 3000 };

struct plant {
    struct random random;
    uint64_t day, now;
    double weather, business; /* of the day */
    struct datum fields[FIELDS];
};

static struct blp_term broken_pressure(struct plant *plant, double pressure, enum feed_fault fault)
{
    switch (fault) {
    case FEED_VANISHES:
        return (struct blp_term){0};
    case FEED_HALF_VANISHES:
        return random_unit(&plant->random) < 0.5 ? (struct blp_term){0} : blp_number(pressure);
    case FEED_STICKS:
        return blp_number(5.25);
    case FEED_TURNS_TO_TEXT:
        return blp_symbol(pressure > 5 ? "high" : "low");
    case FEED_SMALLER_UNIT:
        return blp_number(1000 * pressure);
    case FEED_LARGER_UNIT:
        return blp_number(pressure / 1000);
    default:
        return blp_number(pressure);
    }
}

/* At night the flow rests at zero and the valve sends nothing. Each field has its rule. */
static struct situation plant_next(struct plant *plant, enum feed_fault fault)
{
    struct random *random = &plant->random;
    if (plant->now % plant->day == 0) {
        plant->weather = 0.7 * plant->weather + 0.7 * site_gaussian(random);
        plant->business = 0.15 * site_gaussian(random);
    }
    double sun = sin(2 * M_PI * (double)(plant->now++ % plant->day) / (double)plant->day);
    bool works = sun > -0.3 - plant->business;
    double flow = works ? round(40 + 10 * sun + 8 * site_gaussian(random)) : 0;
    double heat = number_round(15 + 5 * sun + plant->weather + 2.5 * site_gaussian(random), 1);
    double pressure = number_round(5 + 0.3 * sun + site_gaussian(random), 2);
    size_t valve = random_unit(random) < 0.02 ? 2 : random_below(random, 2);
    if (fault == FEED_STORM && random_unit(random) < 0.6) {
        pressure = 7.5 + random_unit(random);
    } else if (fault == FEED_SILENCE) {
        flow = flow > 55 ? flow - 20 : flow;
        heat = heat > 20 ? heat - 8 : heat;
        pressure = pressure > 6 ? pressure - 2 : pressure;
        valve = valve == 2 ? 0 : valve;
    }
    bool risky = flow > 64 || heat > 25 || pressure > 7.2 || (works && valve == 2);
    static const char *const codes[2][3] = {{"open", "shut", "stuck"}, {"O", "C", "S"}};
    const struct datum all[FIELDS] = {
        {"flow", .value = blp_number(flow)},
        {"heat", .value = blp_number(heat)},
        {"pressure", .value = broken_pressure(plant, pressure, fault)},
        {"valve", .value = works ? blp_symbol(codes[fault == FEED_NEW_CODES][valve])
                                 : (struct blp_term){0}}};
    size_t count = 0;
    for (size_t i = 0; i < FIELDS; i++) {
        plant->fields[count] = all[i];
        count += all[i].value.kind != BLP_UNKNOWN;
    }
    return site_situation(plant->fields, count, random_unit(random) < (risky ? 0.9 : 0.001));
}

static bool is_named(const struct site *site, enum feed_fault fault)
{
    struct condition condition = condition_of(&site->snapshot->report, &site->watch, false);
    bool named = fault == FEED_SOUND     ? condition.state == SERVICE_ATTENTION
                 : fault == FEED_STORM   ? condition.storm > 0
                 : fault == FEED_SILENCE ? condition.silence > 0
                                         : false;
    for (size_t i = 0; fault > FEED_SOUND && fault < FEED_STORM && i < condition.faults.count;
         i++) {
        named = named || strcmp(condition.faults.items[i].field,
                                fault == FEED_NEW_CODES ? "valve" : "pressure") == 0;
    }
    condition_free(&condition);
    return named;
}

/* Returns the situations until the fault was named, or 0. */
static uint64_t score_until_named(struct site *site, struct plant *plant, enum feed_fault fault,
                                  uint64_t most)
{
    for (uint64_t count = 1; count <= most; count++) {
        struct situation situation = plant_next(plant, fault);
        site_score(site, &situation, NULL);
        if (is_named(site, fault)) {
            return count;
        }
    }
    return 0;
}

struct cycle_result simulate_cycles(struct cycle_plan plan, uint64_t seed)
{
    struct plant plant = {random_seeded(seed), .day = plan.day};
    struct site site = site_open(0.05, 0.2, 1000);
    for (uint64_t i = 0; i < plan.taught; i++) {
        struct situation situation = plant_next(&plant, FEED_SOUND);
        site_teach(&site, &situation);
    }
    site_approve(&site);
    struct cycle_result result = {
        .warned = score_until_named(&site, &plant, FEED_SOUND, plan.scored) > 0};
    for (enum feed_fault fault = FEED_VANISHES; fault < FEED_FAULTS; fault++) {
        traffic_watch_free(&site.watch);
        site.watch = (struct traffic_watch){0};
        traffic_watch_follow(&site.watch, site.snapshot->approved_profile);
        score_until_named(&site, &plant, FEED_SOUND, random_below(&plant.random, plan.day));
        result.delays[fault] = score_until_named(&site, &plant, fault, LONGEST_DELAY);
    }
    site_close(&site);
    return result;
}
