/* blpctl send: streams a file into a running daemon. */
#include <inttypes.h>
#include <math.h>

#include "cli/client.h"
#include "cli/delay.h"
#include "cli/show/progress.h"
#include "formats/situation.h"

enum { IN_FLIGHT = 1024, FLUSH_BYTES = 16384, REFUSALS_SHOWN = 20 };

/* Scores would outrun the learner, and so meet labels that are later than --delay says. They wait
 * for it each time that this share of the delay has passed. */
static const double DELAY_SLACK = 0.25;

struct sent_row {
    size_t line;
    char *id;     /* if it is bare */
    bool is_last; /* of the row's requests, which is the one that counts */
};

struct sender {
    struct source source;
    struct client client;
    struct progress progress;
    struct sent_row rows[IN_FLIGHT]; /* that await a reply; request n is at n % IN_FLIGHT */
    struct delay delay;
    double synced_at; /* by the delay's clock */
    uint64_t sent, answered;
    uint64_t done, duplicates, pending, refused, unlabelled, unreadable;
};

/* Fails when the connection is lost, or the daemon cannot store: going on would leave a gap in the
 * order of the examples. */
static bool take_reply(struct sender *sender, struct error *error)
{
    const cJSON *reply = client_receive(&sender->client, error);
    if (reply == NULL) {
        return false;
    }
    const struct sent_row *row = &sender->rows[sender->answered++ % IN_FLIGHT];
    const char *refusal = reply_refusal(reply);
    const char *code = reply_text(json_member(reply, "error"), "code");
    bool stuck = strcmp(code, error_code_name(ERROR_DISK_FULL)) == 0 ||
                 strcmp(code, error_code_name(ERROR_IO)) == 0 ||
                 strcmp(code, error_code_name(ERROR_FORBIDDEN)) == 0;
    if (!row->is_last && !stuck) {
        return true;
    }
    sender->done++;
    sender->duplicates += cJSON_IsTrue(json_member(reply, "duplicate")) != 0;
    sender->pending += cJSON_IsTrue(json_member(reply, "pending")) != 0;
    sender->refused += refusal != NULL;
    if (stuck) {
        error_set(error, ERROR_IO, "%s:%zu: %s", sender->source.input.name, row->line, refusal);
    } else if (row->id != NULL && strcmp(code, error_code_name(ERROR_UNKNOWN_ID)) == 0) {
        progress_clear(&sender->progress);
        source_list_unknown_id(&sender->source, "send", row->line, row->id);
    } else if (refusal != NULL &&
               sender->refused - sender->source.unknown_ids.count <= REFUSALS_SHOWN) {
        progress_clear(&sender->progress);
        fprintf(stderr, "blpctl send: %s:%zu: %s\n", sender->source.input.name, row->line, refusal);
    }
    return !stuck;
}

static bool await_replies(struct sender *sender, uint64_t outstanding, struct error *error)
{
    while (sender->sent - sender->answered > outstanding) {
        if (!take_reply(sender, error)) {
            return FAIL_AT(error, "stopped after %" PRIu64 " rows; sending the file again is safe",
                           sender->done);
        }
    }
    return true;
}

static bool end_request(struct sender *sender, struct json *request, struct sent_row row,
                        struct error *error)
{
    client_end(request);
    struct sent_row *place = &sender->rows[sender->sent++ % IN_FLIGHT];
    free(place->id);
    *place = row;
    return sender->sent - sender->answered < IN_FLIGHT ||
           await_replies(sender, IN_FLIGHT * 3 / 4, error);
}

/* A row without a label is scored, which logs it to await one. */
static bool write_request(struct sender *sender, const struct situation *situation,
                          struct sent_row row, struct error *error)
{
    struct json request =
        client_begin(&sender->client, situation->label != LABEL_NONE ? "learn" : "score");
    if (row.id != NULL) {
        json_text(&request, "id", row.id);
        label_to_json(&request, "label", situation->label);
    } else {
        situation_to_json(&request, situation);
    }
    /* When a labelled row is sent says nothing of when it happened. */
    if (row.id == NULL && !situation->has_time &&
        (situation->label != LABEL_NONE || !row.is_last)) {
        json_bool(&request, "clock", false);
    }
    return end_request(sender, &request, row, error);
}

/* A held entry has its row's line for a seq, and no body if the row is bare. */
static bool send_the_due(struct sender *sender, bool has_ended, struct error *error)
{
    bool good = true;
    bool has_sent = false;
    for (struct entry entry; good && delay_take(&sender->delay, has_ended, &entry);) {
        struct arena arena = {0};
        struct situation situation = situation_empty();
        bool is_bare = entry.body.length == 0;
        if (!is_bare) {
            situation_decode(entry.body.data, entry.body.length, &arena, &situation);
        }
        situation.id = entry.id;
        situation.label = entry.label;
        good = write_request(
            sender, &situation,
            (struct sent_row){entry.seq, is_bare ? mem_text(entry.id) : NULL, true}, error);
        has_sent = true;
        arena_free(&arena);
        entry_free(&entry);
    }
    if (good && has_sent &&
        fabs(sender->delay.now - sender->synced_at) >= DELAY_SLACK * sender->delay.length) {
        sender->synced_at = sender->delay.now;
        struct json request = client_begin(&sender->client, "sync");
        good =
            end_request(sender, &request, (struct sent_row){.line = sender->source.line}, error) &&
            await_replies(sender, 0, error);
    }
    return good;
}

/* It is scored now, so that its example has only the labels that would have come by then. */
static bool hold_label(struct sender *sender, struct situation *situation, bool is_bare,
                       struct error *error)
{
    struct entry entry = {sender->source.line, .id = mem_text(situation->id),
                          .label = situation->label};
    if (!is_bare) {
        situation_encode(situation, &entry.body);
    }
    delay_hold(&sender->delay, &entry);
    situation->label = LABEL_NONE;
    return is_bare ||
           write_request(sender, situation, (struct sent_row){.line = sender->source.line}, error);
}

static bool send_row(struct sender *sender, struct situation *situation, struct error *error)
{
    bool is_bare = source_is_bare(&sender->source, situation);
    sender->unlabelled += situation->label == LABEL_NONE;
    /* A result that is not in yet would be scored in the place of its situation. */
    if (is_bare && situation->label == LABEL_NONE) {
        return true;
    }
    source_identify(&sender->source, situation);
    if (sender->delay.length > 0 && situation->label != LABEL_NONE) {
        return hold_label(sender, situation, is_bare, error);
    }
    return write_request(
        sender, situation,
        (struct sent_row){sender->source.line, is_bare ? mem_text(situation->id) : NULL, true},
        error);
}

/* A pipe may stay quiet for long, so its rows go out as soon as it has no other ready. */
static void flush_if_due(struct sender *sender)
{
    const struct input *input = &sender->source.input;
    const char *rest = input->bytes.data + input->start;
    if (sender->client.out.length - sender->client.sent >= FLUSH_BYTES ||
        (input->is_pipe && strpbrk(rest + strspn(rest, " \t\r\n"), "\r\n") == NULL)) {
        client_flush(&sender->client);
    }
}

static bool send_rows(struct sender *sender, struct error *error)
{
    struct situation situation;
    enum input_result result = INPUT_END;
    while ((result = source_next(&sender->source, &situation, error)) != INPUT_END) {
        if (result == INPUT_ITEM && !delay_advance(&sender->delay, &situation, error)) {
            source_blame(&sender->source, error);
            return false;
        }
        if (result == INPUT_ITEM) {
            if (!send_the_due(sender, false, error) || !send_row(sender, &situation, error)) {
                return false;
            }
        } else if (source_can_go_on(&sender->source)) {
            sender->unreadable++;
            progress_clear(&sender->progress);
            fprintf(stderr, "blpctl send: %s\n", error->message);
            *error = (struct error){0};
        } else {
            break;
        }
        flush_if_due(sender);
        progress_update(&sender->progress, &sender->source);
    }
    /* The rows before a bad one are still delivered, so that the mended file can follow them. */
    if (!send_the_due(sender, true, error) || !await_replies(sender, 0, error)) {
        return false;
    }
    if (result == INPUT_ERROR) {
        return FAIL(error, error->code, "%s (the %" PRIu64 " rows before it were sent)",
                    error->message, sender->source.rows);
    }
    struct json request = client_begin(&sender->client, "sync");
    client_end(&request);
    return client_receive_success(&sender->client, error) != NULL;
}

static void print_summary(const struct sender *sender, bool as_json)
{
    double examples = reply_number(sender->client.reply, "examples");
    uint64_t accepted = sender->source.rows - sender->refused;
    uint64_t rows = sender->source.rows + sender->unreadable;
    uint64_t refused = sender->refused + sender->unreadable;
    if (!as_json) {
        printf("%" PRIu64 " rows sent: %" PRIu64 " accepted (%" PRIu64 " already known, %" PRIu64
               " awaiting a label), %" PRIu64 " refused. The daemon has %.0f examples.\n",
               rows, accepted, sender->duplicates, sender->unlabelled, refused, examples);
        if (sender->pending > 0) {
            printf(
                "%" PRIu64
                " labels are stored, and are learned once the hub has them and their decisions.\n",
                sender->pending);
        }
        return;
    }
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    json_whole(&json, "rows", rows);
    json_whole(&json, "accepted", accepted);
    json_whole(&json, "refused", refused);
    json_whole(&json, "duplicates", sender->duplicates);
    json_whole(&json, "unlabelled", sender->unlabelled);
    if (sender->pending > 0) {
        json_whole(&json, "pending", sender->pending);
    }
    json_number(&json, "examples", examples);
    source_unknown_ids_to_json(&sender->source, &json);
    warnings_to_json(&sender->source.columns.warnings, &json);
    json_end_object(&json);
    command_print_line(&line);
}

/* Reads ahead until every option has met its column or value, so that a misspelt one is refused
 * before it teaches the daemon anything wrong. A pipe cannot be read twice. */
static bool check_names_occur(const struct source *source, const char *path,
                              const struct arguments *arguments, struct error *error)
{
    if (source->input.is_pipe || strcmp(path, "-") == 0) {
        return true;
    }
    struct source ahead;
    struct situation situation;
    bool opened = source_open(&ahead, path, arguments, source->input.longest_item, true, error);
    enum input_result result = INPUT_ITEM;
    while (opened && result == INPUT_ITEM && !columns_are_met(&ahead.columns)) {
        result = source_next(&ahead, &situation, error);
    }
    bool good = opened && (result != INPUT_ERROR || ahead.line > 0);
    source_close(&ahead);
    return good;
}

static enum exit_status run_send(const struct arguments *arguments, struct error *error)
{
    struct config config;
    struct config_source source = arguments_config_source(arguments);
    bool loaded = config_load(&config, &source, NULL, error); /* --detector names the daemon's */
    free(source.assignments.items);
    struct sender sender = {.client.descriptor = -1, .progress = progress_begin()};
    if (!loaded || !columns_check_options(arguments, error) ||
        !delay_read(&sender.delay, arguments, error)) {
        return EXIT_WRONG_CALL;
    }
    const char *path = arguments->operands.items[0];
    bool good =
        source_open(&sender.source, path, arguments, config.limits.line_bytes, true, error) &&
        check_names_occur(&sender.source, path, arguments, error) &&
        client_open(&sender.client, arguments, error) && send_rows(&sender, error);
    progress_clear(&sender.progress);
    if (good) {
        source_warn(&sender.source, "send");
        print_summary(&sender, wants_json(arguments));
    }
    for (size_t i = 0; i < IN_FLIGHT; i++) {
        free(sender.rows[i].id);
    }
    delay_free(&sender.delay);
    client_close(&sender.client);
    source_close(&sender.source);
    return good && sender.refused + sender.unreadable == 0 ? EXIT_DONE : EXIT_FAILED;
}

const struct command SEND_COMMAND = {
    .usage = {.name = "send",
              .operands = "FILE",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Stream a file into the daemon, and wait until it is learned.\n"
                         "FILE is CSV, JSON Lines or JSON, perhaps gzipped; - is standard input.\n"
                         "Sending it again is safe.",
              .options = {COLUMN_OPTIONS, DELAY_OPTIONS, CLIENT_OPTIONS, SETTINGS_OPTIONS,
                          OUTPUT_OPTIONS}},
    .run = run_send,
};
