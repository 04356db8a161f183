#include "config/config.h"

#include <assert.h>
#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "config/keys.h"

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

const struct key *config_find_key(const char *name, struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    const char *misplaced = NULL;
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        if (strcmp(key->name, name) == 0) {
            return key;
        }
        nearest_offer(&nearest, key->name);
        misplaced = strcmp(last_part(key->name), last_part(name)) == 0 ? key->name : misplaced;
    }
    error_set(error, ERROR_BAD_SETTING, "unknown setting \"%.80s\"; the nearest is %s", name,
              misplaced != NULL ? misplaced : nearest.best);
    return NULL;
}

bool key_is_per_detector(const struct key *key)
{
    static const char *const prefixes[] = {"serve",
                                           "learner.",
                                           "knowledge.",
                                           "alarms.",
                                           "maintenance.",
                                           "limits.grounding_steps",
                                           "limits.inference_cells"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        found = found || strncmp(key->name, prefixes[i], strlen(prefixes[i])) == 0;
    }
    return found;
}

bool config_is_section(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (strncmp(CONFIG_KEYS[i].name, name, length) == 0 && CONFIG_KEYS[i].name[length] == '.') {
            return true;
        }
    }
    return false;
}

void key_describe_values(const struct key *key, struct buffer *out)
{
    if (key->type == KEY_LIST) {
        buffer_puts(out, "a list of names");
    } else if (key->type == KEY_ADDRESS) {
        buffer_puts(out, "HOST:PORT, or nothing");
    } else if (key->type == KEY_TEXT) {
        buffer_puts(out, key->fallback[0] == '\0' ? "a path, or nothing" : "a path");
    } else if (key->type == KEY_CHOICE) {
        for (size_t i = 0; key->words[i] != NULL; i++) {
            buffer_puts(out, i == 0 ? "" : key->words[i + 1] == NULL ? " or " : ", ");
            buffer_puts(out, key->words[i]);
        }
    } else {
        buffer_puts(out, key->type == KEY_WHOLE ? "a whole number " : "a number ");
        buffer_puts(out, key->above_least ? "above " : "from ");
        number_print(out, key->least);
        buffer_puts(out, key->above_least ? " and at most " : " to ");
        number_print(out, key->most);
    }
}

static bool in_range(const struct key *key, double number)
{
    return (key->above_least ? number > key->least : number >= key->least) && number <= key->most;
}

static bool parse_value(const struct key *key, const char *text, void *slot)
{
    switch (key->type) {
    case KEY_TEXT:
    case KEY_ADDRESS:
    case KEY_LIST:
        return (text[0] != '\0' || key->fallback[0] == '\0' || key->type == KEY_LIST) &&
               snprintf(slot, CONFIG_TEXT_BYTES, "%s", text) < CONFIG_TEXT_BYTES;
    case KEY_CHOICE:
        *(int *)slot = text_find(key->words, text);
        return *(int *)slot >= 0;
    case KEY_WHOLE:
        return number_parse_whole(text, slot) && in_range(key, (double)*(uint64_t *)slot);
    default:
        return number_parse(text, slot) && in_range(key, *(double *)slot);
    }
}

bool config_set(struct config *config, const char *name, const char *value, struct error *error)
{
    const struct key *key = config_find_key(name, error);
    if (key == NULL) {
        return false;
    }
    struct config changed = *config;
    if (parse_value(key, value, (char *)&changed + key->offset)) {
        *config = changed;
        return true;
    }
    struct buffer wanted = {0};
    key_describe_values(key, &wanted);
    bool choice = key->type == KEY_CHOICE;
    error_set(error, ERROR_BAD_SETTING, "%s must be %s, not \"%.80s\"%s%s", name, wanted.data,
              value, choice ? "; the nearest is " : "",
              choice ? nearest_in(key->words, value) : "");
    buffer_free(&wanted);
    return false;
}

struct config config_defaults(void)
{
    struct config config = {0};
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        bool valid = parse_value(key, key->fallback, (char *)&config + key->offset);
        assert(valid);
        (void)valid;
    }
    return config;
}

bool config_list_next(const char **list, char *name)
{
    *list += strspn(*list, ", \n");
    size_t length = strcspn(*list, ",\n");
    memcpy(name, *list, length);
    *list += length;
    while (length > 0 && name[length - 1] == ' ') {
        length--;
    }
    name[length] = '\0';
    return length > 0;
}

static void print_value(const struct key *key, const struct config *config, struct buffer *out)
{
    const void *slot = (const char *)config + key->offset;
    if (key->type <= KEY_LIST) {
        buffer_puts(out, slot);
    } else if (key->type == KEY_CHOICE) {
        buffer_puts(out, key->words[*(const int *)slot]);
    } else if (key->type == KEY_WHOLE) {
        number_print_whole(out, *(const uint64_t *)slot);
    } else {
        number_print(out, *(const double *)slot);
    }
}

static bool differs(const struct key *key, const struct config *left, const struct config *right)
{
    struct buffer first = {0};
    struct buffer second = {0};
    print_value(key, left, &first);
    print_value(key, right, &second);
    bool different = strcmp(first.data, second.data) != 0;
    buffer_free(&first);
    buffer_free(&second);
    return different;
}

void config_keep_fixed(struct config *config, const struct config *running, struct buffer *names)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        if (key->needs_restart && differs(key, config, running)) {
            struct buffer old = {0};
            print_value(key, running, &old);
            parse_value(key, old.data, (char *)config + key->offset);
            buffer_printf(names, "%s%s", names->length > 0 ? ", " : "", key->name);
            buffer_free(&old);
        }
    }
}

static void print_quoted(const char *text, struct buffer *out)
{
    buffer_put(out, '\'');
    for (; *text != '\0'; text++) {
        buffer_append(out, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
    }
    buffer_put(out, '\'');
}

static void print_scalar(const struct key *key, const struct config *config, struct buffer *out)
{
    if (key->type > KEY_LIST) {
        print_value(key, config, out);
    } else {
        print_quoted((const char *)config + key->offset, out);
    }
}

void config_print_differences(const struct config *detector, const struct config *common,
                              struct buffer *out)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        if (key_is_per_detector(key) && differs(key, detector, common)) {
            struct buffer name = {0};
            buffer_printf(&name, "detectors.%s.%s", detector->name, key->name);
            buffer_put(out, '\n');
            print_quoted(name.data, out);
            buffer_puts(out, ": ");
            print_scalar(key, detector, out);
            buffer_put(out, '\n');
            buffer_free(&name);
        }
    }
}

void config_print(const struct config *config, struct buffer *out)
{
    buffer_puts(out, "# Settings for blpd. SIGHUP reloads them.\n");
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        const char *leaf = last_part(key->name);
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
