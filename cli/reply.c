#include "cli/reply.h"

#include "cli/command.h"

void show_json(const cJSON *reply)
{
    struct buffer line = {0};
    json_copy(&(struct json){.out = &line}, NULL, reply);
    command_print_line(&line);
}

void show_list(const cJSON *list)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        fputs(item == list->child ? "" : ", ", stdout);
        command_print_text(cJSON_IsString(item) ? item->valuestring : "");
    }
}

void show_explanation(const cJSON *reply)
{
    const cJSON *reasons =
        json_member(reply, "graphviz") == NULL ? json_member(reply, "reasons") : NULL;
    if (reasons != NULL && json_member(reply, "summary") != NULL) {
        command_print_text(reply_text(reply, "summary"));
        putchar('\n');
    }
    fputs(reasons != NULL ? "\n log-odds         p  clause\n" : reply_text(reply, "graphviz"),
          stdout);
    const cJSON *reason = NULL;
    cJSON_ArrayForEach(reason, reasons) {
        if (json_member(reason, "log_odds") != NULL) {
            printf("%+9.3f", reply_number(reason, "log_odds"));
        } else {
            printf("%9s", "");
        }
        printf(" %9.4g  ", reply_number(reason, "p"));
        command_print_text(reply_text(reason, "clause"));
        putchar('\n');
    }
}

void show_stored(const cJSON *reply)
{
    bool repeat = cJSON_IsTrue(json_member(reply, "duplicate"));
    printf("%s as entry %.0f\n", repeat ? "already stored" : "stored", reply_number(reply, "seq"));
}

void show_posterior(const cJSON *reply)
{
    const cJSON *value = NULL;
    if (json_member(reply, "graphviz") == NULL) {
        cJSON_ArrayForEach(value, json_member(reply, "posterior")) {
            printf("%-9.6g ", value->valuedouble);
            command_print_text(value->string);
            putchar('\n');
        }
    }
    show_explanation(reply);
}
