/* Settings. One table in config/keys.c gives every key its type, range, default and help. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

enum { CONFIG_TEXT_BYTES = 1024 };

/* A plain value. A choice is its position among the key's words. */
struct config {
    char socket[CONFIG_TEXT_BYTES];
    char database[CONFIG_TEXT_BYTES];
    int log_level;
    int serve_latest;
    struct {
        int admission, cpt, penalty;
        char start[CONFIG_TEXT_BYTES], modes[CONFIG_TEXT_BYTES];
        double alpha, min_gain, temperature, miss_cost;
        uint64_t max_links, max_body, max_clauses, max_fields, seed;
    } learner;
    struct {
        char facts[CONFIG_TEXT_BYTES];
        /* Lists, separated by commas. */
        char forbidden[CONFIG_TEXT_BYTES], required[CONFIG_TEXT_BYTES];
        char raises[CONFIG_TEXT_BYTES], lowers[CONFIG_TEXT_BYTES];
    } knowledge;
    struct {
        double max_false_rate, max_missed_rate;
    } alarms;
    struct {
        uint64_t examples;
        double factor, period_hours, examples_per_hour;
    } maintenance;
    struct {
        uint64_t checkpoint_every;
    } storage;
    struct {
        uint64_t line_bytes, connections, grounding_steps, inference_cells;
    } limits;
};

/* Where settings come from, each overriding the last: the defaults, a file, then assignments. */
struct config_source {
    const char *path;              /* NULL for none */
    VEC(const char *) assignments; /* KEY=VALUE */
};

struct config config_defaults(void);
/* Leaves `config` unchanged on failure. */
bool config_load(struct config *config, const struct config_source *source, struct error *error);
bool config_set(struct config *config, const char *key, const char *value, struct error *error);

/* Gives back their running values to keys that only a restart can change, and lists the ones that
 * differed. */
void config_keep_fixed(struct config *config, const struct config *running, struct buffer *names);

/* Appends the settings as annotated YAML. */
void config_print(const struct config *config, struct buffer *out);

#endif
