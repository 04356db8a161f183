/* The table of keys, for config/ and the manual. */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "config/feeds.h"

/* The first four are stored as text. KEY_TEXT is a path. */
enum key_type { KEY_TEXT, KEY_ADDRESS, KEY_NAME, KEY_LIST, KEY_CHOICE, KEY_WHOLE, KEY_REAL };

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
/* Those of a struct feed_config. Zero is the default of each. */
extern const struct key FEED_KEYS[];
extern const size_t FEED_KEY_COUNT;

/* NULL, with the nearest valid name in the message, if there is none. */
const struct key *config_find_key(const char *name, struct error *error);
const struct key *feed_find_key(const char *name, struct error *error);
/* Whether some key starts with this name and a dot. */
bool config_is_section(const char *name);

/* What follows the last dot of a name. */
const char *key_leaf(const char *name);
bool key_is_per_detector(const struct key *key);
/* Appends what the key takes, such as "a number from 0 to 1". */
void key_describe_values(const struct key *key, struct buffer *out);

/* `values` is the struct that the key's table describes. It is unchanged on failure, and the
 * message calls the setting `name`. */
bool key_set(const struct key *key, const char *name, const char *value, void *values,
             struct error *error);
/* Appends the key's value as key_set takes it. */
void key_print_value(const struct key *key, const void *values, struct buffer *out);
bool key_differs(const struct key *key, const void *left, const void *right);

#endif
