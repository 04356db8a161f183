/* What the columns of a file mean, and how their cells are read. For a JSON file the columns are
 * the keys of `data`. */
#ifndef CLI_FILES_COLUMNS_H
#define CLI_FILES_COLUMNS_H

#include "config/arguments.h"
#include "learner/situation.h"

enum column_role { ROLE_FIELD, ROLE_LABEL, ROLE_ID, ROLE_TIME, ROLE_IGNORED, ROLE_CATEGORY };

struct named_column {
    char *name;
    enum column_role role;
    bool found;
};

struct columns {
    VEC(struct named_column) named;
    bool label_given; /* by --label */
    const char *positive;
};

/* --label, --positive, --id, --time, --ignore and --category */
extern const struct option_spec COLUMN_OPTIONS[];

void columns_init(struct columns *columns, const struct arguments *arguments);
void columns_free(struct columns *columns);

/* Also notes that the column exists. */
enum column_role columns_role(struct columns *columns, const char *name);
/* Fails if an option names a column that has not been met. `names` are those that have. */
bool columns_check(const struct columns *columns, bool needs_label, const char *const *names,
                   struct error *error);

/* A text cell as a number, a category or unknown. The result borrows `text`. */
bool cell_value(const char *text, enum column_role role, struct blp_term *value,
                struct error *error);
/* Stores a label, id or time in the situation. */
bool columns_assign(const struct columns *columns, enum column_role role, struct blp_term value,
                    struct arena *arena, struct situation *situation, struct error *error);

#endif
