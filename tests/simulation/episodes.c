/* A world that stands still, whose anomalies and errors come in episodes. */
#include "tests/simulation/site.h"
#include "tests/simulation/verdict.h"

static const double LIMIT = 0.2;
enum { INTERVAL = 1000, INTERVALS_AFTER = 10, ASKED_EVERY = 100 };

struct machine {
    struct episode_plan plan;
    struct random random;
    bool anomaly;
    uint64_t left;        /* of this episode or gap */
    uint64_t misled_left; /* rows for which the sensor says the opposite */
    struct datum fields[2];
};

static uint64_t draw_length(struct machine *machine, double mean)
{
    return 1 + (uint64_t)(mean * (0.25 + 1.5 * random_unit(&machine->random)));
}

static struct situation machine_next(struct machine *machine)
{
    struct random *random = &machine->random;
    const struct episode_plan *plan = &machine->plan;
    if (machine->left == 0) {
        machine->anomaly = !machine->anomaly;
        machine->left = draw_length(machine, machine->anomaly ? plan->length : 4 * plan->length);
        bool misleads = random_unit(random) < (machine->anomaly ? plan->unseen : plan->spurious);
        machine->misled_left = misleads ? machine->left : 0;
    }
    bool shakes = machine->anomaly != (machine->misled_left > 0);
    machine->left--;
    machine->misled_left -= machine->misled_left > 0;
    machine->fields[0] = (struct datum){"noise", .value = blp_number(site_gaussian(random))};
    machine->fields[1] =
        (struct datum){"shaking", .value = blp_number(4 * shakes + site_gaussian(random))};
    return site_situation(machine->fields, 2, machine->anomaly);
}

static bool is_ready(const struct site *site)
{
    struct report report = learner_report(site->detector->learner);
    bool ready = report.ready;
    report_free(&report);
    return ready;
}

struct episode_result simulate_episodes(struct episode_plan plan, uint64_t seed)
{
    struct machine machine = {plan, random_seeded(seed), .anomaly = true};
    struct site site = site_open(LIMIT, LIMIT, INTERVAL);
    struct episode_result result = {0};
    while (result.approved_at == 0 && site.seq < plan.most_examples) {
        struct situation situation = machine_next(&machine);
        site_teach(&site, &situation);
        result.approved_at = site.seq % ASKED_EVERY == 0 && is_ready(&site) ? site.seq : 0;
    }
    if (result.approved_at > 0) {
        site_approve(&site);
        struct rate rates[2] = {0};
        for (int i = 0; i < INTERVALS_AFTER * INTERVAL; i++) {
            struct situation situation = machine_next(&machine);
            rate_add(&rates[machine.anomaly],
                     site_score(&site, &situation, NULL) != machine.anomaly, 1);
        }
        result.broke =
            rates[0].errors > LIMIT * rates[0].trials || rates[1].errors > LIMIT * rates[1].trials;
    }
    site_close(&site);
    return result;
}
