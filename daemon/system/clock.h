/* The wall clock, which only stamps rows and ages approvals. */
#ifndef DAEMON_SYSTEM_CLOCK_H
#define DAEMON_SYSTEM_CLOCK_H

#include <time.h>

/* Seconds since 1970. */
static inline double wall_clock_s(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
