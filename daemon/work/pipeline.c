#include "daemon/work/pipeline.h"

static void mailbox_init(struct mailbox *mailbox)
{
    if (uv_mutex_init(&mailbox->mutex) != 0 || uv_cond_init(&mailbox->arrived) != 0) {
        abort();
    }
}

static void mailbox_free(struct mailbox *mailbox)
{
    jobs_free(&mailbox->jobs);
    uv_cond_destroy(&mailbox->arrived);
    uv_mutex_destroy(&mailbox->mutex);
}

void pipeline_init(struct pipeline *pipeline, uv_async_t *wakeup)
{
    *pipeline = (struct pipeline){.loop.wakeup = wakeup};
    mailbox_init(&pipeline->loop);
    mailbox_init(&pipeline->writer);
    mailbox_init(&pipeline->trainer);
}

void pipeline_free(struct pipeline *pipeline)
{
    mailbox_free(&pipeline->loop);
    mailbox_free(&pipeline->writer);
    mailbox_free(&pipeline->trainer);
}

static bool any_is_urgent(const struct jobs *jobs)
{
    const struct job *job = jobs->first;
    while (job != NULL && job_is(job, JOB_CAN_WAIT)) {
        job = job->next;
    }
    return job != NULL;
}

void mailbox_post(struct mailbox *mailbox, struct jobs *jobs)
{
    bool urgent = any_is_urgent(jobs);
    uv_mutex_lock(&mailbox->mutex);
    jobs_join(&mailbox->jobs, jobs);
    mailbox->has_urgent = mailbox->has_urgent || urgent;
    bool wakes = urgent || !mailbox->lingering;
    uv_mutex_unlock(&mailbox->mutex);
    if (mailbox->wakeup != NULL) {
        uv_async_send(mailbox->wakeup);
    } else if (wakes) {
        uv_cond_signal(&mailbox->arrived);
    }
}

void mailbox_post_one(struct mailbox *mailbox, struct job *job)
{
    struct jobs jobs = {0};
    jobs_push(&jobs, job);
    mailbox_post(mailbox, &jobs);
}

struct jobs mailbox_take(struct mailbox *mailbox, uint64_t timeout_ns)
{
    struct jobs jobs = {0};
    mailbox->busy_since_ns = 0;
    uv_mutex_lock(&mailbox->mutex);
    if (mailbox->jobs.first == NULL && timeout_ns == WAIT_FOREVER) {
        uv_cond_wait(&mailbox->arrived, &mailbox->mutex);
    } else if (mailbox->jobs.first == NULL && timeout_ns > 0) {
        uv_cond_timedwait(&mailbox->arrived, &mailbox->mutex, timeout_ns);
    }
    jobs_join(&jobs, &mailbox->jobs);
    mailbox->has_urgent = false;
    uv_mutex_unlock(&mailbox->mutex);
    mailbox_show_progress(mailbox);
    mailbox->taken_at_ns = jobs.first != NULL ? mailbox->busy_since_ns : mailbox->taken_at_ns;
    return jobs;
}

void mailbox_linger(struct mailbox *mailbox, uint64_t gap_ns)
{
    uint64_t since_ns = uv_hrtime() - mailbox->taken_at_ns;
    uv_mutex_lock(&mailbox->mutex);
    if (!mailbox->has_urgent && since_ns < gap_ns) {
        mailbox->lingering = true;
        uv_cond_timedwait(&mailbox->arrived, &mailbox->mutex, gap_ns - since_ns);
        mailbox->lingering = false;
    }
    uv_mutex_unlock(&mailbox->mutex);
}

void mailbox_show_progress(struct mailbox *mailbox)
{
    atomic_store_explicit(&mailbox->busy_since_ns, uv_hrtime(), memory_order_relaxed);
}

static bool is_stuck(const struct mailbox *mailbox, uint64_t for_ns)
{
    uint64_t since = mailbox->busy_since_ns;
    return since != 0 && uv_hrtime() - since > for_ns;
}

const char *pipeline_stuck_worker(const struct pipeline *pipeline, uint64_t for_ns)
{
    return is_stuck(&pipeline->writer, for_ns)    ? "the database is making no progress"
           : is_stuck(&pipeline->trainer, for_ns) ? "the learner is making no progress"
                                                  : NULL;
}

const char *pipeline_problem(const struct pipeline *pipeline)
{
    static const uint64_t UNHEALTHY_AFTER_NS = UINT64_C(60000000000);
    return pipeline->store_failing   ? "the database cannot be written"
           : pipeline->store_damaged ? "the database is damaged"
                                     : pipeline_stuck_worker(pipeline, UNHEALTHY_AFTER_NS);
}
