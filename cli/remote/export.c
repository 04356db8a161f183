#include "cli/remote/export.h"

#include <csv.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/remote/remote.h"

enum { PAGE_ROWS = 5000 };

static const char *const COLUMNS[] = {
    "decision", "at", "id", "model", "p", "threshold", "alarm", "audit", "selection_probability",
    "label",    NULL};

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes
 * first. */
static void write_text(const char *text)
{
    struct buffer cell = {0};
    char first = text[strspn(text, " ")];
    buffer_printf(&cell, "%s%s", first != '\0' && strchr("=+-@'", first) != NULL ? "'" : "", text);
    text_make_printable(cell.data);
    csv_fwrite(stdout, cell.data, cell.length);
    buffer_free(&cell);
}

static void write_row(const cJSON *decision)
{
    struct buffer plain = {0};
    for (const char *const *column = COLUMNS; *column != NULL; column++) {
        const cJSON *value = json_member(decision, *column);
        buffer_truncate(&plain, 0);
        if (cJSON_IsString(value)) {
            write_text(value->valuestring);
        } else if (value != NULL) {
            json_copy(&(struct json){.out = &plain}, NULL, value);
        }
        printf("%s%s", buffer_text(&plain), column[1] != NULL ? "," : "\r\n");
    }
    buffer_free(&plain);
}

static cJSON *fetch_page(struct client *client, const struct arguments *arguments, uint64_t after,
                         struct error *error)
{
    struct json request = client_begin(client, "history");
    json_whole(&request, "after", after);
    json_whole(&request, "limit", PAGE_ROWS);
    remote_pass_text(&request, arguments, "id");
    bool built = remote_pass_whole(&request, arguments, "from", error) &&
                 remote_pass_whole(&request, arguments, "to", error);
    client_end(&request);
    return built ? client_receive_success(client, error) : NULL;
}

enum exit_status export_decisions(const struct arguments *arguments, struct error *error)
{
    uint64_t after = 0;
    if (!arguments_whole(arguments, "after", INT64_MAX, &after, error)) {
        return EXIT_WRONG_CALL;
    }
    struct client client;
    bool good = client_open(&client, arguments, error);
    for (bool first = true, more = true; good && more; first = false) {
        cJSON *page = fetch_page(&client, arguments, after, error);
        good = page != NULL;
        for (const char *const *column = COLUMNS; good && first && *column != NULL; column++) {
            printf("%s%s", *column, column[1] != NULL ? "," : "\r\n");
        }
        const cJSON *decision = NULL;
        cJSON_ArrayForEach(decision, json_member(page, "decisions")) {
            write_row(decision);
            after = (uint64_t)reply_number(decision, "decision");
        }
        more = cJSON_IsTrue(json_member(page, "more"));
        cJSON_Delete(page);
    }
    client_close(&client);
    return good ? EXIT_DONE : EXIT_FAILED;
}
