/* A hub and four gates on three NATS servers, beside a lone daemon. All share this machine's
 * processors and its disk. The two sides of a ratio take turns, and a rate is the median of the
 * rounds. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/rig/figures.h"
#include "bench/rig/link.h"
#include "formats/json/read.h"

enum { NODES = 3, GATES = 4, IDLE_GATES = 48, FIELDS = 20, ROUNDS = 5, FLOOD_REQUESTS = 100000 };
enum { TRIP_ROUNDS = 40, TRIPS_PER_ROUND = 500, APPROVALS = 20, MOST_WORDS = 16, PATIENCE_S = 300 };

struct words {
    const char *list[MOST_WORDS];
    struct buffer text; /* which they point into */
};

struct bench {
    struct subject nodes[NODES], hub, gates[IDLE_GATES], lone;
    struct words words[NODES + 1 + IDLE_GATES];
    struct buffer servers;
    size_t started;
    struct workload workload;
};

static int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) != 0) {
        give_up("cannot find a free port");
    }
    close(listener);
    return ntohs(address.sin_port);
}

/* With the arguments that have been written into the next text, between spaces. */
static struct subject start(struct bench *bench, enum server_kind kind)
{
    struct words *words = &bench->words[bench->started++];
    char *rest = words->text.data;
    for (size_t i = 0; rest != NULL; i++) {
        words->list[i] = strsep(&rest, " ");
    }
    return subject_with(kind, words->list);
}

static struct subject start_member(struct bench *bench, const char *role)
{
    buffer_printf(&bench->words[bench->started].text,
                  "--set fleet.role=%s --set fleet.name=d%zu --set fleet.servers=%s", role,
                  bench->started, bench->servers.data);
    return start(bench, BLPD);
}

static void start_fleet(struct bench *bench)
{
    struct buffer routes = {0};
    int ports[NODES][2];
    for (size_t i = 0; i < NODES; i++) {
        buffer_printf(&bench->servers, "%snats://127.0.0.1:%d", i > 0 ? "," : "",
                      ports[i][0] = free_port());
        buffer_printf(&routes, "%snats://127.0.0.1:%d", i > 0 ? "," : "",
                      ports[i][1] = free_port());
    }
    for (size_t i = 0; i < NODES; i++) {
        buffer_printf(&bench->words[i].text,
                      "-js -sd . -a 127.0.0.1 -p %d -n n%zu --cluster_name bench"
                      " --cluster nats://127.0.0.1:%d --routes %s",
                      ports[i][0], i, ports[i][1], routes.data);
        bench->nodes[i] = start(bench, NATS);
    }
    bench->hub = start_member(bench, "hub");
    for (size_t i = 0; i < GATES; i++) {
        bench->gates[i] = start_member(bench, "gate");
    }
    buffer_free(&routes);
}

/* A number in the reply, or in its member `fleet`. */
static double ask(const struct subject *subject, const char *line, bool of_fleet, const char *key)
{
    struct link link = link_open(subject);
    cJSON *reply = cJSON_Parse(link_ask(&link, line));
    if (!cJSON_IsTrue(json_member(reply, "ok"))) {
        give_up("a daemon answered %s", link.in.data);
    }
    double number = reply_number(of_fleet ? json_member(reply, "fleet") : reply, key);
    cJSON_Delete(reply);
    link_close(&link);
    return number;
}

static const char STATUS[] = "{\"op\":\"status\"}";
static const char SYNC[] = "{\"op\":\"sync\"}";

static void await_gate(const struct subject *gate, bool of_fleet, const char *key, double wanted)
{
    double deadline = now_s() + PATIENCE_S;
    ask(gate, SYNC, false, "examples");
    while (ask(gate, STATUS, of_fleet, key) != wanted) {
        if (now_s() > deadline) {
            give_up("a gate's %s did not become %.0f; see %s/log", key, wanted, gate->folder);
        }
        usleep(5000);
    }
}

static void await_gates(const struct bench *bench, bool of_fleet, const char *key, double wanted)
{
    for (size_t i = 0; i < GATES; i++) {
        await_gate(&bench->gates[i], of_fleet, key, wanted);
    }
}

/* Returns the hub's examples. */
static double drain(const struct bench *bench)
{
    await_gates(bench, true, "backlog", 0);
    return ask(&bench->hub, SYNC, false, "examples");
}

static void settle(const struct bench *bench)
{
    drain(bench);
    await_gates(bench, true, "seq", ask(&bench->hub, STATUS, true, "seq"));
}

static double servers_cpu_s(const struct bench *bench)
{
    double sum = 0;
    for (size_t i = 0; i < NODES; i++) {
        sum += subject_cpu_s(&bench->nodes[i]);
    }
    return sum;
}

struct costs {
    double hub_us, servers_us, per_s;
};

/* Until the hub has committed and learned them all. */
static struct costs compare_rates(struct bench *bench, const char *name, request_writer *write)
{
    struct flood flood = {write, FLOOD_REQUESTS, .clients = GATES, .in_flight = 64};
    samples fleet = {0};
    samples lone = {0};
    struct costs costs = {-subject_cpu_s(&bench->hub), .servers_us = -servers_cpu_s(bench)};
    for (int round = 0; round < ROUNDS; round++) {

        VEC_PUSH(&lone, flood_s(&bench->lone, &bench->workload, flood));

        double started = now_s();
        flood_spread_s(bench->gates, GATES, &bench->workload, flood);
        double examples = drain(bench);
        VEC_PUSH(&fleet, now_s() - started);
        if (examples != ask(&bench->lone, SYNC, false, "examples")) {
            give_up("the hub has not learned as many examples as the lone daemon");
        }
        settle(bench);
    }
    costs = (struct costs){
        (costs.hub_us + subject_cpu_s(&bench->hub)) * 1e6 / (ROUNDS * FLOOD_REQUESTS),
        (costs.servers_us + servers_cpu_s(bench)) * 1e6 / (ROUNDS * FLOOD_REQUESTS),
        FLOOD_REQUESTS / quantile(&fleet, 0.5)};
    print_ratio(name, "/s", costs.per_s, FLOOD_REQUESTS / quantile(&lone, 0.5), AT_LEAST, 1.0 / 3);
    free(fleet.items);
    free(lone.items);
    return costs;
}

static void compare_round_trips(struct bench *bench, const char *name, request_writer *write)
{
    struct link links[] = {link_open(&bench->gates[0]), link_open(&bench->lone)};
    samples trips_us[2] = {0};
    for (size_t turn = 0; turn < (size_t)2 * TRIP_ROUNDS; turn++) {
        for (int i = 0; i < TRIPS_PER_ROUND; i++) {
            VEC_PUSH(&trips_us[turn % 2],
                     1e6 * link_exchange(&links[turn % 2], &bench->workload, write, 1));
        }
        link_exchange(&links[turn % 2], &bench->workload, write_sync, 1);
        drain(bench); /* or the lone daemon would meet the fleet's work */
    }
    print_ratio(name, " µs", quantile(&trips_us[0], 0.5), quantile(&trips_us[1], 0.5), AT_MOST,
                1.2);
    for (size_t i = 0; i < 2; i++) {
        free(trips_us[i].items);
        link_close(&links[i]);
    }
}

/* From the request at the hub until the last gate scores with the model. Labels have just come, so
 * other changes are on their way too. */
static void time_approvals(struct bench *bench)
{
    samples delays = {0};
    double model = ask(&bench->hub, STATUS, false, "model");
    for (int i = 0; i < APPROVALS; i++) {
        flood_spread_s(bench->gates, GATES, &bench->workload,
                       (struct flood){write_learn, 1000, GATES, 64});
        char line[96];
        snprintf(line, sizeof line,
                 "{\"op\":\"approve\",\"by\":\"a\",\"force\":true,\"model\":%.0f}",
                 model - 1 + i % 2);
        double started = now_s();
        await_gates(bench, false, "model", ask(&bench->hub, line, false, "model"));
        VEC_PUSH(&delays, now_s() - started);
    }
    print_bounded("Slowest of 20 approvals, until all four gates serve it", " s",
                  quantile(&delays, 1), 2);
    free(delays.items);
}

/* What a gate costs by being there, with its share of the fixed costs. */
static struct costs idle_costs(struct bench *bench)
{
    enum { IDLE_S = 10 };
    settle(bench);
    double seq = ask(&bench->hub, STATUS, true, "seq");
    for (size_t i = GATES; i < IDLE_GATES; i++) {
        bench->gates[i] = start_member(bench, "gate");
        await_gate(&bench->gates[i], true, "seq", seq);
    }
    struct costs before = {subject_cpu_s(&bench->hub), .servers_us = servers_cpu_s(bench)};
    sleep(IDLE_S);
    double scale = 1e6 / (IDLE_S * IDLE_GATES);
    return (struct costs){scale * (subject_cpu_s(&bench->hub) - before.hub_us),
                          .servers_us = scale * (servers_cpu_s(bench) - before.servers_us)};
}

int main(void)
{
    if (access("/usr/sbin/nats-server", X_OK) != 0) {
        puts("The fleet's benchmark is skipped, since nats-server is not installed.");
        return 0;
    }
    struct bench bench = {.lone = subject_new(BLPD), .workload = workload_new(FIELDS, 1)};
    start_fleet(&bench);
    ask(&bench.hub, SYNC, false, "examples");
    settle(&bench);
    print_heading("Fleet", "Lone daemon");
    struct costs label = compare_rates(
        &bench, "Pipelined learn at four gates, until the hub has learned it", write_learn);
    compare_round_trips(&bench, "Median score at a gate", write_score);
    compare_round_trips(&bench, "Median score with an id at a gate", write_score_with_id);
    struct costs decision = compare_rates(
        &bench, "Pipelined score with an id at four gates, until the hub has stored it",
        write_score_with_id);
    time_approvals(&bench);
    struct costs idle = idle_costs(&bench);
    printf("\n| Processor time | The hub | The three servers |\n|---|--:|--:|\n"
           "| A decision | %.0f µs | %.0f µs |\n| An example | %.0f µs | %.0f µs |\n"
           "| A second of a gate at rest, among %d | %.0f µs | %.0f µs |\n",
           decision.hub_us, decision.servers_us, label.hub_us, label.servers_us, IDLE_GATES,
           idle.hub_us, idle.servers_us);
    for (size_t i = 0; i < IDLE_GATES; i++) {
        subject_free(&bench.gates[i]);
    }
    for (size_t i = 0; i < NODES; i++) {
        subject_free(&bench.nodes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(bench.words); i++) {
        buffer_free(&bench.words[i].text);
    }
    buffer_free(&bench.servers);
    subject_free(&bench.hub);
    subject_free(&bench.lone);
    workload_free(&bench.workload);
    return 0;
}
