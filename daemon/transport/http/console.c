/* The console's pages and actions. Each makes one request of the protocol, as its caller, so the
 * ops check the roles and the values. */
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "daemon/transport/http/exchange.h"
#include "formats/json/read.h"
#include "formats/json/write.h"
#include "report/page/html.h"

#define KEYS(...) ((const char *const[]){"detector", __VA_ARGS__, NULL})

/* A form has only text. What is not of the key's type stays text, for the op to refuse. */
static void write_member(struct json *json, const char *key, const char *text)
{
    bool is_text = text_find(KEYS("id", "why", "note"), key) >= 0;
    uint64_t whole = 0;
    if (!is_text && number_parse_whole(text, &whole)) {
        json_whole(json, key, whole);
    } else if (!is_text &&
               text_find((const char *const[]){"true", "false", "null", NULL}, text) >= 0) {
        json_raw(json, key, text);
    } else if (strcmp(key, "note") == 0) {
        struct buffer line = {0};
        for (; *text != '\0'; text++) {
            buffer_append(&line, *text == '\n' ? " " : text, *text != '\r');
        }
        json_text(json, key, buffer_text(&line));
        buffer_free(&line);
    } else if (text[0] != '\0') {
        json_text(json, key, text);
    }
}

/* An approval records the account by itself. A label has only this, and anyone may give any name.
 */
static void write_person(struct json *json, const struct exchange *exchange, bool with_account)
{
    const struct signin *signin = identity_signin(exchange);
    const char *account = exchange->client.caller.account;
    const char *name = signin != NULL && signin->name[0] != '\0' ? signin->name : account;
    struct buffer person = {0};
    buffer_puts(&person, name);
    if (with_account && strcmp(name, account) != 0) {
        buffer_printf(&person, " (%s)", account);
    }
    json_text(json, "by", person.data);
    buffer_free(&person);
}

static struct job *serve_op(struct exchange *exchange)
{
    const struct page_route *page = exchange->route->page;
    struct json json = {.out = &exchange->request};
    buffer_truncate(json.out, 0);
    json_begin_object(&json, NULL);
    json_text(&json, "op", page->op);
    for (const char *const *key = page->keys; *key != NULL; key++) {
        write_member(&json, *key, form_text(exchange, *key));
    }
    if (exchange->route->guard == SIGNED_IN) {
        write_person(&json, exchange, strcmp(page->op, "label") == 0);
    }
    if (page->fixed != NULL) {
        buffer_printf(json.out, ",%s", page->fixed);
    }
    json_end_object(&json);
    return route_serve_request(exchange);
}

/* NULL if it is a refusal, which is then the response. */
static cJSON *take_success(struct exchange *exchange, struct buffer *reply)
{
    cJSON *json = cJSON_Parse(buffer_text(reply));
    if (!cJSON_IsTrue(json_member(json, "ok"))) {
        cJSON_Delete(json);
        route_pass_reply(exchange, reply);
        return NULL;
    }
    return json;
}

static void show_page(struct exchange *exchange, struct buffer *reply)
{
    const struct page_route *page = exchange->route->page;
    cJSON *json = take_success(exchange, reply);
    if (json != NULL) {
        cJSON *site = cJSON_CreateObject();
        cJSON_AddStringToObject(site, "why", form_text(exchange, "why"));
        site_draw(exchange, page->file, page->title, json, site);
    }
    cJSON_Delete(json);
}

/* The first page has always taken a stored report's number, which only the full report can show. */
static struct job *serve_overview(struct exchange *exchange)
{
    if (form_text(exchange, "at")[0] != '\0' || form_text(exchange, "approval")[0] != '\0') {
        exchange->route = console_route("/report");
    }
    return serve_op(exchange);
}

static struct job *serve_item(struct exchange *exchange)
{
    if (form_text(exchange, "id")[0] == '\0') {
        REFUSE(exchange, 400, ERROR_UNKNOWN_ID, "Give the id of an item.");
        return NULL;
    }
    return serve_op(exchange);
}

/* It shows the decision that the link names, or else the id's latest. */
static void show_item(struct exchange *exchange, struct buffer *reply)
{
    cJSON *history = take_success(exchange, reply);
    const char *id = form_text(exchange, "id");
    uint64_t wanted = 0;
    number_parse_whole(form_text(exchange, "decision"), &wanted);
    cJSON *shown = NULL;
    cJSON *decision = NULL;
    cJSON_ArrayForEach(decision, json_member(history, "decisions")) {
        shown =
            shown != NULL && reply_number(shown, "decision") == (double)wanted ? shown : decision;
    }
    if (shown != NULL || json_member(history, "labelled") != NULL) {
        cJSON *site = cJSON_CreateObject();
        cJSON_AddStringToObject(site, "id", id);
        cJSON_AddItemReferenceToObject(site, "shown", shown);
        cJSON_AddBoolToObject(site, "is_earlier", shown != NULL && shown->next != NULL);
        site_draw(exchange, exchange->route->page->file, exchange->route->page->title, history,
                  site);
    } else if (history != NULL) {
        REFUSE(exchange, 404, ERROR_UNKNOWN_ID,
               "No item has the id \"%.200s\". It must match exactly, and old items are not kept.",
               id);
    }
    cJSON_Delete(history);
}

/* By a redirection, so that reloading the page does not repeat the action. */
static void go_on(struct exchange *exchange)
{
    const char *detector = form_text(exchange, "detector");
    exchange->status = 303;
    buffer_printf(&exchange->location, "%s%s", exchange->route->page->file,
                  detector[0] != '\0' ? "?detector=" : "");
    html_query_value(&exchange->location, detector);
}

static void conclude_label(struct exchange *exchange, struct buffer *reply)
{
    cJSON *json = take_success(exchange, reply);
    struct signin *signin = identity_signin(exchange);
    const char *label = form_text(exchange, "label");
    if (json != NULL && signin != NULL) {
        snprintf(signin->notice_id, sizeof signin->notice_id, "%s", form_text(exchange, "id"));
        snprintf(signin->notice, sizeof signin->notice, "%s %s.", form_text(exchange, "id"),
                 strcmp(label, "true") == 0    ? "is recorded as an anomaly"
                 : strcmp(label, "false") == 0 ? "is recorded as normal"
                                               : "has no result now");
    }
    if (json != NULL) {
        go_on(exchange);
    }
    cJSON_Delete(json);
}

static void conclude_approval(struct exchange *exchange, struct buffer *reply)
{
    cJSON *json = take_success(exchange, reply);
    struct signin *signin = identity_signin(exchange);
    if (json != NULL && signin != NULL && json_member(json, "model") != NULL) {
        snprintf(signin->notice, sizeof signin->notice, "Model %.0f is the approved model now.",
                 reply_number(json, "model"));
    } else if (json != NULL && signin != NULL) {
        snprintf(signin->notice, sizeof signin->notice, "No model is approved now.");
    }
    if (json != NULL) {
        go_on(exchange);
    }
    cJSON_Delete(json);
}

/* A HEAD, as from a program that previews links, does not use one up. A token must be posted,
 * since addresses are logged. */
static struct job *serve_sign_in(struct exchange *exchange)
{
    struct error error;
    if (!exchange->is_post) {
        cJSON_DeleteItemFromObjectCaseSensitive(exchange->form, "token");
    }
    if (exchange->is_head || (!exchange->is_post && form_text(exchange, "code")[0] == '\0')) {
        site_draw(exchange, "signin", "Sign in", NULL, NULL);
    } else if (identity_sign_in(exchange, &error)) {
        go_on(exchange);
    } else {
        exchange->challenge = "Bearer realm=\"blpd\"";
        route_refuse(exchange, error.code == ERROR_UNAUTHORIZED ? 401 : 503, &error);
    }
    return NULL;
}

static struct job *serve_sign_out(struct exchange *exchange)
{
    identity_sign_out(exchange);
    go_on(exchange);
    return NULL;
}

#define PAGE(...) (&(const struct page_route){__VA_ARGS__})

static const char READ[] = "GET, HEAD";
static const char *const DETECTOR[] = {"detector", NULL};

static const struct route ROUTES[] = {
    {"/", READ, TOKEN_IF_THERE_ARE_ANY, serve_overview, show_page,
     PAGE("overview", "Overview", "report", .keys = DETECTOR)},
    {"/review", READ, TOKEN_IF_THERE_ARE_ANY, serve_op, show_page,
     PAGE("review", "Review", "report", .keys = DETECTOR)},
    {"/report", READ, TOKEN_IF_THERE_ARE_ANY, serve_op, show_page,
     PAGE("report", "Statistics", "report", .keys = KEYS("at", "approval"))},
    {"/queue", READ, KNOWN_CALLER, serve_op, show_page,
     PAGE("queue", "Queue", "queue", KEYS("why", "after"), "\"limit\":25")},
    {"/item", READ, KNOWN_CALLER, serve_item, show_item,
     PAGE("item", "Item", "history", KEYS("id"), "\"limit\":30,\"related\":true")},
    {"/label", "POST", SIGNED_IN, serve_op, conclude_label,
     PAGE("queue", .op = "label", .keys = KEYS("id", "label", "note"))},
    {"/approve", "POST", SIGNED_IN, serve_op, conclude_approval,
     PAGE("review", .op = "approve", .keys = KEYS("model", "force", "note"))},
    {"/rollback", "POST", SIGNED_IN, serve_op, conclude_approval,
     PAGE("review", .op = "rollback", .keys = KEYS("note"))},
    {"/signin", "GET, HEAD, POST", OPEN, serve_sign_in, NULL, PAGE(.file = "./")},
    {"/signout", "POST", SIGNED_IN, serve_sign_out, NULL, PAGE(.file = "signin")},
};

const struct route *console_route(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        if (strcmp(ROUTES[i].path, path) == 0) {
            return &ROUTES[i];
        }
    }
    return NULL;
}
