/* The fields that the live program reads, an expert's clauses included. */
#ifndef LEARNER_PUBLISH_FIELDS_H
#define LEARNER_PUBLISH_FIELDS_H

#include "learner/publish/publish.h"

typedef VEC(char *) field_list;

/* Sorted and distinct. */
field_list publish_fields(const struct publisher *publisher);
void fields_free(field_list *fields);

#endif
