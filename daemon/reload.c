#include "daemon/reload.h"

#include "daemon/http/http.h"
#include "daemon/journal.h"
#include "daemon/socket/connection.h"

static void instruct_writer(struct server *server)
{
    const struct config *config = &server->config;
    struct job *job = job_new(JOB_RETENTION);
    job->retention = (struct retention){
        config->storage.keep_entries, config->storage.keep_decisions, config->storage.keep_history,
        config->storage.keep_days, config->storage.keep_megabytes * 1000000};
    jobs_push(&server->for_writer, job);
    server->pipeline.checkpoint_every = config->storage.checkpoint_every;
}

void reload_obey(struct server *server, struct orders *orders)
{
    struct buffer fixed = {0};
    config_keep_fixed(&orders->setup.common, &server->config, &fixed);
    if (fixed.length > 0) {
        journal(JOURNAL_WARNING, "a change of %s takes effect only at a restart", fixed.data);
    }
    buffer_free(&fixed);
    server->config = orders->setup.common;
    journal_set_level((enum journal_level)server->config.log_level);

    for (size_t i = 0; i < orders->setup.detectors.count; i++) {
        struct error unused;
        const struct config *config = &orders->setup.detectors.items[i];
        struct detector *detector = detectors_find(&server->detectors, config->name, &unused);
        if (detector != NULL) {
            detector_configure(detector, config, &orders->texts.items[i], &server->for_writer);
        }
    }
    instruct_writer(server);
    server_post(server);

    grants old_grants = server->grants;
    tokens old_tokens = server->tokens;
    server->grants = orders->grants;
    server->tokens = orders->tokens;
    orders->grants = old_grants;
    orders->tokens = old_tokens;
    orders_free(orders);
    connections_review_roles(server);
}

void reload_orders(struct server *server, const struct arguments *arguments)
{
    struct orders orders;
    struct error error;
    if (!orders_read(&orders, arguments, &error) ||
        !http_check_exposure(server->http, orders.tokens.count > 0, &error)) {
        orders_free(&orders);
        journal(JOURNAL_ERROR, "%s; the old settings stay", error.message);
        return;
    }
    reload_obey(server, &orders);
    journal(JOURNAL_NOTICE, "settings reloaded");
}
