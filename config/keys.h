/* The table of keys, for config/ and the manual. */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "config/config.h"

/* The first three are stored as text. */
enum key_type { KEY_TEXT, KEY_ADDRESS, KEY_LIST, KEY_CHOICE, KEY_WHOLE, KEY_REAL };

struct key {
    const char *name;
    size_t offset;
    const char *fallback;
    const char *help;
    const char *const *words; /* of a choice, ending in NULL */
    double least, most;
    enum key_type type;
    bool above_least; /* `least` itself is not allowed */
    bool needs_restart;
};

/* Keys of one section stand together. */
extern const struct key CONFIG_KEYS[];
extern const size_t CONFIG_KEY_COUNT;

/* NULL, with the nearest valid name in the message, if there is none. */
const struct key *config_find_key(const char *name, struct error *error);
/* Whether some key starts with this name and a dot. */
bool config_is_section(const char *name);

/* What follows the last dot of a name. */
const char *key_leaf(const char *name);
bool key_is_per_detector(const struct key *key);
/* Appends what the key takes, such as "a number from 0 to 1". */
void key_describe_values(const struct key *key, struct buffer *out);

/* Appends the key's value as config_set takes it. */
void key_print_value(const struct key *key, const struct config *config, struct buffer *out);
bool key_differs(const struct key *key, const struct config *left, const struct config *right);

#endif
