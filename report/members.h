/* Words for an aggregate that asks more of its members than one fact. */
#ifndef REPORT_MEMBERS_H
#define REPORT_MEMBERS_H

#include "base/buffer.h"
#include "blp/program.h"

/* Appends words such as "highest kg of parcels with kind = toys", for an aggregate whose links all
 * lead outwards from `self`. For any other it appends nothing, and returns false. */
bool words_for_members(struct buffer *out, const struct blp_aggregate *aggregate,
                       struct blp_term self);

#endif
