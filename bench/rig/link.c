#include "bench/rig/link.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/rig/figures.h"

enum { PATIENCE_MS = 300000 };

struct link link_open(const struct subject *subject)
{
    struct link link = {.socket = subject_connect(subject)};
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    setsockopt(link.socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    buffer_puts(&link.in, "");
    return link;
}

void link_close(struct link *link)
{
    close(link->socket);
    buffer_free(&link->in);
    buffer_free(&link->out);
}

static void queue(struct link *link, struct workload *workload, request_writer *write, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write(workload, &link->out);
    }
    link->awaited += count;
}

static void transmit(struct link *link, int flags)
{
    if (link->out.length == 0) {
        return;
    }
    ssize_t sent = send(link->socket, link->out.data, link->out.length, flags | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) {
        give_up("cannot send: %s", strerror(errno));
    }
    buffer_consume(&link->out, sent > 0 ? (size_t)sent : 0);
}

static void receive(struct link *link)
{
    char bytes[65536];
    ssize_t length = recv(link->socket, bytes, sizeof bytes, 0);
    if (length <= 0) {
        give_up("a server has stopped answering");
    }
    buffer_append(&link->in, bytes, (size_t)length);
}

/* A repeated id, or a decision that was not logged, would be less work than is claimed. */
static bool is_refusal(const char *line, size_t length)
{
    static const char refused[] = "{\"ok\":false";
    static const char *const endings[] = {"\"duplicate\":true}", "\"logged\":false}"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t size = strlen(endings[i]);
        if (length >= size && memcmp(line + length - size, endings[i], size) == 0) {
            return true;
        }
    }
    return line[0] == '-' || strncmp(line, "$-", 2) == 0 ||
           strncmp(line, refused, strlen(refused)) == 0;
}

static void count_replies(struct link *link)
{
    char *line = link->in.data;
    for (char *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        if (is_refusal(line, (size_t)(end - line))) {
            give_up("a server answered %.*s", (int)(end - line), line);
        }
        link->awaited -= line[0] != '$'; /* Redis puts a value's length on the line before it */
    }
    buffer_consume(&link->in, (size_t)(line - link->in.data));
}

double link_exchange(struct link *link, struct workload *workload, request_writer *write,
                     size_t count)
{
    buffer_truncate(&link->in, 0);
    queue(link, workload, write, count);
    double started = now_s();
    transmit(link, 0);
    while (link->awaited > 0) {
        receive(link);
        count_replies(link);
    }
    return now_s() - started;
}

const char *link_ask(struct link *link, const char *line)
{
    buffer_truncate(&link->in, 0);
    buffer_printf(&link->out, "%s\n", line);
    transmit(link, 0);
    while (strchr(link->in.data, '\n') == NULL) {
        receive(link);
    }
    return link->in.data;
}

static void pump(struct link *links, struct workload *workload, struct flood flood)
{
    struct pollfd *watched = mem_alloc(flood.clients, sizeof *watched);
    for (size_t unsent = flood.requests, unanswered = flood.requests; unanswered > 0;) {
        for (size_t i = 0; i < flood.clients; i++) {
            size_t room = flood.in_flight - links[i].awaited;
            size_t count = room < unsent ? room : unsent;
            queue(&links[i], workload, flood.write, count);
            unsent -= count;
            transmit(&links[i], MSG_DONTWAIT);
            watched[i] = (struct pollfd){links[i].socket,
                                         links[i].out.length > 0 ? POLLIN | POLLOUT : POLLIN, 0};
        }
        if (poll(watched, flood.clients, PATIENCE_MS) <= 0) {
            give_up("a server has stopped answering");
        }
        for (size_t i = 0; i < flood.clients; i++) {
            size_t before = links[i].awaited;
            if (watched[i].revents & ~POLLOUT) {
                receive(&links[i]);
                count_replies(&links[i]);
            }
            unanswered -= before - links[i].awaited;
        }
    }
    free(watched);
}

double flood_s(const struct subject *subject, struct workload *workload, struct flood flood)
{
    return flood_spread_s(subject, 1, workload, flood);
}

double flood_spread_s(const struct subject *subjects, size_t count, struct workload *workload,
                      struct flood flood)
{
    struct link *links = mem_alloc(flood.clients, sizeof *links);
    for (size_t i = 0; i < flood.clients; i++) {
        links[i] = link_open(&subjects[i % count]);
    }
    double started = now_s();
    pump(links, workload, flood);
    if (subjects->kind == BLPD) {
        link_exchange(links, workload, write_sync, 1);
    }
    double seconds = now_s() - started;
    for (size_t i = 0; i < flood.clients; i++) {
        link_close(&links[i]);
    }
    free(links);
    return seconds;
}
