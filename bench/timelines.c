/* What timelines cost the daemon: a score with three entities beside a Redis GET, the memory of a
 * million entities, and how the time grows with the events and with the entities. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/rig/figures.h"
#include "bench/rig/link.h"
#include "formats/json/read.h"

enum { TRAINING_EXAMPLES = 20000, TRIP_ROUNDS = 40, TRIPS_PER_ROUND = 500, MILLION = 1000000 };

/* A request's writer has no context of its own. */
static struct {
    uint64_t events, cards;
} stream;

/* A card is sometimes used again at once, and that is when most frauds are. */
static void write_payment(struct workload *workload, const char *op, bool has_id, bool has_label,
                          struct buffer *out)
{
    static size_t card;
    struct random *random = &workload->random;
    bool again = random_unit(random) < 0.05;
    card = again ? card : random_below(random, 2000);
    buffer_printf(out, "{\"op\":\"%s\",\"time\":%" PRIu64 ",", op,
                  1760000000 + 20 * stream.events++);
    if (has_id) {
        buffer_printf(out, "\"id\":\"p%" PRIu64 "\",", stream.events);
    }
    if (has_label) {
        buffer_printf(out, "\"label\":%s,",
                      random_unit(random) < (again ? 0.6 : 0.01) ? "true" : "false");
    }
    size_t shop = random_below(random, 300);
    size_t device = card + random_below(random, 3);
    buffer_printf(out,
                  "\"data\":{\"card\":{\"id\":\"c%zu\"},\"shop\":{\"id\":\"s%zu\"},\"device\":{"
                  "\"id\":\"d%zu\"},\"amount\":%.2f}}\n",
                  card, shop, device, 200 * random_unit(random));
}

static void write_lesson(struct workload *workload, struct buffer *out)
{
    write_payment(workload, "learn", true, true, out);
}

static void write_event(struct workload *workload, struct buffer *out)
{
    write_payment(workload, "score", false, false, out);
}

static void write_decision(struct workload *workload, struct buffer *out)
{
    write_payment(workload, "score", true, false, out);
}

/* The cards take turns. */
static void write_turn(struct workload *workload, struct buffer *out)
{
    uint64_t event = stream.events++;
    buffer_printf(out,
                  "{\"op\":\"score\",\"time\":%" PRIu64 ",\"data\":{\"card\":{\"id\":\"c%" PRIu64
                  "\"},\"amount\":%.2f,\"items\":%zu,\"channel\":\"web\"}}\n",
                  1760000000 + event, event % stream.cards, 200 * random_unit(&workload->random),
                  random_below(&workload->random, 9));
}

static void compare_round_trips(struct workload *workload)
{
    struct subject servers[] = {subject_new(BLPD), subject_new(REDIS)};
    flood_s(&servers[0], workload, (struct flood){write_lesson, TRAINING_EXAMPLES, 1, 64});
    struct link blpd = link_open(&servers[0]);
    struct link redis = link_open(&servers[1]);
    if (strchr(link_ask(&blpd, "{\"op\":\"model\"}"), '@') == NULL) {
        give_up("blpd has learned no behaviour, so scoring would be too easy");
    }
    link_exchange(&redis, workload, write_set, 1);
    for (int has_id = 0; has_id < 2; has_id++) {
        samples scores = {0};
        samples gets = {0};
        for (int round = 0; round < TRIP_ROUNDS; round++) {
            for (int i = 0; i < TRIPS_PER_ROUND; i++) {
                VEC_PUSH(&gets, 1e6 * link_exchange(&redis, workload, write_get, 1));
            }
            for (int i = 0; i < TRIPS_PER_ROUND; i++) {
                VEC_PUSH(&scores, 1e6 * link_exchange(&blpd, workload,
                                                      has_id ? write_decision : write_event, 1));
            }
            link_exchange(&blpd, workload, write_sync, 1);
        }
        print_ratio(has_id ? "The same with an id"
                           : "Median score with three entities, beside Redis GET",
                    " µs", quantile(&scores, 0.5), quantile(&gets, 0.5), AT_MOST, 1.5);
        free(scores.items);
        free(gets.items);
    }
    link_close(&blpd);
    link_close(&redis);
    subject_free(&servers[0]);
    subject_free(&servers[1]);
}

/* Returns the seconds that a new daemon takes over them. */
static double take_turns(struct workload *workload, uint64_t cards, size_t events,
                         double *peak_mebibytes)
{
    struct subject blpd = subject_new(BLPD);
    stream.events = 0;
    stream.cards = cards;
    double seconds = flood_s(&blpd, workload, (struct flood){write_turn, events, 1, 256});
    *peak_mebibytes = subject_peak_mebibytes(&blpd);
    struct link link = link_open(&blpd);
    cJSON *status = cJSON_Parse(link_ask(&link, "{\"op\":\"status\"}"));
    if (cJSON_GetNumberValue(json_member(json_member(status, "timelines"), "entities")) !=
        (double)cards) {
        give_up("blpd has dropped entities");
    }
    cJSON_Delete(status);
    link_close(&link);
    subject_free(&blpd);
    return seconds;
}

int main(void)
{
    struct workload workload = workload_new(2, 1);
    print_heading("blpd", "Beside");
    if (redis_is_installed()) {
        compare_round_trips(&workload);
    }
    double peak = 0;
    double few_events = take_turns(&workload, 10000, 4 * MILLION / 10, &peak);
    print_ratio("Ten times the events", " s",
                take_turns(&workload, 10000, (size_t)4 * MILLION, &peak), few_events, AT_MOST, 12);
    double few_entities = take_turns(&workload, MILLION / 10, 4 * MILLION / 10, &peak);
    print_ratio("Ten times the entities, with four events each", " s",
                take_turns(&workload, MILLION, (size_t)4 * MILLION, &peak), few_entities, AT_MOST,
                12);
    print_bounded("Peak memory with those million entities", " MiB", peak, 1024);
    workload_free(&workload);
    return 0;
}
