#include "cli/show/progress.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

static const double REFRESH_S = 0.1;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct progress progress_begin(void)
{
    return (struct progress){.visible = isatty(STDERR_FILENO) == 1, .started_s = now_s()};
}

void progress_update(struct progress *progress, const struct source *source)
{
    double now = progress->visible ? now_s() : 0;
    if (!progress->visible || now - progress->shown_s < REFRESH_S) {
        return;
    }
    const struct input *input = &source->input;
    fprintf(stderr, "\r%" PRIu64 " rows", source->rows);
    if (input->bytes_total > 0) {
        uint64_t done = byte_reader_position(input->reader);
        fprintf(stderr, ", %.0f%%", 100 * (double)done / (double)input->bytes_total);
    }
    if (progress->shown) {
        fprintf(stderr, ", %.0f a second", (double)source->rows / (now - progress->started_s));
    }
    fputs("\033[K", stderr);
    progress->shown = true;
    progress->shown_s = now;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown) {
        fputs("\r\033[K", stderr);
    }
}
