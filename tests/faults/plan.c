#include "tests/faults/plan.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const NAMES[FAULT_KINDS] = {"read",          "write",      "sync", "truncate",
                                               "sqlite_memory", "own_memory", "power"};

static atomic_ulong counts[FAULT_KINDS];
static unsigned long turns[FAULT_KINDS]; /* 0 for never */
static bool is_lasting;

static void print_counts(void)
{
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        fprintf(stderr, "fault points: %s %lu\n", NAMES[kind], counts[kind]);
    }
}

BEFORE_MAIN_PLAN static void read_plan(void)
{
    const char *plan = getenv("BLPD_FAULT");
    for (size_t kind = 0; plan != NULL && kind < FAULT_KINDS; kind++) {
        if (strncmp(plan, NAMES[kind], strlen(NAMES[kind])) == 0) {
            char *manner = NULL;
            turns[kind] = strtoul(plan + strlen(NAMES[kind]), &manner, 10);
            is_lasting = strcmp(manner, " lasting") == 0;
        }
    }
    atexit(print_counts);
}

bool fault_strikes(enum fault kind)
{
    unsigned long turn = ++counts[kind];
    if (turn == turns[kind]) {
        fputs("the fault has struck\n", stderr);
        return true;
    }
    return is_lasting && turns[kind] != 0 && turn > turns[kind] && access("mended", F_OK) != 0;
}
