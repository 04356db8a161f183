#include "config/feeds.h"

#include "base/text.h"
#include "config/keys.h"

const char *const FEED_OP_NAMES[] = {"score", "learn", "label", NULL};

const char *feeds_own_name(const char *name)
{
    if (strncmp(name, FEEDS_PREFIX, strlen(FEEDS_PREFIX)) != 0) {
        return NULL;
    }
    const char *dot = strchr(name + strlen(FEEDS_PREFIX), '.');
    return dot != NULL ? dot + 1 : "";
}

/* The name becomes one level of a topic, beside that of the events. */
static bool check_name(const char *name, size_t length, struct feed_config *feed,
                       struct error *error)
{
    snprintf(feed->name, sizeof feed->name, "%.*s", (int)length, name);
    text_make_printable(feed->name);
    if (length == 0 || strncmp(feed->name, name, length) != 0 ||
        strpbrk(feed->name, "/+#=") != NULL) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "a feed's name has 1 to %d bytes and none of . / + # =, unlike \"%s\"",
                    FEED_NAME_BYTES - 1, feed->name);
    }
    return strcmp(feed->name, "events") != 0 ||
           FAIL(error, ERROR_BAD_SETTING, "a feed cannot be named events, as their topic is");
}

struct feed_config *feeds_declare(feed_configs *feeds, const char *name, struct error *error)
{
    struct feed_config feed = {0};
    name += strlen(FEEDS_PREFIX);
    if (!check_name(name, strcspn(name, "."), &feed, error)) {
        return NULL;
    }
    for (size_t i = 0; i < feeds->count; i++) {
        if (strcmp(feeds->items[i].name, feed.name) == 0) {
            return &feeds->items[i];
        }
    }
    if (feeds->count == MAX_FEEDS) {
        error_set(error, ERROR_BAD_SETTING, "there may be at most %d feeds", MAX_FEEDS);
        return NULL;
    }
    VEC_PUSH(feeds, feed);
    return &feeds->items[feeds->count - 1];
}

bool feeds_set(feed_configs *feeds, const char *name, const char *value, struct error *error)
{
    const struct key *key = feed_find_key(feeds_own_name(name), error);
    struct feed_config *feed = key != NULL ? feeds_declare(feeds, name, error) : NULL;
    return feed != NULL && key_set(key, name, value, feed, error);
}
