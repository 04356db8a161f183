/* The members of the latest examples' lists and links, by field. From these the search finds what
 * to ask of a member, and fills in a new column for the examples that have gone by. */
#ifndef LEARNER_WINDOW_MEMBERS_H
#define LEARNER_WINDOW_MEMBERS_H

#include "features/reader.h"
#include "learner/window/column.h"
#include "situation/erasure.h"

struct member_field {
    struct column column; /* by member; its feature is a member field */
    uint32_t
        *owners; /* likewise: a hash of the entity that has the value, or 0 if it has no name */
};

/* The members that one path leads to, in a ring of WINDOW_SLOTS. */
struct member_table {
    VEC(struct member_field) fields;
    bool is_ordered; /* they are in a list */
    uint64_t count;  /* ever stored */
    uint64_t since;  /* the first example whose members are all held */
    uint64_t
        *examples; /* by member: twice its example, plus 1 if not all of that one's were read */
};

/* Zero-initialise. */
typedef VEC(struct member_table) member_tables;

void members_free(member_tables *tables);

/* Adds a field from example `now` on, if it is new and there is room. */
void members_add_field(member_tables *tables, struct feature_text text, bool is_ordered,
                       const struct background *background, uint64_t now);

/* Stores the members of example `now`. */
void members_read(member_tables *tables, struct reader *reader, uint64_t now);

/* The members of one example, which are numbered from the first that was ever stored. */
struct member_range {
    uint64_t first, end;
};

/* False if they are not all held. */
bool members_of(const struct member_table *table, uint64_t example, struct member_range *range);

static inline uint32_t member_slot(uint64_t member)
{
    return (uint32_t)(member % WINDOW_SLOTS);
}

static inline size_t member_slots(const struct member_table *table)
{
    return table->count < WINDOW_SLOTS ? (size_t)table->count : WINDOW_SLOTS;
}

/* Chooses the cuts again, and drops the fields that no example of the window has had. */
void members_tidy(member_tables *tables, uint64_t now);

void members_forget(member_tables *tables, const struct erasure *erasure);
void members_archive(struct archive *archive, member_tables *tables,
                     const struct background *background);

#endif
