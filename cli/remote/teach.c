/* blpctl score, learn, label and sync. */
#include "base/text.h"
#include "cli/client.h"
#include "cli/reply.h"
#include "config/text_file.h"
#include "formats/situation.h"

static bool copy_situation(struct json *request, const char *text, struct error *error)
{
    struct arena arena = {0};
    const cJSON *json = json_parse(text, strlen(text), &arena, error);
    struct situation situation;
    bool good = json != NULL && json_check_keys(json, SITUATION_KEYS, NULL, error) &&
                situation_from_json(json, &arena, &situation, error);
    if (good && json_member(json, "data") == NULL && json_member(json, "facts") == NULL) {
        /* Even empty data would make it more than a bare label. */
        for (const cJSON *member = json->child; member != NULL; member = member->next) {
            json_copy(request, member->string, member);
        }
    } else if (good) {
        situation_to_json(request, &situation);
    }
    arena_free(&arena);
    return good;
}

static bool build_situation(struct json *request, const struct arguments *arguments,
                            struct error *error)
{
    const char *operand = arguments->operands.count > 0 ? arguments->operands.items[0] : "-";
    if (operand[strspn(operand, " \t\n")] == '{') {
        return copy_situation(request, operand, error);
    }
    char *text = read_text_file(operand, error);
    bool good =
        text != NULL && (copy_situation(request, text, error) ||
                         FAIL_AT(error, "%s", strcmp(operand, "-") != 0 ? operand : "stdin"));
    free(text);
    return good;
}

static bool build_score(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    remote_pass_explain(request, arguments);
    return build_situation(request, arguments, error);
}

static void show_score(const cJSON *reply)
{
    /* Beside a graph, the score is a comment. */
    printf("%sp = %.4g, %s (threshold %.4g; model %.0f, %s)\n",
           json_member(reply, "graphviz") != NULL ? "// " : "", reply_number(reply, "p"),
           cJSON_IsTrue(json_member(reply, "alarm")) ? "ALARM" : "no alarm",
           reply_number(reply, "threshold"), reply_number(reply, "model"),
           reply_text(reply, "status"));
    show_explanation(reply);
    const cJSON *warning = NULL;
    cJSON_ArrayForEach(warning, json_member(reply, "warnings")) {
        command_warn(cJSON_GetStringValue(warning));
    }
}

static bool build_label(struct json *request, const struct arguments *arguments,
                        struct error *error)
{
    static const char *const labels[] = {"true", "false", "null", NULL};
    const char *label = arguments->operands.items[1];
    if (text_find(labels, label) < 0) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the label must be true, false or null, not \"%.40s\"", label);
    }
    json_text(request, "id", arguments->operands.items[0]);
    json_raw(request, "label", label);
    remote_pass_text(request, arguments, "by");
    remote_pass_text(request, arguments, "note");
    return true;
}

static void show_sync(const cJSON *reply)
{
    printf("%.0f examples learned\n", reply_number(reply, "examples"));
}

#define SITUATION_HELP "SITUATION is a JSON object, or a file with one (default: standard input)."

const struct command SCORE_COMMAND = {
    .usage = {.name = "score",
              .operands = "[SITUATION]",
              .most_operands = 1,
              .summary = "Score one situation.\n" SITUATION_HELP,
              .options = {EXPLAIN_OPTIONS, ENCODING_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_score,
    .show = show_score,
};

const struct command LEARN_COMMAND = {
    .usage = {.name = "learn",
              .operands = "[SITUATION]",
              .most_operands = 1,
              .summary = "Teach one labelled situation.\n" SITUATION_HELP,
              .options = {ENCODING_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_situation,
    .show = show_stored,
};

static const struct option_spec LABEL_OPTIONS[] = {
    {"by", "NAME", "who gives this label", false},
    {"note", "TEXT", "what was found", false},
    {0},
};

const struct command LABEL_COMMAND = {
    .usage = {.name = "label",
              .operands = "ID true|false|null",
              .least_operands = 2,
              .most_operands = 2,
              .summary = "Label a scored situation, or correct or withdraw a label.",
              .options = {LABEL_OPTIONS, CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .build = build_label,
    .show = show_stored,
};

const struct command SYNC_COMMAND = {
    .usage = {.name = "sync",
              .operands = "",
              .summary = "Wait until everything acknowledged has been learned.",
              .options = {CLIENT_OPTIONS, OUTPUT_OPTIONS}},
    .show = show_sync,
};
