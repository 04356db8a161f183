#include "cli/show/fleet.h"

#include <stdio.h>

#include "cli/command.h"
#include "formats/json/read.h"

static void show_sentences(const cJSON *sentences, const char *prefix)
{
    const cJSON *sentence = NULL;
    cJSON_ArrayForEach(sentence, sentences) {
        printf("%s           ! ", prefix);
        command_print_text(cJSON_IsString(sentence) ? sentence->valuestring : "");
        putchar('\n');
    }
}

static void show_backlog(const cJSON *gate)
{
    printf(", backlog %.0f", reply_number(gate, "backlog"));
    if (reply_number(gate, "dropped") > 0) {
        printf(", %.0f decisions dropped", reply_number(gate, "dropped"));
    }
}

static void show_gate(const cJSON *gate, const char *prefix)
{
    printf("%sgate       %s: %s %s", prefix, reply_text(gate, "name"),
           cJSON_IsTrue(json_member(gate, "silent")) ? "SILENT since" : "heard",
           reply_text(gate, "last_heard"));
    if (json_member(gate, "model") != NULL) {
        printf(", model %.0f", reply_number(gate, "model"));
    }
    if (json_member(gate, "backlog") != NULL) {
        show_backlog(gate);
    }
    puts(cJSON_IsTrue(json_member(gate, "owes_erasure")) ? ", has yet to erase a name" : "");
    show_sentences(json_member(gate, "problems"), prefix);
    show_sentences(json_member(gate, "service_reasons"), prefix);
    const cJSON *feed = NULL;
    cJSON_ArrayForEach(feed, json_member(gate, "feeds")) {
        if (cJSON_IsTrue(json_member(feed, "broken"))) {
            printf("%s           ! The feed ", prefix);
            command_print_text(reply_text(feed, "name"));
            fputs(" is ", stdout);
            command_print_text(reply_text(feed, "state"));
            puts(".");
        }
    }
}

void fleet_show(const cJSON *fleet, const char *prefix)
{
    if (fleet == NULL) {
        return;
    }
    printf("%sfleet      %s, %s", prefix, reply_text(fleet, "role"), reply_text(fleet, "state"));
    if (json_member(fleet, "backlog") != NULL) {
        show_backlog(fleet);
    }
    if (reply_number(fleet, "erasures") > 0) {
        printf(", %.0f erasures under way", reply_number(fleet, "erasures"));
    }
    if (reply_number(fleet, "strays") > 0) {
        printf(", %.0f labels that cannot be learned yet", reply_number(fleet, "strays"));
    }
    putchar('\n');
    show_sentences(json_member(fleet, "problems"), prefix);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_member(fleet, "oldest_strays")) {
        printf("%sstray      ", prefix);
        command_print_text(reply_text(item, "id"));
        printf(": %s, since %s\n", reply_text(item, "why"), reply_text(item, "time"));
    }
    cJSON_ArrayForEach(item, json_member(fleet, "gates")) {
        show_gate(item, prefix);
    }
}
