/* One client for both blpd and Redis. It checks every reply, and gives up at a refusal. */
#ifndef BENCH_RIG_LINK_H
#define BENCH_RIG_LINK_H

#include "bench/rig/servers.h"
#include "bench/rig/workload.h"

struct link {
    int socket;
    struct buffer in, out;
    size_t awaited; /* replies */
};

struct link link_open(const struct subject *subject);
void link_close(struct link *link);

/* Sends `count` requests at once, and returns the seconds until the last reply. */
double link_exchange(struct link *link, struct workload *workload, request_writer *write,
                     size_t count);
/* The reply to one line of blpd's protocol. It lasts until the link is next used. */
const char *link_ask(struct link *link, const char *line);

struct flood {
    request_writer *write;
    size_t requests; /* in all */
    size_t clients;
    size_t in_flight; /* on each */
};

/* Returns the seconds until the last reply, and for blpd until a `sync` after it. */
double flood_s(const struct subject *subject, struct workload *workload, struct flood flood);

/* The same, with the clients spread over so many subjects. Only the first gets the `sync`. */
double flood_spread_s(const struct subject *subjects, size_t count, struct workload *workload,
                      struct flood flood);

#endif
