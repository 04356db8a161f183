#include "daemon/ops/backup.h"

#include <errno.h>
#include <time.h>

#include "daemon/ops/request.h"
#include "daemon/system/journal.h"
#include "storage/backup.h"

enum { LONGEST_BACKUP_NAME = 128 };

bool op_backup(struct request *request, struct error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:+";
    char dated[40];
    strftime(dated, sizeof dated, "blpd-%Y%m%dT%H%M%SZ.db",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *name = dated;
    if (!json_read_text(request->json, "name", &name, error)) {
        return false;
    }
    if (name[0] == '\0' || name[0] == '.' || name[strspn(name, allowed)] != '\0' ||
        strlen(name) > LONGEST_BACKUP_NAME) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"name\" must be a file's name, not a path: up to %d letters, digits and . _ "
                    "- : +, and no dot first",
                    LONGEST_BACKUP_NAME);
    }
    if (request->server->pipeline->backups > 0) {
        return FAIL(error, ERROR_CONFLICT, "a backup is already running");
    }
    char *folder = config_backup_folder(&request->server->config);
    char *full = NULL;
    bool found =
        backup_make_folder(folder, error) &&
        ((full = realpath(folder, NULL)) != NULL ||
         FAIL(error, ERROR_IO, "cannot use the backup folder %s: %s", folder, strerror(errno)));
    if (found) {
        struct buffer path = {0};
        buffer_printf(&path, "%s/%s", full, name);
        request->server->pipeline->backups++;
        request_defer(request, JOB_BACKUP)->path = buffer_take(&path);
    }
    free(full);
    free(folder);
    return found;
}

struct copying {
    uv_work_t work;
    struct server *server;
    struct job *job;
    char *database;
};

static void copy(uv_work_t *work)
{
    struct copying *copying = work->data;
    struct job *job = copying->job;
    struct error error;
    uint64_t bytes = 0;
    if (!backup_write(copying->database, job->path, &bytes, &error)) {
        job_refuse(job, &error);
        return;
    }
    struct json json = reply_begin(&job->reply, job->tag);
    json_text(&json, "path", job->path);
    json_whole(&json, "bytes", bytes);
    reply_end(&json);
    journal(JOURNAL_NOTICE, "wrote the backup %s", job->path);
}

static void finish(uv_work_t *work, int status)
{
    (void)status;
    struct copying *copying = work->data;
    struct server *server = copying->server;
    server->pipeline->backups--;
    copying->job->awaiter->deliver(copying->job->awaiter, &copying->job->reply);
    job_free(copying->job);
    free(copying->database);
    free(copying);
    server_wake(server);
}

void op_backup_resume(struct server *server, struct job *job)
{
    struct copying *copying = mem_alloc(1, sizeof *copying);
    *copying = (struct copying){.work.data = copying,
                                .server = server,
                                .job = job,
                                .database = mem_text(server->config.database)};
    uv_queue_work(server->loop, &copying->work, copy, finish);
}
