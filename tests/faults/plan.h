/* Which operation fails in blpd_faulty, the daemon as tests/e2e/test_faults.py runs it.
 *
 * BLPD_FAULT is "KIND N MANNER". The N-th operation of that kind fails "once", or is the start of
 * a "lasting" failure, which ends when a file named "mended" appears. A clean exit prints how many
 * operations of each kind there were. Any thread may call. */
#ifndef TESTS_FAULTS_PLAN_H
#define TESTS_FAULTS_PLAN_H

#include <stdbool.h>

enum fault {
    FAULT_READ,
    FAULT_WRITE,
    FAULT_SYNC,
    FAULT_TRUNCATE,
    FAULT_SQLITE_MEMORY,
    FAULT_OWN_MEMORY,
    FAULT_POWER, /* before any write, sync or truncation */
    FAULT_KINDS,
};

/* Counts one operation, and says whether it is to fail. */
bool fault_strikes(enum fault kind);

/* Each part is set up before main, in this order. */
#define BEFORE_MAIN_PLAN __attribute__((constructor(101)))
#define BEFORE_MAIN_MEMORY __attribute__((constructor(102)))
#define BEFORE_MAIN_DISK __attribute__((constructor(103)))

#endif
