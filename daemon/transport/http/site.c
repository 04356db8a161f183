/* What every page of the console has around it: the links, the detectors and who is signed in. */
#include "daemon/transport/http/exchange.h"
#include "formats/json/read.h"
#include "report/page/page.h"

/* Links are relative, so that a proxy may serve the console under any path. */
static const char *const PAGES[][2] = {
    {"./", "Overview"}, {"queue", "Queue"}, {"review", "Review"}, {"report", "Statistics"}};

static cJSON *add_item(cJSON *list)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}

static void add_pages(cJSON *site, const char *title)
{
    const char *here = PAGES[0][0];
    cJSON *pages = cJSON_AddArrayToObject(site, "pages");
    for (size_t i = 0; i < COUNT_OF(PAGES); i++) {
        cJSON *page = add_item(pages);
        cJSON_AddStringToObject(page, "path", PAGES[i][0]);
        cJSON_AddStringToObject(page, "title", PAGES[i][1]);
        here = strcmp(PAGES[i][1], title) == 0 ? PAGES[i][0] : here;
    }
    cJSON_AddStringToObject(site, "title", title);
    cJSON_AddStringToObject(site, "here", here);
}

static void add_detectors(cJSON *site, const struct exchange *exchange)
{
    const served_detectors *all = &exchange->http->server->detectors;
    const struct served_detector *own =
        served_find(all, form_text(exchange, "detector"), &(struct error){0});
    cJSON_AddStringToObject(site, "detector", (own != NULL ? own : all->items)->config.name);
    cJSON *detectors = cJSON_AddArrayToObject(site, "detectors");
    for (size_t i = 0; all->count > 1 && i < all->count; i++) {
        cJSON *detector = add_item(detectors);
        struct condition condition = served_condition(&all->items[i]);
        cJSON_AddStringToObject(detector, "name", all->items[i].config.name);
        cJSON_AddBoolToObject(detector, "attention", condition.state == SERVICE_ATTENTION);
        condition_free(&condition);
    }
}

static void add_user(cJSON *site, struct signin *signin, const struct caller *caller)
{
    cJSON_AddStringToObject(site, "user", signin->name[0] != '\0' ? signin->name : caller->account);
    cJSON_AddStringToObject(site, "guard", signin->guard);
    cJSON_AddBoolToObject(site, "may_label", (caller->roles >> MAY_LABEL & 1) != 0);
    cJSON_AddBoolToObject(site, "may_approve", (caller->roles >> MAY_ADMINISTER & 1) != 0);
    cJSON_AddStringToObject(site, "notice", signin->notice);
    cJSON_AddStringToObject(site, "notice_id", signin->notice_id);
    memset(signin->notice, 0, sizeof signin->notice);
    memset(signin->notice_id, 0, sizeof signin->notice_id);
}

void site_draw(struct exchange *exchange, const char *file, const char *title, const cJSON *reply,
               cJSON *site)
{
    site = site != NULL ? site : cJSON_CreateObject();
    add_pages(site, title);
    cJSON_AddStringToObject(site, "root", exchange->route == NULL ? "/" : "");
    cJSON_AddBoolToObject(site, "has_tokens", exchange->http->tokens->count > 0);
    cJSON_AddNumberToObject(site, "most_counted", QUEUE_MOST_COUNTED);
    if (exchange->client.caller.roles != 0) {
        add_detectors(site, exchange);
    }
    struct signin *signin = identity_signin(exchange);
    if (signin != NULL) {
        add_user(site, signin, &exchange->client.caller);
    }
    exchange->status = exchange->status != 0 ? exchange->status : 200;
    exchange->type = "text/html; charset=utf-8";
    buffer_truncate(&exchange->response, 0);
    page_draw(&exchange->response, file, reply, site);
    cJSON_Delete(site);
}

void site_draw_refusal(struct exchange *exchange, const cJSON *reply)
{
    unsigned status = exchange->status;
    site_draw(exchange, status == 401 ? "signin" : "error",
              status == 401   ? "Sign in"
              : status == 403 ? "Not allowed"
              : status == 404 ? "Not found"
              : status >= 500 ? "The daemon has a problem"
                              : "That could not be done",
              reply, NULL);
}
