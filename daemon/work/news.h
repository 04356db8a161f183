/* What an entry has brought about, as jobs for the writer to store. */
#ifndef DAEMON_WORK_NEWS_H
#define DAEMON_WORK_NEWS_H

#include "daemon/work/job.h"

/* `seq` is the entry's. */
void news_to_records(const struct learner *learner, uint32_t detector, uint64_t seq,
                     struct learner_news news, struct jobs *records);

#endif
