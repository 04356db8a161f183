/* Lets another thread use what the loop or the writer owns, by having that thread run a function
 * while it waits. The writer runs it between transactions, behind all that it was sent before. */
#ifndef DAEMON_WORK_TASK_H
#define DAEMON_WORK_TASK_H

#include <uv.h>

#include "daemon/work/pipeline.h"

typedef bool task_function(void *context, struct error *error);

/* The mailbox's owner must go on taking jobs until this returns. */
bool task_call(struct mailbox *mailbox, task_function *run, void *context, struct error *error);

/* For that owner. */
void task_run(struct task *task);

#endif
