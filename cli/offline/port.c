#include "cli/offline/port.h"

#include <inttypes.h>
#include <stdio.h>

#include "blp/combine.h"

enum { SENDERS = 400, VESSELS = 150, ROWS_PER_VOYAGE = 600, HARBOURS = 60 };

static const double BASE_LOG_ODDS = -4.2;
static const double UNCLEARED_CREW = 2.6;
static const double CROOKED_SENDER = 3.2;
static const double TACTIC = 2.8;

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

static double write_sender(struct port *port, struct json *json)
{
    uint64_t number = random_below(&port->random, SENDERS);
    struct random traits = traits_of(port, 's', number);
    begin_entity(json, "sender", 's', number);
    write_choice(json, "country", &traits, COUNTRIES, COUNT_OF(COUNTRIES));
    json_whole(json, "employees", 1 + random_below(&traits, 500));
    json_end_object(json);
    return random_unit(&traits) < 0.05 ? CROOKED_SENDER : 0;
}

/* A vessel signs on a new crew for each voyage. */
static double write_vessel(struct port *port, uint64_t row, struct json *json)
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
        bool cleared = random_unit(&person) > 0.03;
        begin_entity(json, NULL, 'p', voyage * 8 + berth);
        json_bool(json, "cleared", cleared);
        write_choice(json, "role", &person, roles, COUNT_OF(roles));
        json_end_object(json);
        all_cleared = all_cleared && cleared;
    }
    json_end_array(json);
    json_end_object(json);
    return all_cleared ? 0 : UNCLEARED_CREW;
}

/* Returns whether it calls at a free port. */
static bool write_route(struct port *port, struct json *json)
{
    bool free_port = false;
    json_begin_array(json, "route");
    for (size_t calls = 1 + random_below(&port->random, 3); calls > 0; calls--) {
        size_t harbour = random_below(&port->random, HARBOURS);
        json_begin_object(json, NULL);
        json_bool(json, "free_port", harbour < 3);
        json_whole(json, "days", 1 + random_below(&port->random, 9));
        json_end_object(json);
        free_port = free_port || harbour < 3;
    }
    json_end_array(json);
    return free_port;
}

void port_write(struct port *port, uint64_t row, struct json *json)
{
    static const char *const goods[] = {"food", "machines", "textiles", "timber", "toys"};
    bool seal_intact = random_unit(&port->random) > 0.1;
    json_begin_object(json, "data");
    write_choice(json, "goods", &port->random, goods, COUNT_OF(goods));
    json_whole(json, "weight_kg", 2000 + random_below(&port->random, 26000));
    json_bool(json, "seal_intact", seal_intact);
    double log_odds = BASE_LOG_ODDS + write_sender(port, json);
    log_odds += write_vessel(port, row, json);
    bool free_port = write_route(port, json);
    json_end_object(json);
    log_odds += (row < port->change_at ? !seal_intact : free_port) ? TACTIC : 0;
    json_bool(json, "label", random_unit(&port->random) < blp_sigmoid(log_odds));
}
