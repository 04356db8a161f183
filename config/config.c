#include "config/config.h"

#include <assert.h>

#include "base/number.h"
#include "base/text.h"
#include "config/keys.h"
#include <libgen.h>

static bool in_range(const struct key *key, double number)
{
    return (key->above_least ? number > key->least : number >= key->least) && number <= key->most;
}

static bool parse_value(const struct key *key, const char *text, void *slot)
{
    switch (key->type) {
    case KEY_TEXT:
    case KEY_ADDRESS:
    case KEY_NAME:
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

bool key_set(const struct key *key, const char *name, const char *value, void *values,
             struct error *error)
{
    union {
        char text[CONFIG_TEXT_BYTES];
        int choice;
        uint64_t whole;
        double real;
    } trial;
    if (parse_value(key, value, &trial)) {
        return parse_value(key, value, (char *)values + key->offset);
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

bool config_set(struct config *config, const char *name, const char *value, struct error *error)
{
    const struct key *key = config_find_key(name, error);
    return key != NULL && key_set(key, name, value, config, error);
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

/* Copies a name that is in quotes from end to end, and returns what follows it. Otherwise NULL. */
static const char *unquote(const char *at, char *name)
{
    if (*at++ != '"') {
        return NULL;
    }
    for (; *at != '\0' && (at[0] != '"' || at[1] == '"'); at += 1 + (*at == '"')) {
        *name++ = *at;
    }
    *name = '\0';
    if (*at == '\0') {
        return NULL;
    }
    at += 1 + strspn(at + 1, " ");
    return strchr(",\n", *at) != NULL ? at : NULL;
}

bool config_list_next(const char **list, char *name)
{
    name[0] = '\0';
    while (name[0] == '\0' && *(*list += strspn(*list, ", \n")) != '\0') {
        const char *rest = unquote(*list, name);
        if (rest == NULL) {
            size_t length = strcspn(*list, ",\n");
            rest = *list + length;
            while ((*list)[length - 1] == ' ') {
                length--;
            }
            memcpy(name, *list, length);
            name[length] = '\0';
        }
        *list = rest;
    }
    return name[0] != '\0';
}

void config_list_append(struct buffer *list, const char *name)
{
    const char *quote = strpbrk(name, ",\n\"") != NULL ? "\"" : "";
    buffer_printf(list, "%s%s", list->length > 0 ? "," : "", quote);
    for (; *name != '\0'; name++) {
        buffer_printf(list, "%c%s", *name, *name == '"' ? "\"" : "");
    }
    buffer_puts(list, quote);
}

void key_print_value(const struct key *key, const void *values, struct buffer *out)
{
    const void *slot = (const char *)values + key->offset;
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

bool key_differs(const struct key *key, const void *left, const void *right)
{
    struct buffer first = {0};
    struct buffer second = {0};
    key_print_value(key, left, &first);
    key_print_value(key, right, &second);
    bool different = strcmp(first.data, second.data) != 0;
    buffer_free(&first);
    buffer_free(&second);
    return different;
}

void config_keep_fixed(struct config *config, const struct config *running, struct buffer *names)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const struct key *key = &CONFIG_KEYS[i];
        if (key->needs_restart && key_differs(key, config, running)) {
            struct buffer old = {0};
            key_print_value(key, running, &old);
            parse_value(key, old.data, (char *)config + key->offset);
            buffer_printf(names, "%s%s", names->length > 0 ? ", " : "", key->name);
            buffer_free(&old);
        }
    }
}

char *config_backup_folder(const struct config *config)
{
    if (config->storage.backup_folder[0] != '\0') {
        return mem_text(config->storage.backup_folder);
    }
    char *database = mem_text(config->database);
    struct buffer folder = {0};
    buffer_printf(&folder, "%s/backups", dirname(database));
    free(database);
    return buffer_take(&folder);
}
