/* The fields of a situation that timelines keep. */
#ifndef TIMELINE_FIELDS_H
#define TIMELINE_FIELDS_H

#include "situation/situation.h"

/* The name lasts only for the call. */
typedef void field_visitor(void *context, const char *name, struct blp_term value);

/* Each value that is not in a list, by its keys joined with dots, and each that a fact gives the
 * situation itself. An object's id is left out, since it is an entity. */
void fields_visit(const struct situation *situation, field_visitor *visit, void *context);

#endif
