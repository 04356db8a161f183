/* Command lines, parsed and explained from one table of options.
 *
 * Options are never abbreviated, as getopt_long would allow, so adding one breaks no script. */
#ifndef CONFIG_ARGUMENTS_H
#define CONFIG_ARGUMENTS_H

#include "config/setup.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_WRONG_CALL };

struct option_spec {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* what --help calls it; NULL for a flag */
    const char *help;
    bool repeats;
};

enum { MAX_OPTION_TABLES = 5 };

struct usage {
    const char *name;
    const char *operands; /* for --help; "" if it takes none */
    size_t least_operands, most_operands;
    const char *summary;
    const struct option_spec *options[MAX_OPTION_TABLES];
};

struct argument {
    const char *name;
    const char *value; /* "" for a flag */
};

/* Borrows from argv. */
struct arguments {
    VEC(struct argument) options;
    VEC(const char *) operands;
};

/* --encoding, for a command that reads text but no settings */
extern const struct option_spec ENCODING_OPTIONS[];
/* --config, --set and --encoding */
extern const struct option_spec SETTINGS_OPTIONS[];

/* `words` follows the command's name and ends in NULL. --help is always accepted, and excuses
 * missing operands. Free the result even on failure. */
bool arguments_parse(struct arguments *arguments, const struct usage *usage, char *const *words,
                     struct error *error);
void arguments_free(struct arguments *arguments);

/* The option's last value, or NULL. */
const char *arguments_get(const struct arguments *arguments, const char *name);
/* Leaves `value` alone when the option is absent. */
bool arguments_whole(const struct arguments *arguments, const char *name, uint64_t most,
                     uint64_t *value, struct error *error);
/* The caller frees its assignments' items. */
struct config_source arguments_config_source(const struct arguments *arguments);

/* Writes --help. `program` goes before the usage's name, so it ends in a space or is empty. */
void usage_print(const struct usage *usage, const char *program, FILE *out);

#endif
