/* What a large knowledge base costs the daemon: each figure is beside that for a tenth of the
 * facts. Usage: bench_facts [FACTS], which is by default just under limits.facts. */
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "base/number.h"
#include "bench/rig/figures.h"
#include "bench/rig/link.h"

enum { LEAST_FACTS = 100000, MOST_FACTS = 4990000, CHANGES = 200 };

/* Of all its threads. A change waits for the disk and for the next snapshot, and those waits would
 * hide the work. */
static double cpu_us(const struct subject *blpd)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(blpd->pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        give_up("cannot read the daemon's clock");
    }
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

/* All have one predicate. Half share a sender, and the rest are about ten to a sender. */
static void print_fact(struct buffer *out, size_t number)
{
    size_t sender = number % 2 == 0 ? 0 : hash_mix(number) % (number / 20 + 1);
    buffer_printf(out, "sent_by(c%zu, s%zu)", number, sender);
}

static void print_change(struct buffer *out, const char *op, size_t first, size_t count)
{
    buffer_printf(out, "{\"op\":\"%s\",\"facts\":[", op);
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, i > 0 ? ",\"" : "\"");
        print_fact(out, first + i);
        buffer_put(out, '"');
    }
    buffer_puts(out, "]}");
}

/* What has been sent, since a request_writer has no argument for it. */
static size_t facts_sent, facts_per_request;

static void write_assert(struct workload *unused, struct buffer *out)
{
    (void)unused;
    print_change(out, "assert", facts_sent, facts_per_request);
    buffer_put(out, '\n');
    facts_sent += facts_per_request;
}

/* Returns once scores see every change, and gives up unless they see this of the fact. */
static void await_fact(struct link *link, size_t number, bool there)
{
    struct buffer query = {0};
    buffer_puts(&query, "{\"op\":\"query\",\"atom\":\"");
    print_fact(&query, number);
    buffer_puts(&query, "\"}");
    link_ask(link, "{\"op\":\"sync\"}");
    const char *reply = link_ask(link, query.data);
    if (strstr(reply, there ? "\"true\":1" : "\"true\":0") == NULL) {
        give_up("%s was answered with %s", query.data, reply);
    }
    buffer_free(&query);
}

static double socket_load_us(size_t facts, size_t per_request)
{
    struct subject blpd = subject_new(BLPD);
    facts_sent = 0;
    facts_per_request = per_request;
    flood_s(&blpd, NULL,
            (struct flood){write_assert, facts / per_request, 1, 1 + 255 / per_request});
    double each_us = cpu_us(&blpd) / (double)facts_sent;
    subject_free(&blpd);
    return each_us;
}

struct base {
    struct subject blpd;
    struct link link;
    size_t facts;
    double load_us;             /* of CPU, for each fact */
    samples cpu_us[2], wall_ms; /* the first for `assert` and for `retract` */
};

static struct base load_from_file(size_t facts)
{
    struct base base = {subject_new(BLPD), .facts = facts};
    subject_stop(&base.blpd, SIGKILL);
    struct buffer text = {0};
    for (size_t i = 0; i < facts; i++) {
        print_fact(&text, i);
        buffer_puts(&text, ".\n");
    }
    char path[sizeof base.blpd.folder + 16];
    snprintf(path, sizeof path, "%s/facts.pl", base.blpd.folder);
    FILE *file = fopen(path, "we");
    if (file == NULL || fputs(text.data, file) < 0 || fclose(file) != 0) {
        give_up("cannot write %s", path);
    }
    buffer_free(&text);
    base.blpd.setting = "knowledge.facts=facts.pl";
    subject_start(&base.blpd);
    base.link = link_open(&base.blpd);
    await_fact(&base.link, facts - 1, true);
    base.load_us = cpu_us(&base.blpd) / (double)facts;
    return base;
}

static void time_change(struct base *base, size_t turn, bool retract)
{
    struct buffer request = {0};
    size_t number = retract ? turn * (base->facts / CHANGES - 1) : base->facts + turn;
    print_change(&request, retract ? "retract" : "assert", number, 1);
    double started_s = now_s();
    double started_us = cpu_us(&base->blpd);
    link_ask(&base->link, request.data);
    await_fact(&base->link, number, !retract);
    VEC_PUSH(&base->cpu_us[retract], cpu_us(&base->blpd) - started_us);
    VEC_PUSH(&base->wall_ms, 1e3 * (now_s() - started_s));
    buffer_free(&request);
}

/* The two take turns, so that a busy moment falls on both. */
static void measure_changes(size_t facts)
{
    struct base both[] = {load_from_file(facts), load_from_file(facts / 10)};
    for (size_t turn = 0; turn < CHANGES; turn++) {
        for (size_t i = 0; i < 4; i++) {
            time_change(&both[i % 2], turn, i >= 2);
        }
    }
    const char *names[] = {"CPU time of one `assert`, until scores see it",
                           "The same for `retract`"};
    for (size_t i = 0; i < 2; i++) {
        print_ratio(names[i], " µs", quantile(&both[0].cpu_us[i], 0.5),
                    quantile(&both[1].cpu_us[i], 0.5), AT_MOST, 2);
    }
    print_ratio("Elapsed time of either", " ms", quantile(&both[0].wall_ms, 0.5),
                quantile(&both[1].wall_ms, 0.5), AT_MOST, 2);
    print_ratio("CPU time per fact loaded from `knowledge.facts`", " µs", both[0].load_us,
                both[1].load_us, AT_MOST, 2);
    for (size_t i = 0; i < 2; i++) {
        link_close(&both[i].link);
        subject_free(&both[i].blpd);
        free(both[i].cpu_us[0].items);
        free(both[i].cpu_us[1].items);
        free(both[i].wall_ms.items);
    }
}

int main(int argc, char **argv)
{
    uint64_t facts = MOST_FACTS;
    if (argc > 2 || (argc == 2 && !number_parse_whole(argv[1], &facts)) || facts < LEAST_FACTS ||
        facts > MOST_FACTS) {
        fprintf(stderr, "Usage: bench_facts [FACTS], from %d to %d\n", LEAST_FACTS, MOST_FACTS);
        return 2;
    }
    print_heading("All the facts", "A tenth");
    measure_changes(facts);
    print_ratio("The same through the socket, 1,000 to a request", " µs",
                socket_load_us(facts, 1000), socket_load_us(facts / 10, 1000), AT_MOST, 2);
    print_ratio("The same, one to a request", " µs", socket_load_us(facts, 1),
                socket_load_us(facts / 10, 1), AT_MOST, 2);
    return 0;
}
