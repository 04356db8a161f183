/* The settings of feeds: `feeds.NAME.KEY`. config/keys.c has their keys. */
#ifndef CONFIG_FEEDS_H
#define CONFIG_FEEDS_H

#include "config/config.h"

#define FEEDS_PREFIX "feeds."

enum { FEED_NAME_BYTES = 64, MAX_FEEDS = 256 };

/* In the order of FEED_OP_NAMES. */
enum feed_op { FEED_SCORE, FEED_LEARN, FEED_LABEL };
extern const char *const FEED_OP_NAMES[];

/* A plain value. Text that is not set is "". */
struct feed_config {
    char name[FEED_NAME_BYTES];
    char topic[CONFIG_TEXT_BYTES];
    int op;
    char detector[CONFIG_TEXT_BYTES];
    /* As the options of `blpctl send`. */
    char id[CONFIG_TEXT_BYTES], time[CONFIG_TEXT_BYTES], label[CONFIG_TEXT_BYTES];
    char positive[CONFIG_TEXT_BYTES], negative[CONFIG_TEXT_BYTES];
    char ignore[CONFIG_TEXT_BYTES], category[CONFIG_TEXT_BYTES], entity[CONFIG_TEXT_BYTES];
    char dates[CONFIG_TEXT_BYTES], time_format[CONFIG_TEXT_BYTES];
};

/* Zero-initialise, and free `items`. */
typedef VEC(struct feed_config) feed_configs;

/* What follows "feeds.NAME." in a setting's name, "" after "feeds.NAME", and otherwise NULL. */
const char *feeds_own_name(const char *name);
/* The feed that a setting's name is about. It is added if it is new. */
struct feed_config *feeds_declare(feed_configs *feeds, const char *name, struct error *error);
bool feeds_set(feed_configs *feeds, const char *name, const char *value, struct error *error);

#endif
