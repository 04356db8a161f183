/* Allocators that fail when the plan says: SQLite's, and the C library's as our code calls it. */
#include <sqlite3.h>
#include <stddef.h>

#include "tests/faults/plan.h"

/* The linker's --wrap sends the daemon's calls here. */
#define WRAP(type, name, parameters, arguments)                                \
    type real_##name parameters __asm__("__real_" #name);                      \
    type faulty_##name parameters __asm__("__wrap_" #name);                    \
    type faulty_##name parameters                                              \
    {                                                                          \
        return fault_strikes(FAULT_OWN_MEMORY) ? NULL : real_##name arguments; \
    }

WRAP(void *, malloc, (size_t bytes), (bytes))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, reallocarray, (void *items, size_t count, size_t size), (items, count, size))
WRAP(char *, strdup, (const char *text), (text))

static sqlite3_mem_methods sound;

static void *allocate(int bytes)
{
    return fault_strikes(FAULT_SQLITE_MEMORY) ? NULL : sound.xMalloc(bytes);
}

static void *reallocate(void *memory, int bytes)
{
    return fault_strikes(FAULT_SQLITE_MEMORY) ? NULL : sound.xRealloc(memory, bytes);
}

BEFORE_MAIN_MEMORY static void replace_sqlite_allocator(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sound);
    sqlite3_mem_methods faulty = sound;
    faulty.xMalloc = allocate;
    faulty.xRealloc = reallocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty);
}
