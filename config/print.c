/* Settings as annotated YAML, which loads back as the same settings. */
#include "base/text.h"
#include "config/keys.h"
#include "config/setup.h"

/* Characters that YAML forbids or takes for a line end, and that its reader would drop or change.
 */
static bool needs_escape(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point <= 0xa0) || point == 0x2028 || point == 0x2029 ||
           point == 0xfeff || point == 0xfffe || point == 0xffff;
}

/* In single quotes, unless a character needs the escapes that only double quotes have. */
static void print_quoted(const char *text, struct buffer *out)
{
    uint32_t point = 0;
    char quote = '\'';
    for (const char *at = text; *at != '\0'; at++) {
        quote = (char)(text_decode(at, &point) > 0 && needs_escape(point) ? '"' : quote);
    }
    buffer_put(out, quote);
    for (size_t bytes; *text != '\0'; text += bytes) {
        bytes = text_decode(text, &point);
        if (quote == '"' && bytes > 0 && (needs_escape(point) || point == '"' || point == '\\')) {
            buffer_printf(out, "\\u%04x", point);
        } else {
            bytes += bytes == 0;
            buffer_printf(out, "%.*s%s", (int)bytes, text, *text == quote ? "'" : "");
        }
    }
    buffer_put(out, quote);
}

static void print_scalar(const struct key *key, const void *values, struct buffer *out)
{
    if (key->type > KEY_LIST) {
        key_print_value(key, values, out);
    } else {
        print_quoted((const char *)values + key->offset, out);
    }
}

/* A line for one setting of a detector or a feed. */
static void print_own(const char *prefix, const char *owner, const struct key *key,
                      const void *values, struct buffer *out)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s%s.%s", prefix, owner, key->name);
    buffer_put(out, '\n');
    print_quoted(name.data, out);
    buffer_puts(out, ": ");
    print_scalar(key, values, out);
    buffer_put(out, '\n');
    buffer_free(&name);
}

static void print_differences(const struct config *detector, const struct config *common,
                              struct buffer *out)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        if (key_is_per_detector(key) && key_differs(key, detector, common)) {
            print_own("detectors.", detector->name, key, detector, out);
        }
    }
}

static void print_feed(const struct feed_config *feed, struct buffer *out)
{
    static const struct feed_config defaults;
    for (size_t i = 0; i < FEED_KEY_COUNT; i++) {
        if (FEED_KEYS[i].type == KEY_CHOICE || key_differs(&FEED_KEYS[i], feed, &defaults)) {
            print_own(FEEDS_PREFIX, feed->name, &FEED_KEYS[i], feed, out);
        }
    }
}

static void print_common(const struct config *config, struct buffer *out)
{
    buffer_puts(out, "# Settings for blpd. SIGHUP reloads them.\n");
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        const char *leaf = key_leaf(key->name);
        size_t prefix = (size_t)(leaf - key->name);
        const char *indent = prefix > 0 ? "  " : "";
        buffer_put(out, '\n');
        if (prefix > 0 && (i == 0 || strncmp(CONFIG_KEYS[i - 1].name, key->name, prefix) != 0)) {
            buffer_printf(out, "%.*s:\n", (int)prefix - 1, key->name);
        }
        buffer_printf(out, "%s# %s\n%s# Takes ", indent, key->help, indent);
        key_describe_values(key, out);
        buffer_printf(out, ".%s\n%s%s: ", key->needs_restart ? " A change needs a restart." : "",
                      indent, leaf);
        print_scalar(key, config, out);
        buffer_put(out, '\n');
    }
}

void setup_print(const struct setup *setup, struct buffer *out)
{
    print_common(&setup->common, out);
    for (size_t i = 0; i < setup->detectors.count; i++) {
        print_differences(&setup->detectors.items[i], &setup->common, out);
    }
    for (size_t i = 0; i < setup->feeds.count; i++) {
        print_feed(&setup->feeds.items[i], out);
    }
}
