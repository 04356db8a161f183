/* Values of the columns that are not fields: labels, ids and times. */
#ifndef FORMATS_FILES_ROLES_H
#define FORMATS_FILES_ROLES_H

#include "formats/files/columns.h"

/* Learns how times are spelt from a cell that has yet to be read. */
void role_observe_time(struct columns *columns, const char *text);
/* Stores a label, id or time in the situation. */
bool role_assign(struct columns *columns, enum column_role role, struct blp_term value,
                 struct arena *arena, struct situation *situation, struct error *error);

#endif
