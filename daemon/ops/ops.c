#include "daemon/ops/ops.h"

#include "base/text.h"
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

static const struct op {
    const char *name;
    op_handler *handle;
    unsigned roles; /* any one will do */
    const char *const *keys;
} OPS[] = {
    {"score", op_score, SCORING, KEYS(SITUATION_KEY_NAMES, "explain", "observe", "clock")},
    {"learn", op_learn, LABELLING, KEYS(SITUATION_KEY_NAMES, "clock")},
    {"label", op_label, LABELLING, KEYS("id", "label", "by", "note")},
    {"assert", op_assert, LABELLING, KEYS("facts")},
    {"retract", op_retract, LABELLING, KEYS("facts")},
    {"sync", op_sync, ANY_ROLE, NULL},
    {"status", op_status, ANY_ROLE, NULL},
    {"console", op_console, ANY_ROLE, KEYS("by", "seconds")},
    {"query", op_query, READING, KEYS(SITUATION_KEY_NAMES, "atom", "explain")},
    {"report", op_report, READING, KEYS("at", "approval")},
    {"model", op_model, READING, KEYS("model")},
    {"history", op_history, READING, KEYS("from", "to", "after", "id", "limit", "related")},
    {"queue", op_queue, READING, KEYS("limit", "after", "why")},
    {"subscribe", op_subscribe, READING, KEYS("topics")},
    {"approve", op_approve, ADMINISTERING, KEYS("by", "note", "model", "force")},
    {"rollback", op_rollback, ADMINISTERING, KEYS("by", "note")},
    {"backup", op_backup, ADMINISTERING, KEYS("name")},
    {"forget", op_forget, ADMINISTERING, KEYS("entity")},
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

struct job *ops_handle(struct server *server, struct client *client, const char *line,
                       size_t length, struct buffer *out)
{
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
    arena_reset(&server->request_arena);
    buffer_free(&tag);
    if (request.job != NULL) {
        client->added_to = request.job->charge > 0 ? BACKLOG_LEARNING : BACKLOG_NONE;
    } else {
        client->added_to =
            server->for_writer.last != last_for_writer ? BACKLOG_DECISIONS : BACKLOG_NONE;
    }
    return request.job;
}
