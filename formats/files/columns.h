/* What the columns of a file mean. In JSON the columns are the dotted paths in `data`. */
#ifndef FORMATS_FILES_COLUMNS_H
#define FORMATS_FILES_COLUMNS_H

#include "config/arguments.h"
#include "formats/files/dates.h"
#include "formats/files/numeral.h"
#include "formats/files/warnings.h"
#include "situation/situation.h"

enum column_role {
    ROLE_FIELD,
    ROLE_LABEL,
    ROLE_ID,
    ROLE_TIME,
    ROLE_IGNORED,
    ROLE_CATEGORY,
    ROLE_ENTITY
};

struct named_column {
    char *name;
    enum column_role role;
    bool found;
};

struct columns {
    VEC(struct named_column) named;
    bool label_given, id_given; /* by an option */
    bool needs_labels;
    bool is_feed;
    const char *header;              /* from --header, or NULL */
    const char *positive, *negative; /* or NULL */
    bool positive_met, negative_met;
    char other_labels[2][64]; /* the first two that were neither */
    enum marks decimal;       /* from --decimal */
    const char *time_format;  /* or NULL */
    enum date_order date_order;
    bool met_swappable_date;
    bool times_are_counts; /* one was a number that is not the digits of a date */
    bool has_timed;
    struct warnings warnings;
};

/* --label and the other options that name columns, and those that say how cells are spelt. */
extern const struct option_spec COLUMN_OPTIONS[];

/* Free them even on failure. */
bool columns_init(struct columns *columns, const struct arguments *arguments, struct error *error);
/* The same for a feed, where the id too has a default name, and an option overrides a default. */
bool columns_init_feed(struct columns *columns, const struct arguments *arguments,
                       struct error *error);
void columns_free(struct columns *columns);
/* Fails where columns_init would, so that a wrong call can be told from a bad file. */
bool columns_check_options(const struct arguments *arguments, struct error *error);

/* Whether it is the label, or an option names it. */
bool columns_names(const struct columns *columns, const char *name);
/* Whether an option names something inside the object at that path. */
bool columns_name_within(const struct columns *columns, const char *path);
/* Also notes that the column exists. */
enum column_role columns_role(struct columns *columns, const char *name);
/* Fails if an option names a column that has not been met. `names` are those that have. */
bool columns_check(const struct columns *columns, bool needs_label, const char *const *names,
                   struct error *error);

/* Whether every column and value that an option names has turned up. */
bool columns_are_met(const struct columns *columns);
/* At the end: fails if the labels differ and yet none was the one that an option names, and warns
 * if they suggest that another option was meant. */
bool columns_check_labels(struct columns *columns, struct error *error);
/* States, as a fact, that the situation is linked to the value of each --entity column. */
void columns_link_entities(const struct columns *columns, struct arena *arena,
                           struct situation *situation);

#endif
