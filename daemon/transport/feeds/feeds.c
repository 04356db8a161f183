#include "daemon/transport/feeds/feeds.h"

#include <inttypes.h>

#include "daemon/system/clock.h"
#include "daemon/system/journal.h"

enum { REFUSAL_LOG_GAP_MS = 60000 };

bool feeds_check(const feed_configs *configs, struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < configs->count; i++) {
        struct converter converter;
        good = converter_init(&converter, &configs->items[i], error);
        converter_free(&converter);
    }
    return good;
}

static struct feed *feed_named(struct feeds *feeds, const char *name)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        if (strcmp(feeds->all.items[i]->config.name, name) == 0) {
            return feeds->all.items[i];
        }
    }
    struct feed *feed = mem_alloc(1, sizeof *feed);
    feed->status = (struct feed_status){&feed->config, .last_message_s = NAN};
    VEC_PUSH(&feeds->all, feed);
    return feed;
}

void feeds_configure(struct feeds *feeds, const feed_configs *configs)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        feeds->all.items[i]->is_configured = false;
    }
    feeds->server->feeds.count = 0;
    for (size_t i = 0; i < configs->count; i++) {
        struct feed *feed = feed_named(feeds, configs->items[i].name);
        converter_free(&feed->converter);
        feed->config = configs->items[i];
        converter_init(&feed->converter, &feed->config, &(struct error){0});
        feed->warnings_logged = 0;
        feed->is_configured = true;
        VEC_PUSH(&feeds->server->feeds, &feed->status);
    }
}

void answer_free(struct answer *answer)
{
    buffer_free(&answer->text);
    free(answer);
}

void feeds_free(struct feeds *feeds)
{
    for (size_t i = 0; i < feeds->all.count; i++) {
        struct feed *feed = feeds->all.items[i];
        for (struct answer *answer = feed->first, *next; answer != NULL; answer = next) {
            next = answer->next;
            answer_free(answer);
        }
        converter_free(&feed->converter);
        free(feed);
    }
    free(feeds->all.items);
    buffer_free(&feeds->payload);
    buffer_free(&feeds->request);
    buffer_free(&feeds->reply);
}

bool feeds_must_pause(struct feeds *feeds)
{
    struct pipeline *pipeline = feeds->server->pipeline;
    struct error refusal;
    return backpressure_pauses(pipeline, feeds->added_to, true) ||
           !backpressure_may_teach(pipeline, &refusal);
}

/* The text has the opening of the object, so this adds the reply's members and its end. */
static void complete(struct awaiter *awaiter, struct buffer *reply)
{
    struct answer *answer = (struct answer *)awaiter;
    buffer_put(&answer->text, ',');
    buffer_append(&answer->text, reply->data + 1, reply->length - strlen("{\n"));
    answer->is_ready = true;
}

static bool make_request(struct feeds *feeds, struct feed *feed, const struct message *message,
                         struct situation *situation, struct error *error)
{
    uint64_t limit = feeds->server->config.limits.line_bytes;
    if (message->payload == NULL || message->length > limit) {
        return FAIL(error, ERROR_LIMIT,
                    "the message has %zu bytes, and the limit is %" PRIu64 " (limits.line_bytes)",
                    message->length, limit);
    }
    buffer_truncate(&feeds->payload, 0);
    buffer_append(&feeds->payload, message->payload, message->length);
    buffer_truncate(&feeds->request, 0);
    bool good =
        converter_apply(&feed->converter, &feeds->payload, &feeds->request, situation, error);
    const struct warnings *warnings = &feed->converter.columns.warnings;
    while (feed->warnings_logged < warnings->count && feed->warnings_logged < WARNINGS_SHOWN) {
        journal(JOURNAL_WARNING, "feed %s: %s", feed->config.name,
                warnings->texts[feed->warnings_logged++]);
    }
    return good;
}

static struct answer *begin_answer(struct feeds *feeds, struct feed *feed,
                                   const struct message *message, const char *id)
{
    /* A batch of another client's may have failed, which need not hold up this one's next. */
    if (feeds->unanswered++ == 0 && !feeds->has_failed) {
        feeds->failures_seen = feeds->server->pipeline->refused_batches;
    }
    struct answer *answer = mem_alloc(1, sizeof *answer);
    *answer = (struct answer){{complete, feeds->failures_seen}, .receipt = message->receipt};
    *(feed->first != NULL ? &feed->last->next : &feed->first) = answer;
    feed->last = answer;

    struct json json = {.out = &answer->text};
    json_begin_object(&json, NULL);
    json_text(&json, "id", id);
    if (id == NULL) {
        json_text(&json, "topic", message->topic);
    }
    answer->reply_start = answer->text.length + 1;
    return answer;
}

void feed_count_repeat(struct feed *feed)
{
    feed->status.received++;
    feed->status.last_message_s = wall_clock_s();
    feed->status.outcomes[OUTCOME_DUPLICATE]++;
}

void feed_take(struct feeds *feeds, struct feed *feed, const struct message *message)
{
    struct server *server = feeds->server;
    struct situation situation = situation_empty();
    bool scores = feed->config.op == FEED_SCORE;
    struct client client = {.caller.roles = role_grants(scores ? MAY_SCORE : MAY_LABEL),
                            .situation = scores ? &situation : NULL};
    struct error error;
    bool good = make_request(feeds, feed, message, &situation, &error);
    struct answer *answer = begin_answer(feeds, feed, message, situation.id);
    struct job *job = NULL;
    buffer_truncate(&feeds->reply, 0);
    if (good) {
        job =
            ops_handle(server, &client, feeds->request.data, feeds->request.length, &feeds->reply);
    } else {
        server->requests++;
        ops_refuse(server, &feeds->reply, NULL, &error);
    }
    feed->status.received++;
    feed->status.last_message_s = wall_clock_s();
    feeds->added_to = client.added_to;
    if (job == NULL) {
        complete(&answer->awaiter, &feeds->reply);
        return;
    }
    answer->blocks = !job_is(job, JOB_TEACHES);
    feeds->blocking += answer->blocks;
    server_submit(server, job, &answer->awaiter);
}

/* The reply is the daemon's own, so its members are where reply_error puts them. */
static bool is_refusal(const char *reply, enum error_code *code)
{
    static const char start[] = "\"ok\":false,\"error\":{\"code\":\"";
    if (strncmp(reply, start, strlen(start)) != 0) {
        return false;
    }
    const char *name = reply + strlen(start);
    *code = 0;
    while (*code < ERROR_CODES - 1 &&
           strncmp(error_code_name(*code), name, strcspn(name, "\"")) != 0) {
        ++*code;
    }
    return true;
}

static void count(struct feeds *feeds, struct feed *feed, struct answer *answer)
{
    const char *reply = answer->text.data + answer->reply_start;
    enum error_code *code = &feed->status.last_error;
    if (!is_refusal(reply, code)) {
        bool repeats = feed->config.op != FEED_SCORE && strstr(reply, "\"duplicate\":true") != NULL;
        feed->status.outcomes[repeats ? OUTCOME_DUPLICATE : OUTCOME_ACCEPTED]++;
        return;
    }
    answer->may_succeed_later = *code == ERROR_IO || *code == ERROR_DISK_FULL;
    feeds->has_failed = feeds->has_failed || answer->may_succeed_later;
    uint64_t now_ms = uv_now(feeds->server->loop);
    if (feed->status.outcomes[OUTCOME_REFUSED]++ == 0 ||
        now_ms - feed->refusal_logged_ms >= REFUSAL_LOG_GAP_MS) {
        feed->refusal_logged_ms = now_ms;
        journal(JOURNAL_WARNING,
                "feed %s: refused a message (%s), %" PRIu64 " so far; its replies say why",
                feed->config.name, error_code_name(*code), feed->status.outcomes[OUTCOME_REFUSED]);
    }
}

struct answer *feed_next_answer(struct feeds *feeds, struct feed *feed)
{
    struct answer *answer = feed->first;
    if (answer == NULL || !answer->is_ready) {
        return NULL;
    }
    feed->first = answer->next;
    feeds->unanswered--;
    feeds->blocking -= answer->blocks;
    count(feeds, feed, answer);
    return answer;
}
