#include "daemon/work/backup.h"

#include "daemon/connection.h"
#include "daemon/journal.h"
#include "daemon/reply.h"
#include "storage/backup.h"

struct copying {
    uv_work_t work;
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
    struct server *server = work->loop->data;
    server->pipeline.backups--;
    copying->job->awaiter->deliver(copying->job->awaiter, &copying->job->reply);
    job_free(copying->job);
    free(copying->database);
    free(copying);
    connections_serve(server);
}

void backup_start(struct server *server, struct job *job)
{
    struct copying *copying = mem_alloc(1, sizeof *copying);
    *copying = (struct copying){
        .work.data = copying, .job = job, .database = mem_text(server->config.database)};
    uv_queue_work(&server->loop, &copying->work, copy, finish);
}
