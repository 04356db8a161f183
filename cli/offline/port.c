#include "cli/offline/port.h"

#include <inttypes.h>
#include <stdio.h>

#include "blp/combine.h"
#include <math.h>

enum { SENDERS = 400, VESSELS = 150, ROWS_PER_VOYAGE = 600, HARBOURS = 200, CROOKED_SENDERS = 3 };

static const double BEGAN_S = 1767225600; /* 2026 */
static const double MEAN_GAP_S = 86.4;

/* The chance of an anomaly where a rule holds, and where none does. */
static const double RISK = 0.95;
static const double BACKGROUND_RISK = 0.0005;
/* Of the containers, after the change of tactics. */
static const double OVERLOADED_SHARE = 0.005;

/* The same entity always draws the same traits. */
static struct random traits_of(const struct port *port, char kind, uint64_t number)
{
    return random_seeded(hash_mix(port->seed) ^ (uint64_t)kind << 56 ^ number);
}

static void begin_entity(struct json *json, const char *key, char kind, uint64_t number)
{
    char id[32];
    snprintf(id, sizeof id, "%c%" PRIu64, kind, number);
    json_begin_object(json, key);
    json_text(json, "id", id);
}

static void write_choice(struct json *json, const char *key, struct random *random,
                         const char *const *words, size_t count)
{
    json_text(json, key, words[random_below(random, count)]);
}

static const char *const COUNTRIES[] = {"BR", "CN", "DE", "IN", "NG", "PA", "SE", "US"};

/* Returns whether it is crooked. */
static bool write_sender(struct port *port, struct json *json)
{
    uint64_t number = random_below(&port->random, SENDERS);
    struct random traits = traits_of(port, 's', number);
    begin_entity(json, "sender", 's', number);
    write_choice(json, "country", &traits, COUNTRIES, COUNT_OF(COUNTRIES));
    json_whole(json, "employees", 1 + random_below(&traits, 500));
    json_end_object(json);
    return (number + port->seed * 7) % SENDERS < CROOKED_SENDERS;
}

/* A vessel signs on a new crew for each voyage. Returns whether any is not cleared. */
static bool write_vessel(struct port *port, uint64_t row, struct json *json)
{
    static const char *const roles[] = {"deck", "engine", "galley"};
    uint64_t number = random_below(&port->random, VESSELS);
    uint64_t voyage = (row + number * 37) / ROWS_PER_VOYAGE * VESSELS + number;
    struct random traits = traits_of(port, 'v', number);
    begin_entity(json, "vessel", 'v', number);
    write_choice(json, "flag", &traits, COUNTRIES, COUNT_OF(COUNTRIES));
    json_whole(json, "built", 1985 + random_below(&traits, 40));
    json_begin_array(json, "crew");
    bool all_cleared = true;
    for (uint64_t berth = 3 + random_below(&traits, 4); berth > 0; berth--) {
        struct random person = traits_of(port, 'p', voyage * 8 + berth);
        bool cleared = random_unit(&person) > 0.004;
        begin_entity(json, NULL, 'p', voyage * 8 + berth);
        json_bool(json, "cleared", cleared);
        write_choice(json, "role", &person, roles, COUNT_OF(roles));
        json_end_object(json);
        all_cleared = all_cleared && cleared;
    }
    json_end_array(json);
    json_end_object(json);
    return !all_cleared;
}

/* Returns whether it calls at a free port. */
static bool write_route(struct port *port, struct json *json)
{
    bool free_port = false;
    json_begin_array(json, "route");
    for (size_t calls = 1 + random_below(&port->random, 3); calls > 0; calls--) {
        size_t harbour = random_below(&port->random, HARBOURS);
        json_begin_object(json, NULL);
        json_bool(json, "free_port", harbour < 2);
        json_whole(json, "days", 1 + random_below(&port->random, 9));
        json_end_object(json);
        free_port = free_port || harbour < 2;
    }
    json_end_array(json);
    return free_port;
}

/* Now and then a truck shuttles back and forth. Returns whether this is its third visit in an hour.
 */
static bool write_truck(struct port *port, struct json *json)
{
    bool shuttles = port->shuttle.trips_left > 0 && port->time_s >= port->shuttle.next_s;
    size_t truck = shuttles ? port->shuttle.truck : random_below(&port->random, PORT_TRUCKS);
    if (!shuttles && port->shuttle.trips_left == 0 && random_unit(&port->random) < 0.006) {
        port->shuttle.truck = truck;
        port->shuttle.trips_left = 3 + random_below(&port->random, 4);
        shuttles = true;
    }
    if (shuttles) {
        port->shuttle.trips_left--;
        port->shuttle.next_s = port->time_s + 300 + 600 * random_unit(&port->random);
    }
    begin_entity(json, "truck", 't', truck);
    json_end_object(json);
    double *visits_s = port->visits_s[truck];
    bool is_third = visits_s[1] > 0 && visits_s[1] > port->time_s - 3600;
    visits_s[1] = visits_s[0];
    visits_s[0] = port->time_s;
    return is_third;
}

bool port_write(struct port *port, uint64_t row, struct json *json)
{
    static const char *const goods[] = {"food", "machines", "textiles", "timber", "toys"};
    port->time_s += ceil(-MEAN_GAP_S * log1p(-random_unit(&port->random)) + 1e-9);
    json_time(json, "time", BEGAN_S + port->time_s);
    bool seal_intact = random_unit(&port->random) > 0.02;
    json_begin_object(json, "data");
    write_choice(json, "goods", &port->random, goods, COUNT_OF(goods));
    struct random cargo = traits_of(port, 'c', row);
    bool is_overloaded = row >= port->change_at && random_unit(&cargo) < OVERLOADED_SHARE;
    uint64_t weight_kg = 2000 + random_below(&port->random, 26000);
    json_whole(json, "weight_kg", is_overloaded ? 34000 + weight_kg / 4 : weight_kg);
    json_bool(json, "seal_intact", seal_intact);
    bool is_risky = write_truck(port, json);
    is_risky = write_sender(port, json) || is_risky;
    is_risky = write_vessel(port, row, json) || is_risky;
    bool free_port = write_route(port, json);
    json_end_object(json);
    is_risky = is_risky || (row < port->change_at ? !seal_intact : free_port || is_overloaded);
    return random_unit(&port->random) < (is_risky ? RISK : BACKGROUND_RISK);
}
