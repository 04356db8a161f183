/* The daemon's readers, each on the same bytes: of lines, JSON, situations, times, addresses, the
 * file of tokens, a decision's stored reasons, and a stored report. With no database behind them,
 * they get many more runs than in fuzz_request.c. */
#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "daemon/access/tokens.h"
#include "daemon/system/journal.h"
#include "daemon/transport/http/address.h"
#include "daemon/transport/socket/lines.h"
#include "formats/situation.h"
#include "report/history.h"
#include "report/scrub.h"
#include "tests/fuzz/support.h"

enum { LONGEST_LINE_BYTES = 20 };
static const char NAME[] = "Brazil";

/* Lists the lines, as the bytes arrive `step` at a time. */
static char *list_lines(const char *text, size_t step)
{
    struct lines lines = {0};
    struct buffer list = {0};
    while (!lines.ended) {
        size_t length = strnlen(text, step);
        lines_add(&lines, text, length);
        lines.ended = length == 0;
        text += length;
        for (struct line line; lines_next(&lines, LONGEST_LINE_BYTES, &line);) {
            buffer_printf(&list, "%s\n",
                          line.text != NULL ? line.text : "(a line that is too long)");
        }
        REQUIRE(lines.bytes.length - lines.taken <= LONGEST_LINE_BYTES, text);
    }
    lines_free(&lines);
    return buffer_take(&list);
}

static void check_lines(const char *text)
{
    char *at_once = list_lines(text, strlen(text));
    char *in_pieces = list_lines(text, 1 + strlen(text) % 7);
    require_same_text(at_once, in_pieces);
    free(at_once);
    free(in_pieces);
}

/* What is stored must show, in `history`, as a request that would store the same. */
static void require_round_trip(const struct situation *sent, struct arena *arena)
{
    struct buffer encoded[2] = {{0}};
    struct buffer shown = {0};
    struct json json = {.out = &shown};
    struct situation situation;
    struct error error = {0};
    situation_encode(sent, &encoded[0]);
    REQUIRE(situation_decode(encoded[0].data, encoded[0].length, arena, &situation), "its body");
    json_begin_object(&json, NULL);
    situation_to_json(&json, &situation);
    json_end_object(&json);
    cJSON *again = json_parse(shown.data, shown.length, arena, &error);
    REQUIRE(again != NULL && situation_from_json(again, arena, &situation, &error), shown.data);
    situation_encode(&situation, &encoded[1]);
    REQUIRE(encoded[0].length == encoded[1].length &&
                memcmp(encoded[0].data, encoded[1].data, encoded[0].length) == 0,
            shown.data);
    buffer_free(&encoded[0]);
    buffer_free(&encoded[1]);
    buffer_free(&shown);
}

static void check_json(const char *text)
{
    struct arena arena = {0};
    struct situation situation;
    struct error error = {0};
    const cJSON *json = json_parse(text, strlen(text), &arena, &error);
    if (json != NULL && situation_from_json(json, &arena, &situation, &error)) {
        require_round_trip(&situation, &arena);
    } else {
        require_message(&error);
    }
    arena_free(&arena);
}

static void check_time(const char *text)
{
    static const double YEAR_0_S = -62167219200;
    static const double YEAR_10000_S = 253402300800;
    double seconds = 0;
    double again = 0;
    if (timestamp_parse(text, &seconds) && seconds >= YEAR_0_S && seconds < YEAR_10000_S) {
        struct buffer printed = {0};
        timestamp_print(&printed, seconds);
        REQUIRE(timestamp_parse(printed.data, &again) && fabs(again - seconds) < 0.002,
                printed.data);
        buffer_free(&printed);
    }
}

static void check_address(const char *text)
{
    struct sockaddr_storage address;
    struct sockaddr_storage again;
    struct error error = {0};
    if (address_parse(text, &address, &error)) {
        struct buffer printed = {0};
        address_print(&printed, &address);
        REQUIRE(address_parse(printed.data, &again, &error) &&
                    memcmp(&address, &again, sizeof again) == 0,
                text);
        REQUIRE(address_is_our_host(text, &address, ""), text);
        buffer_free(&printed);
    } else {
        require_message(&error);
    }
    /* A web page's name must never pass for this host's. */
    REQUIRE(address_parse("127.0.0.1:1", &address, &error), error.message);
    if (address_is_our_host(text, &address, "gate")) {
        const char *host = text + (text[0] == '[');
        size_t length = strcspn(host, host == text ? ":" : "]");
        REQUIRE(strspn(host, host == text ? "0123456789." : "0123456789.:abcdefABCDEF") == length ||
                    (length == strlen("gate") && strncasecmp(host, "gate", length) == 0) ||
                    (length == strlen("localhost") && strncasecmp(host, "localhost", length) == 0),
                text);
    }
}

static void check_tokens(const uint8_t *bytes, size_t length)
{
    tokens list = {0};
    struct error error = {0};
    if (!tokens_read(&list, fuzz_file("tokens", bytes, length), &error)) {
        require_message(&error);
    }
    for (size_t i = 0; i < list.count; i++) {
        const struct token *token = &list.items[i];
        REQUIRE(token->caller.roles != 0 && tokens_find(&list, token->secret) == &token->caller,
                token->caller.account);
    }
    REQUIRE(tokens_find(&list, "") == NULL, "the empty token");
    free(list.items);
}

/* The decision as `history` shows it. Reasons have no checksum, so any bytes may come back. */
static char *show_decision(struct decision *decision)
{
    struct buffer text = {0};
    struct json json = {.out = &text};
    json_begin_object(&json, NULL);
    history_to_json(&json, &(struct history){.decisions = {decision, 1, 1}}, 0);
    json_end_object(&json);
    struct arena arena = {0};
    REQUIRE(json_parse(text.data, text.length, &arena, &(struct error){0}) != NULL, text.data);
    arena_free(&arena);
    return buffer_take(&text);
}

static void check_reasons(const uint8_t *bytes, size_t length)
{
    struct datum fields[] = {{.key = "kg", .value = blp_number(12)},
                             {.key = "origin", .value = blp_symbol(NAME)}};
    struct situation input = {
        .data = {.kind = DATUM_OBJECT, .items = fields, .count = COUNT_OF(fields)}};
    struct decision decision = {.id = mem_text("c17")};
    struct erasure erasure = erasure_of(NAME, 1);
    situation_encode(&input, &decision.body);
    buffer_append(&decision.reasons, bytes, length);
    free(show_decision(&decision));
    REQUIRE(decision_scrub(&decision, &erasure), "the name in the input");
    char *shown = show_decision(&decision);
    REQUIRE(memmem(bytes, length, NAME, strlen(NAME)) != NULL || strstr(shown, NAME) == NULL,
            shown);
    free(shown);
    decision_free(&decision);
}

/* Any JSON will do for a report, once it is spelt as the daemon writes it. */
static void check_report(const char *text)
{
    struct erasure erasure = erasure_of(NAME, 1);
    struct buffer report = {0};
    struct buffer scrubbed = {0};
    struct error error = {0};
    report_scrub(&erasure, text, &scrubbed);
    struct arena arena = {0};
    const cJSON *json = json_parse(text, strlen(text), &arena, &error);
    if (json != NULL) {
        json_copy(&(struct json){.out = &report}, NULL, json);
        buffer_truncate(&scrubbed, 0);
        bool changed = report_scrub(&erasure, report.data, &scrubbed);
        REQUIRE(changed == (strcmp(report.data, scrubbed.data) != 0), report.data);
        json = json_parse(scrubbed.data, scrubbed.length, &arena, &error);
        REQUIRE(json != NULL, scrubbed.data);
    }
    arena_free(&arena);
    buffer_free(&report);
    buffer_free(&scrubbed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = fuzz_text(bytes, length);
    journal_set_level(JOURNAL_ERROR);
    check_lines(text);
    check_json(text);
    check_time(text);
    check_address(text);
    check_tokens(bytes, length);
    check_reasons(bytes, length);
    check_report(text);
    free(text);
    return 0;
}
