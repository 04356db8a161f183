/* What the ops work on, and the loop's end of the pipeline. It knows no transport. Only the loop's
 * thread may call. */
#ifndef DAEMON_OPS_SERVER_H
#define DAEMON_OPS_SERVER_H

#include "daemon/access/signins.h"
#include "daemon/ops/events.h"
#include "daemon/ops/feed_status.h"
#include "daemon/work/pipeline.h"
#include "report/fleet.h"

/* A transport's callback for when replies have been delivered, or paused clients may have room. */
struct waker {
    void (*wake)(void *context);
    void *context;
};

struct server {
    uv_loop_t *loop;
    struct pipeline *pipeline;
    uv_async_t wakeup; /* sent when the loop's mailbox has jobs */
    bool is_serving;   /* from when the snapshots reflect the settings, until a stop begins */

    struct config config; /* what the detectors have in common */
    served_detectors detectors;
    uint64_t secret;             /* decides which ids are audited */
    uint64_t learned_seq;        /* of the last entry that the snapshots reflect */
    VEC(char *) being_forgotten; /* the names of the requests to forget that await their replies */
    struct arena request_arena;
    struct buffer spooled, event_record; /* scratch */
    struct served_detector *observed;    /* by the latest request, until that is settled */
    struct jobs for_writer; /* gathered during a turn, so that the writer is woken once */
    struct job *open_run;   /* among those, the one that more events may join; or NULL */
    uint64_t run_end;       /* the count of events that the next of them would make */

    /* Transports add themselves to these. */
    VEC(struct waker) wakers;
    subscribers subscribers;
    feed_statuses feeds;
    signins signins;
    struct fleet_view fleet;
    char http_address[64]; /* HOST:PORT for links to the console; empty without HTTP */
    uint64_t connections, requests, refusals[ERROR_CODES]; /* for the metrics */
};

void server_init(struct server *server, uv_loop_t *loop, struct pipeline *pipeline);
/* Before the workers start. `roster` is as of entry `seq`. */
bool server_open(struct server *server, const struct setup *setup, struct store *store,
                 const struct roster *roster, uint64_t seq, struct error *error);
/* Adopts the settings, and empties `texts`, which has an item for each of the setup's detectors. */
void server_configure(struct server *server, const struct setup *setup, struct texts *texts);
/* Once the loop has closed. */
void server_free(struct server *server);

/* Takes over a request's job. Its reply will be delivered to `awaiter`. */
void server_submit(struct server *server, struct job *job, struct awaiter *awaiter);
/* Gathers the traffic that has not been recorded, for the writer. */
void server_record_traffic(struct server *server);
/* Has the writer trim the database, and make up for earlier failures. */
void server_request_upkeep(struct server *server);
/* Hands the writer what has been gathered for it. */
void server_post(struct server *server);
/* What `status` or the report says of the fleet, if there is one. */
void server_fleet_to_json(const struct server *server, const struct served_detector *detector,
                          bool may_name_ids, struct json *json, const char *key);

/* Calls the wakers. */
void server_wake(struct server *server);

#endif
