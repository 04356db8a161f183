/* A line of progress on standard error, shown only on a terminal. */
#ifndef CLI_SHOW_PROGRESS_H
#define CLI_SHOW_PROGRESS_H

#include "cli/source.h"

struct progress {
    bool visible;
    bool shown;
    double started_s, shown_s;
};

struct progress progress_begin(void);
void progress_update(struct progress *progress, const struct source *source);
/* Wipes the line, so that other output can follow. */
void progress_clear(struct progress *progress);

#endif
