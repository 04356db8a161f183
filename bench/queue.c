/* How long the queue, and an item's history, take with a million decisions stored.
 * Usage: bench_queue [DECISIONS]. */
#include <signal.h>
#include <stdio.h>

#include "base/number.h"
#include "bench/rig/figures.h"
#include "bench/rig/link.h"

enum { FIELDS = 20, LESSONS = 20000, TRIES = 21, LEAST_DECISIONS = 1000 };
static const double GOAL_MS = 50;

static double ask_ms(struct link *link, const char *request)
{
    double started = now_s();
    if (strstr(link_ask(link, request), "\"summary\"") == NULL) {
        give_up("there was no item for %s", request);
    }
    return 1e3 * (now_s() - started);
}

static void print_median(struct link *link, const char *name, const char *request)
{
    samples taken = {0};
    for (int i = 0; i < TRIES; i++) {
        VEC_PUSH(&taken, ask_ms(link, request));
    }
    print_bounded(name, " ms", quantile(&taken, 0.5), GOAL_MS);
    free(taken.items);
}

static void print_page_in_the_middle(struct link *link)
{
    static const char KEY[] = "\"decision\":";
    const char *last = NULL;
    for (const char *at = link_ask(link, "{\"op\":\"queue\",\"limit\":10000}");
         (at = strstr(at, KEY)) != NULL; at++) {
        last = at + strlen(KEY);
    }
    if (last == NULL) {
        give_up("the queue is empty");
    }
    char request[64];
    snprintf(request, sizeof request, "{\"op\":\"queue\",\"after\":%.*s}",
             (int)strspn(last, "0123456789"), last);
    print_median(link, "The 100 after the first 10,000", request);
}

int main(int argc, char **argv)
{
    uint64_t decisions = 1000000;
    if (argc > 2 || (argc == 2 && !number_parse_whole(argv[1], &decisions)) ||
        decisions < LEAST_DECISIONS) {
        fprintf(stderr, "Usage: bench_queue [DECISIONS], at least %d\n", LEAST_DECISIONS);
        return 2;
    }
    struct subject blpd = subject_new(BLPD);
    struct workload workload = workload_new(FIELDS, 1);
    flood_s(&blpd, &workload, (struct flood){write_learn, LESSONS, .clients = 1, .in_flight = 64});
    blpd.setting = "alarms.audit_share=0.05";
    subject_stop(&blpd, SIGTERM);
    subject_start(&blpd);
    flood_s(&blpd, &workload,
            (struct flood){write_score_with_id, decisions, .clients = 1, .in_flight = 256});

    struct link link = link_open(&blpd);
    print_heading("blpd", "Beside");
    print_median(&link, "The first 100 items of the queue", "{\"op\":\"queue\"}");
    print_median(&link, "The first 100 audits", "{\"op\":\"queue\",\"why\":\"audit\"}");
    print_page_in_the_middle(&link);
    link_ask(&link, "{\"op\":\"score\",\"id\":\"new\",\"data\":{\"sender\":{\"id\":\"s1\"}}}");
    link_ask(&link, "{\"op\":\"sync\"}");
    print_median(&link, "An item, with a search in vain for its entity",
                 "{\"op\":\"history\",\"id\":\"new\",\"related\":true}");
    link_close(&link);

    subject_stop(&blpd, SIGTERM);
    subject_start(&blpd);
    link = link_open(&blpd);
    link_ask(&link, "{\"op\":\"sync\"}");
    print_bounded("The first 100 items, once, after a restart", " ms",
                  ask_ms(&link, "{\"op\":\"queue\"}"), GOAL_MS);
    link_close(&link);
    subject_free(&blpd);
    workload_free(&workload);
    return 0;
}
