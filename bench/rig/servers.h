/* Servers of the benchmark's own, each in a new folder under $TMPDIR or else /var/tmp, which is
 * likelier than /tmp to be on a real disk. They die with the benchmark, and one that fails leaves
 * its folder to be looked at. */
#ifndef BENCH_RIG_SERVERS_H
#define BENCH_RIG_SERVERS_H

#include <stdbool.h>
#include <sys/types.h>

enum server_kind { BLPD, REDIS, NATS };

struct subject {
    enum server_kind kind;
    char folder[96];
    pid_t pid;
    const char *setting;          /* KEY=VALUE for blpd's next start, or NULL */
    const char *const *arguments; /* more of them, ending in NULL; or NULL. It borrows them */
};

bool redis_is_installed(void);

/* Starts the blpd that lies beside this program, or the redis-server on the path. */
struct subject subject_new(enum server_kind kind);
/* The same with more arguments. NATS has no others, and no socket. */
struct subject subject_with(enum server_kind kind, const char *const *arguments);

/* Starts it again, on the files that it left. */
void subject_start(struct subject *subject);
/* Returns once it has gone. */
void subject_stop(struct subject *subject, int signal_number);
/* Kills it and deletes its folder. */
void subject_free(struct subject *subject);

/* A socket to it, as soon as it listens. */
int subject_connect(const struct subject *subject);
double subject_peak_mebibytes(const struct subject *subject);

/* Processor time so far, in all its threads. */
double subject_cpu_s(const struct subject *subject);

#endif
