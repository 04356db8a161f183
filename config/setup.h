/* The settings of a whole daemon: the common ones, each detector's, and the feeds'.
 *
 * `detectors.NAME.KEY` sets KEY for one detector, and wins over KEY wherever that is set. */
#ifndef CONFIG_SETUP_H
#define CONFIG_SETUP_H

#include "config/feeds.h"

/* Where settings come from, each overriding the last: the defaults, a file, then assignments. */
struct config_source {
    const char *path;              /* NULL for none */
    VEC(const char *) assignments; /* KEY=VALUE */
};

struct setup {
    struct config common;
    VEC(struct config) detectors; /* at least one */
    feed_configs feeds;
};

/* On failure there is nothing to free. */
bool setup_load(struct setup *setup, const struct config_source *source, struct error *error);
void setup_free(struct setup *setup);
/* Appends the settings as annotated YAML. */
void setup_print(const struct setup *setup, struct buffer *out);

/* The settings of one detector, or of the first if `detector` is NULL. */
bool config_load(struct config *config, const struct config_source *source, const char *detector,
                 struct error *error);

#endif
