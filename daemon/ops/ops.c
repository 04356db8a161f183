#include "daemon/ops/ops.h"

#include "base/text.h"
#include "daemon/ops/observing.h"
#include "daemon/ops/request.h"
#include "formats/json/quick.h"
#include "formats/situation.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    SCORING = 1 << MAY_SCORE,
    LABELLING = 1 << MAY_LABEL,
    READING = 1 << MAY_READ,
    ADMINISTERING = 1 << MAY_ADMINISTER
};

/* In a fleet. A hub that another has kept out is taught nothing, since no gate would gain by it. */
enum { AT_HUB = 1 << 0, TEACHES = 1 << 1 };

static const struct op {
    const char *name;
    op_handler *handle;
    unsigned roles; /* any one will do */
    unsigned traits;
    const char *const *keys;
} OPS[] = {
    {"score", op_score, SCORING, 0, KEYS(SITUATION_KEY_NAMES, "explain", "observe", "clock")},
    {"learn", op_learn, LABELLING, TEACHES, KEYS(SITUATION_KEY_NAMES, "clock")},
    {"label", op_label, LABELLING, TEACHES, KEYS("id", "label", "by", "note")},
    {"assert", op_assert, LABELLING, AT_HUB | TEACHES, KEYS("facts")},
    {"retract", op_retract, LABELLING, AT_HUB | TEACHES, KEYS("facts")},
    {"sync", op_sync, ANY_ROLE, 0, NULL},
    {"status", op_status, ANY_ROLE, 0, NULL},
    {"console", op_console, ANY_ROLE, AT_HUB, KEYS("by", "seconds")},
    {"query", op_query, READING, 0, KEYS(SITUATION_KEY_NAMES, "atom", "explain")},
    {"report", op_report, READING, AT_HUB, KEYS("at", "approval")},
    {"model", op_model, READING, 0, KEYS("model")},
    {"history", op_history, READING, AT_HUB, KEYS("from", "to", "after", "id", "limit", "related")},
    {"queue", op_queue, READING, AT_HUB, KEYS("limit", "after", "why")},
    {"subscribe", op_subscribe, READING, 0, KEYS("topics")},
    {"approve", op_approve, ADMINISTERING, AT_HUB | TEACHES, KEYS("by", "note", "model", "force")},
    {"rollback", op_rollback, ADMINISTERING, AT_HUB | TEACHES, KEYS("by", "note")},
    {"backup", op_backup, ADMINISTERING, 0, KEYS("name")},
    {"forget", op_forget, ADMINISTERING, AT_HUB, KEYS("entity")},
};

static const struct op *find_op(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(OPS); i++) {
        if (strcmp(OPS[i].name, name) == 0) {
            return &OPS[i];
        }
    }
    struct nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(OPS); i++) {
        nearest_offer(&nearest, OPS[i].name);
    }
    error_set(error, ERROR_UNKNOWN_OP, "unknown op \"%.80s\"; the nearest is \"%s\"", name,
              nearest.best);
    return NULL;
}

static bool suits_the_fleet(const struct request *request, const struct op *op, struct error *error)
{
    return (!(op->traits & AT_HUB) || request_needs_hub(request, op->name, error)) &&
           (!(op->traits & TEACHES) || request->server->fleet.state != FLEET_REFUSED ||
            FAIL(error, ERROR_HUB_ONLY,
                 "%s belongs to the hub, and another daemon is this fleet's hub; ask that one",
                 op->name));
}

static bool dispatch(struct request *request, struct error *error)
{
    const char *name = NULL;
    const char *detector = NULL;
    if (!cJSON_IsObject(request->json)) {
        return JSON_WRONG_TYPE(request->json, "a JSON object", error);
    }
    if (!json_read_text(request->json, "op", &name, error) ||
        !json_read_text(request->json, "detector", &detector, error)) {
        return false;
    }
    const cJSON *tag = json_member(request->json, "tag");
    if (cJSON_IsNumber(tag) && !(fabs(tag->valuedouble) < 0x1p53)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a \"tag\" of 2^53 or more cannot be echoed exactly; send a string");
    }
    if (name == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "the request has no \"op\"");
    }
    const struct op *op = find_op(name, error);
    return op != NULL && caller_may(&request->client->caller, op->roles, op->name, error) &&
           suits_the_fleet(request, op, error) &&
           (request->detector = served_find(&request->server->detectors, detector, error)) !=
               NULL &&
           json_check_keys(request->json, KEYS("op", "tag", "detector"), op->keys, error) &&
           op->handle(request, error);
}

void ops_refuse(struct server *server, struct buffer *out, const char *tag,
                const struct error *error)
{
    server->refusals[error->code]++;
    reply_error(out, tag, error);
}

void ops_settle(struct server *server)
{
    observing_settle(server);
    arena_reset(&server->request_arena);
}

struct job *ops_answer(struct server *server, struct client *client, const char *line,
                       size_t length, struct buffer *out)
{
    ops_settle(server);
    struct error error;
    const cJSON *json = json_parse_quickly(line, length, &server->request_arena);
    json = json != NULL ? json : json_parse(line, length, &server->request_arena, &error);
    struct buffer tag = {0};
    const cJSON *tag_member = cJSON_IsObject(json) ? json_member(json, "tag") : NULL;
    if (tag_member != NULL) {
        json_copy(&(struct json){.out = &tag}, NULL, tag_member);
    }
    struct request request = {.server = server,
                              .client = client,
                              .json = json,
                              .arena = &server->request_arena,
                              .tag = tag.data,
                              .out = out};
    const struct job *last_for_writer = server->for_writer.last;
    server->requests++;
    if (json == NULL || !dispatch(&request, &error)) {
        ops_refuse(server, out, tag.data, &error);
    }
    buffer_free(&tag);
    if (request.job != NULL) {
        client->added_to = request.job->charge > 0 ? BACKLOG_LEARNING : BACKLOG_NONE;
    } else {
        client->added_to =
            server->for_writer.last != last_for_writer ? BACKLOG_DECISIONS : BACKLOG_NONE;
    }
    return request.job;
}

struct job *ops_handle(struct server *server, struct client *client, const char *line,
                       size_t length, struct buffer *out)
{
    struct job *job = ops_answer(server, client, line, length, out);
    ops_settle(server);
    return job;
}
