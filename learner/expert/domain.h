/* What experts know about the fields, as lines of KIND, a tab, and a field. A field also stands for
 * those below it: `sender` covers `sender.country`. */
#ifndef LEARNER_EXPERT_DOMAIN_H
#define LEARNER_EXPERT_DOMAIN_H

#include "learner/model/model.h"

enum domain_kind {
    DOMAIN_FORBIDDEN, /* fields joined by +, which may not all be in the program */
    DOMAIN_REQUIRED,
    DOMAIN_RAISES, /* a field, or field=value */
    DOMAIN_LOWERS,
};

struct domain_rule {
    enum domain_kind kind;
    char *subject;
};

/* Zero-initialise. */
typedef VEC(struct domain_rule) domain;

/* Appends a line. */
void domain_print_rule(struct buffer *text, enum domain_kind kind, const char *subject);
void domain_parse(domain *rules, const char *text);
void domain_free(domain *rules);

/* Whether the program may gain these columns. */
bool domain_allows(const domain *rules, const struct model *model, const struct window *window,
                   const struct body *added);
/* Appends each disagreement with the program, whose fields are listed. */
void domain_check(const domain *rules, const struct model *model, const struct window *window,
                  char *const *fields, size_t field_count, struct buffer *faults);

#endif
