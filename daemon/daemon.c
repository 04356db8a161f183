#include "daemon/daemon.h"

#include <stdlib.h>

#include "daemon/system/journal.h"
#include "storage/backup.h"
#include "storage/files.h"

bool daemon_init(struct daemon *daemon, struct error *error)
{
    *daemon = (struct daemon){.writer.pipeline = &daemon->pipeline,
                              .trainer.pipeline = &daemon->pipeline};
    int status = uv_loop_init(&daemon->loop);
    if (status != 0) {
        return FAIL(error, ERROR_IO, "cannot start: %s", uv_strerror(status));
    }
    server_init(&daemon->server, &daemon->loop, &daemon->pipeline);
    pipeline_init(&daemon->pipeline, &daemon->server.wakeup);
    return true;
}

bool daemon_open(struct daemon *daemon, struct daemon_settings *settings, struct error *error)
{
    struct trainer *trainer = &daemon->trainer;
    const char *path = settings->setup.common.database;
    char *backup_folder = config_backup_folder(&settings->setup.common);
    struct store *store = daemon->writer.store = store_open(path, backup_folder, error);
    if (store != NULL) {
        backup_discard_draft(path, backup_folder);
        struct error exposure;
        if (!files_make_private(path, backup_folder, &exposure)) {
            journal(JOURNAL_WARNING, "%s", exposure.message);
        }
    }
    free(backup_folder);
    if (store == NULL) {
        return false;
    }
    daemon->writer.role = (enum fleet_role)settings->setup.common.fleet.role;
    if (!trainer_restore(trainer, store, error) ||
        !server_open(&daemon->server, &settings->setup, store, &trainer->roster, trainer->seq,
                     error)) {
        return FAIL_AT(error, "%s", path);
    }
    daemon_configure(daemon, settings);
    return true;
}

void daemon_configure(struct daemon *daemon, struct daemon_settings *settings)
{
    struct buffer fixed = {0};
    config_keep_fixed(&settings->setup.common, &daemon->server.config, &fixed);
    if (fixed.length > 0) {
        journal(JOURNAL_WARNING, "a change of %s takes effect only at a restart", fixed.data);
    }
    buffer_free(&fixed);
    journal_set_level((enum journal_level)settings->setup.common.log_level);
    server_configure(&daemon->server, &settings->setup, settings->texts.items);
    daemon_settings_free(&daemon->settings);
    daemon->settings = *settings;
    *settings = (struct daemon_settings){0};
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void daemon_free(struct daemon *daemon)
{
    uv_walk(&daemon->loop, close_handle, NULL);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
    writer_free(&daemon->writer);
    trainer_free(&daemon->trainer);
    server_free(&daemon->server);
    pipeline_free(&daemon->pipeline);
    daemon_settings_free(&daemon->settings);
}
