/* blpd on its socket, beside Redis and cJSON: round trips, pipelined scores and pipelined lessons.
 * The two sides of a ratio take turns, so that a busy moment falls on both. A rate is the median
 * of the rounds. The database stays below the limits of retention; bench_growth passes them. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "bench/rig/figures.h"
#include "bench/rig/link.h"
#include "formats/json/read.h"

enum { FIELDS = 20, TRAINING_EXAMPLES = 100000, ROUNDS = 5 };
enum { TRIP_ROUNDS = 40, TRIPS_PER_ROUND = 500, FLOOD_REQUESTS = 100000 };
enum { TAUGHT_PER_S = 10000, TAUGHT_AT_ONCE = 10 };
/* With two kinds of score, long enough for the learner to write a checkpoint. */
static const double TEACHING_S = 3;

struct bench {
    struct subject blpd, redis;
    struct workload workload;
};

static const struct scoring {
    const char *name;
    request_writer *write;
} SCORINGS[] = {{"score", write_score}, {"score with an id", write_score_with_id}};

static struct flood four_clients(request_writer *write, size_t requests)
{
    return (struct flood){write, requests, .clients = 4, .in_flight = 64};
}

static void train(struct bench *bench)
{
    flood_s(&bench->blpd, &bench->workload, four_clients(write_learn, TRAINING_EXAMPLES));
    struct link link = link_open(&bench->blpd);
    cJSON *model = cJSON_Parse(link_ask(&link, "{\"op\":\"model\"}"));
    int fields = cJSON_GetArraySize(json_member(model, "fields"));
    if (fields == 0) {
        give_up("blpd has learned nothing, so scoring would be too easy");
    }
    printf("The model has learned from %d examples, and uses %d of their %d fields.\n\n",
           TRAINING_EXAMPLES, fields, FIELDS);
    cJSON_Delete(model);
    link_close(&link);
}

static void time_trips(struct link *link, struct workload *workload, request_writer *write,
                       samples *trips_us)
{
    for (int i = 0; i < TRIPS_PER_ROUND; i++) {
        VEC_PUSH(trips_us, 1e6 * link_exchange(link, workload, write, 1));
    }
}

/* Returns blpd's median. */
static double compare_round_trips(struct bench *bench, const struct scoring *scoring)
{
    struct link blpd = link_open(&bench->blpd);
    struct link redis = link_open(&bench->redis);
    samples scores = {0};
    samples gets = {0};
    link_exchange(&redis, &bench->workload, write_set, 1);
    for (int round = 0; round < TRIP_ROUNDS; round++) {
        time_trips(&redis, &bench->workload, write_get, &gets);
        time_trips(&blpd, &bench->workload, scoring->write, &scores);
        link_exchange(&blpd, &bench->workload, write_sync, 1); /* or Redis would meet its writes */
    }
    char name[128];
    double median = quantile(&scores, 0.5);
    snprintf(name, sizeof name, "Median %s, beside Redis GET", scoring->name);
    print_ratio(name, " µs", median, quantile(&gets, 0.5), AT_MOST, 1.5);
    free(scores.items);
    free(gets.items);
    link_close(&blpd);
    link_close(&redis);
    return median;
}

struct teacher {
    struct link link;
    struct workload workload;
    atomic_bool dismissed;
    double taught_per_s;
};

/* After a slow reply it sends all that has fallen due, so the rate holds. */
static void *teach(void *context)
{
    enum { MOST_AT_ONCE = 256 };
    struct teacher *teacher = context;
    double started = now_s();
    size_t taught = 0;
    while (!teacher->dismissed) {
        size_t due = (size_t)((now_s() - started) * TAUGHT_PER_S) - taught;
        if (due < TAUGHT_AT_ONCE) {
            usleep((useconds_t)((TAUGHT_AT_ONCE - due) * 1000000 / TAUGHT_PER_S));
            continue;
        }
        due = due < MOST_AT_ONCE ? due : MOST_AT_ONCE;
        link_exchange(&teacher->link, &teacher->workload, write_learn, due);
        taught += due;
    }
    teacher->taught_per_s = (double)taught / (now_s() - started);
    return NULL;
}

static void compare_tail(struct bench *bench, const struct scoring *scoring, double median_us)
{
    struct teacher teacher = {.link = link_open(&bench->blpd),
                              .workload =
                                  workload_new(FIELDS, random_next(&bench->workload.random))};
    struct link link = link_open(&bench->blpd);
    samples scores = {0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, teach, &teacher) != 0) {
        give_up("cannot start a thread");
    }
    for (double end = now_s() + TEACHING_S; now_s() < end;) {
        time_trips(&link, &bench->workload, scoring->write, &scores);
    }
    teacher.dismissed = true;
    pthread_join(thread, NULL);
    link_exchange(&link, &bench->workload, write_sync, 1);

    char name[128];
    snprintf(name, sizeof name, "99th percentile %s while taught %.0f/s, beside that median",
             scoring->name, teacher.taught_per_s);
    print_ratio(name, " µs", quantile(&scores, 0.99), median_us, AT_MOST, 10);
    free(scores.items);
    link_close(&link);
    link_close(&teacher.link);
    workload_free(&teacher.workload);
}

static double parse_s(struct workload *workload, request_writer *write)
{
    struct buffer lines = {0};
    for (int i = 0; i < FLOOD_REQUESTS; i++) {
        write(workload, &lines);
    }
    double started = now_s();
    for (const char *line = lines.data, *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        cJSON *json = cJSON_ParseWithLength(line, (size_t)(end - line));
        if (json == NULL) {
            give_up("cJSON cannot parse a request");
        }
        cJSON_Delete(json);
    }
    double seconds = now_s() - started;
    buffer_free(&lines);
    return seconds;
}

static void print_rates(const char *name, samples *blpd_s, samples *peer_s)
{
    print_ratio(name, "/s", FLOOD_REQUESTS / quantile(blpd_s, 0.5),
                FLOOD_REQUESTS / quantile(peer_s, 0.5), AT_LEAST, 0.5);
    free(blpd_s->items);
    free(peer_s->items);
}

static void compare_scoring_rates(struct bench *bench, const struct scoring *scoring)
{
    struct flood flood = {scoring->write, FLOOD_REQUESTS, .clients = 1, .in_flight = 256};
    samples blpd = {0};
    samples cjson = {0};
    for (int round = 0; round < ROUNDS; round++) {
        VEC_PUSH(&cjson, parse_s(&bench->workload, scoring->write));
        VEC_PUSH(&blpd, flood_s(&bench->blpd, &bench->workload, flood));
    }
    char name[128];
    snprintf(name, sizeof name, "Pipelined %s, beside cJSON parsing", scoring->name);
    print_rates(name, &blpd, &cjson);
}

static void compare_with_a_fact(struct bench *bench)
{
    static const char *const CHANGES[] = {"{\"op\":\"assert\",\"facts\":[\"watched(v1)\"]}",
                                          "{\"op\":\"retract\",\"facts\":[\"watched(v1)\"]}"};
    struct flood flood = {write_score, FLOOD_REQUESTS, .clients = 1, .in_flight = 256};
    struct link link = link_open(&bench->blpd);
    samples seconds[2] = {0};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        link_ask(&link, CHANGES[turn % 2]);
        link_ask(&link, "{\"op\":\"sync\"}");
        VEC_PUSH(&seconds[turn % 2], flood_s(&bench->blpd, &bench->workload, flood));
    }
    print_ratio("Pipelined score with one lasting fact, beside none", "/s",
                FLOOD_REQUESTS / quantile(&seconds[0], 0.5),
                FLOOD_REQUESTS / quantile(&seconds[1], 0.5), AT_LEAST, 0.9);
    free(seconds[0].items);
    free(seconds[1].items);
    link_close(&link);
}

static void compare_learning_rates(struct bench *bench)
{
    samples blpd = {0};
    samples redis = {0};
    for (int round = 0; round < ROUNDS; round++) {
        VEC_PUSH(&redis, flood_s(&bench->redis, &bench->workload,
                                 four_clients(write_xadd, FLOOD_REQUESTS)));
        VEC_PUSH(&blpd, flood_s(&bench->blpd, &bench->workload,
                                four_clients(write_learn, FLOOD_REQUESTS)));
    }
    print_rates("Pipelined learn, on disk and learned, beside Redis XADD", &blpd, &redis);
}

int main(void)
{
    if (!redis_is_installed()) {
        puts("The socket benchmark is skipped, since redis-server is not installed.");
        return 0;
    }
    struct bench bench = {subject_new(BLPD), subject_new(REDIS), workload_new(FIELDS, 1)};
    train(&bench);
    print_heading("blpd", "Beside");
    for (size_t i = 0; i < COUNT_OF(SCORINGS); i++) {
        compare_tail(&bench, &SCORINGS[i], compare_round_trips(&bench, &SCORINGS[i]));
    }
    for (size_t i = 0; i < COUNT_OF(SCORINGS); i++) {
        compare_scoring_rates(&bench, &SCORINGS[i]);
    }
    compare_with_a_fact(&bench);
    compare_learning_rates(&bench);
    subject_free(&bench.blpd);
    subject_free(&bench.redis);
    workload_free(&bench.workload);
    return 0;
}
