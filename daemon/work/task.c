#include "daemon/work/task.h"

struct task {
    task_function *run;
    void *context;
    struct error *error;
    bool succeeded;
    uv_sem_t done;
};

bool task_call(struct mailbox *mailbox, task_function *run, void *context, struct error *error)
{
    struct task task = {run, context, .error = error};
    if (uv_sem_init(&task.done, 0) != 0) {
        abort();
    }
    struct job *job = job_new(JOB_TASK);
    job->task = &task;
    mailbox_post_one(mailbox, job);
    uv_sem_wait(&task.done);
    uv_sem_destroy(&task.done);
    return task.succeeded;
}

void task_run(struct task *task)
{
    task->succeeded = task->run(task->context, task->error);
    uv_sem_post(&task->done);
}
