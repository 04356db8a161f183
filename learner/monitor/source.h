/* The user's field behind a column or a model, by the name that the user knows. */
#ifndef LEARNER_MONITOR_SOURCE_H
#define LEARNER_MONITOR_SOURCE_H

#include "learner/publish/frozen.h"
#include "learner/window/window.h"

/* The caller frees it. An entity's history comes from the entity. */
char *source_name(const struct feature *feature);

typedef VEC(uint32_t) column_list;

/* The columns that tell whether this one's field was there: a count of one value does not, but the
 * counts of all its values do. */
column_list source_siblings(const struct window *window, uint32_t column);
bool source_was_there(const struct window *window, const column_list *siblings, uint32_t slot);

/* The column of a model's feature, or NO_COLUMN. */
uint32_t source_column(const struct window *window, const struct feature *feature);

/* Adds the column unless it is listed, or is NO_COLUMN. Returns whether there is such a column. */
bool source_enlist(column_list *columns, uint32_t column);

/* The columns that stand for all that a model reads, an expert's clauses included. A measure of
 * time or of labels moves by its nature, so a measure gives way to its fields where they have
 * columns. */
column_list source_columns(const struct window *window, const struct frozen *model);

#endif
