/* Holds a file's labels back, by rows or by the time of the events. */
#ifndef CLI_DELAY_H
#define CLI_DELAY_H

#include "config/arguments.h"
#include "detector/entry.h"

/* Zero-initialise, and read its length with delay_read. */
struct delay {
    double length;
    bool is_in_time;

    double now;       /* rows, or the latest time that can be believed */
    uint64_t doubted; /* rows in a row whose time was far from that */
    bool has_begun;
    VEC(struct held_entry {
        double due;
        struct entry entry;
    }) held;
    size_t first; /* the earlier ones have gone */
};

/* --delay: a whole number of rows, or a time with its unit. */
extern const struct option_spec DELAY_OPTIONS[];
bool delay_read(struct delay *delay, const struct arguments *arguments, struct error *error);

/* Before each row. Fails if the delay is in time, and no row has had one. */
bool delay_advance(struct delay *delay, const struct situation *situation, struct error *error);

/* Takes over the entry of the row at hand, and leaves it empty. */
void delay_hold(struct delay *delay, struct entry *entry);

/* Gives up the next entry that is due, or any that is left once the file `has_ended`. */
bool delay_take(struct delay *delay, bool has_ended, struct entry *entry);

void delay_free(struct delay *delay);

#endif
