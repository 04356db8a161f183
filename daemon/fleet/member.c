#include "daemon/fleet/member.h"

#include "daemon/system/journal.h"

enum { PASSING_TROUBLE_MS = 1500 };

bool member_on_loop(struct member *member, task_function *run, void *context, struct error *error)
{
    return task_call(&member->pipeline->loop, run, context, error);
}

bool member_on_writer(struct member *member, task_function *run, void *context, struct error *error)
{
    return task_call(&member->pipeline->writer, run, context, error);
}

struct writing {
    struct writer *writer;
    task_function *write;
    void *context;
};

static bool transact(void *context, struct error *error)
{
    struct writing *writing = context;
    return writer_transact(writing->writer, writing->write, writing->context, error);
}

bool member_write(struct member *member, task_function *write, void *context, struct error *error)
{
    return member_on_writer(member, transact, &(struct writing){member->writer, write, context},
                            error);
}

struct swap {
    struct server *server;
    struct fleet_view *view;
};

static bool swap_views(void *context, struct error *error)
{
    (void)error;
    struct swap *swap = context;
    struct server *server = swap->server;
    struct fleet_view old = server->fleet;
    server->fleet = *swap->view;
    *swap->view = old;
    for (size_t i = 0; i < server->detectors.count; i++) {
        struct served_detector *detector = &server->detectors.items[i];
        detector->troubled_gates = fleet_count_troubled(&server->fleet, detector->config.name);
        announce_service(&server->subscribers, detector);
    }
    return true;
}

void member_show(struct member *member, struct fleet_view *view)
{
    member_on_loop(member, swap_views, &(struct swap){member->server, view}, NULL);
    fleet_view_free(view);
}

bool is_due(uint64_t *due_ns, uint64_t gap_ms)
{
    uint64_t now = uv_hrtime();
    bool has_come = now >= *due_ns;
    *due_ns = has_come ? now + gap_ms * 1000000 : *due_ns;
    return has_come;
}

uint64_t milliseconds_since(uint64_t then_ns)
{
    return (uv_hrtime() - then_ns) / 1000000;
}

uint64_t random_mark(void)
{
    uint64_t mark = 0;
    if (uv_random(NULL, NULL, &mark, sizeof mark, 0, NULL) != 0) {
        abort();
    }
    return mark | 1;
}

void trouble_note(struct trouble *trouble, const struct error *failure)
{
    if (failure == NULL) {
        if (trouble->is_logged) {
            journal(JOURNAL_NOTICE, "fleet: this has passed: %s", trouble->error.message);
        }
        trouble->since_ns = 0;
        trouble->is_logged = false;
        return;
    }
    trouble->since_ns = trouble->since_ns != 0 ? trouble->since_ns : uv_hrtime();
    trouble->error = *failure;
    if (!trouble->is_logged && milliseconds_since(trouble->since_ns) >= PASSING_TROUBLE_MS) {
        trouble->is_logged = true;
        journal(JOURNAL_WARNING, "fleet: %s", failure->message);
    }
}

void trouble_list(const struct trouble *trouble, field_list *problems)
{
    if (trouble->is_logged) {
        VEC_PUSH(problems, mem_text(trouble->error.message));
    }
}
