/* What the report says of fields: those that have gone wrong among the labelled examples, and those
 * that wait for the guard. */
#ifndef LEARNER_MONITOR_FIELDS_H
#define LEARNER_MONITOR_FIELDS_H

#include "learner/monitor/monitor.h"

struct reported_fault {
    char *field;
    enum field_fault fault;
    uint64_t duration;
    bool used;     /* by the approved model, or by the live program since the fault began */
    bool approved; /* by the former */
    bool live;     /* by the latter, still */
    bool scored;   /* it was seen among scored situations, which its duration then counts */
};

typedef VEC(struct reported_fault) fault_list;

/* Copies the name. A field has one fault, which is the first that is added. */
void faults_add(fault_list *faults, const char *field, struct reported_fault fault);
fault_list faults_of_examples(const struct monitor *monitor);
void faults_free(fault_list *faults);

struct unproven_field {
    char *field;
    enum need need;
    double progress; /* from 0 to 1 */
};

typedef VEC(struct unproven_field) unproven_list;

/* The nearest to proof first. */
unproven_list unproven_fields(const struct monitor *monitor);
void unproven_free(unproven_list *list);

#endif
