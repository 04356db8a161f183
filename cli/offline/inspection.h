/* replay --inspect flagged: a site that learns the truth only of alarms, audits and novel items. */
#ifndef CLI_OFFLINE_INSPECTION_H
#define CLI_OFFLINE_INSPECTION_H

#include <stdio.h>

#include "detector/decision.h"
#include "formats/json/write.h"

struct inspected {
    double novelty;
    enum selection_kind kind;
    enum label label;
};

/* Zero-initialise, and free the rows' `items`. */
struct inspection {
    bool is_on;
    struct marking_rules rules;
    struct marking marking;
    FILE *marks;                /* gets a line for each row; may be NULL */
    VEC(struct inspected) rows; /* that were scored, by position */
};

/* Marks a row that has its score, and gives it to the detector as traffic if it is sampled. */
void inspection_mark(struct inspection *inspection, struct decision *row,
                     const struct observation *observation, struct detector *detector);

/* Notes the truth that an entry brings, and returns whether the site gets to know it. */
bool inspection_reveal(struct inspection *inspection, const struct entry *entry);

void inspection_to_json(struct json *json, const struct inspection *inspection);
/* As comments. */
void inspection_print(const struct inspection *inspection);

#endif
