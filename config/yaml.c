/* Reads a settings file as a stream of events, so that aliases and deep nesting cost nothing. */
#include <ctype.h>
#include <strings.h>
#include <yaml.h>

#include "base/text.h"
#include "config/draft.h"
#include "config/text_file.h"

enum { DEEPEST_SECTION = 4 };

struct earlier_setting {
    char *name;
    size_t line;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    size_t line; /* to blame */
    const char *path, *text;
    struct draft *draft;
    VEC(struct earlier_setting) earlier;
    struct error *error;
};

/* libyaml leaves it to its caller to tell a null from text. */
static bool is_null(const struct reader *reader)
{
    const char *tag = (const char *)reader->event.data.scalar.tag;
    return tag != NULL ? strcmp(tag, YAML_NULL_TAG) == 0
                       : reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                             text_find((const char *const[]){"~", "null", "Null", "NULL", NULL},
                                       (const char *)reader->event.data.scalar.value) >= 0;
}

/* A null is the same as no value. */
static const char *scalar(const struct reader *reader)
{
    return is_null(reader) ? "" : (const char *)reader->event.data.scalar.value;
}

/* Dropping it would quietly ignore a field or a user that is called null. */
static bool check_name(const struct reader *reader)
{
    return !is_null(reader) ||
           FAIL(reader->error, ERROR_BAD_SETTING,
                "expected a name, not YAML's null; put it in quotes if it is one");
}

/* libyaml places a character that it cannot read by its offset alone. */
static size_t line_of_problem(const struct reader *reader)
{
    size_t line = reader->parser.problem_mark.line + 1;
    for (size_t i = 0; i < reader->parser.problem_offset; i++) {
        line += reader->text[i] == '\n';
    }
    return line;
}

static bool next_event(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        const yaml_parser_t *parser = &reader->parser;
        reader->line = line_of_problem(reader);
        bool tab = parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '\t';
        return FAIL(reader->error, ERROR_BAD_SETTING, "not valid YAML: %s",
                    tab               ? "indent with spaces, not tabs"
                    : parser->problem ? parser->problem
                                      : "unreadable");
    }
    reader->line = reader->event.start_mark.line + 1;
    if (reader->event.type == YAML_SCALAR_EVENT &&
        strlen((const char *)reader->event.data.scalar.value) != reader->event.data.scalar.length) {
        return FAIL(reader->error, ERROR_BAD_SETTING, "a name or value cannot hold a NUL");
    }
    return reader->event.type != YAML_ALIAS_EVENT ||
           FAIL(reader->error, ERROR_BAD_SETTING, "aliases are not supported; write the value out");
}

static bool is_empty(const struct reader *reader)
{
    return reader->event.type == YAML_SCALAR_EVENT && scalar(reader)[0] == '\0';
}

static void lower(char *text)
{
    for (; *text != '\0'; text++) {
        *text = (char)tolower((unsigned char)*text);
    }
}

/* Puts all but a detector's or a feed's name in lower case. */
static void lower_setting(char *name)
{
    const char *prefix =
        tolower((unsigned char)name[0]) == FEEDS_PREFIX[0] ? FEEDS_PREFIX : DRAFT_PREFIX;
    if (strncasecmp(name, prefix, strlen(prefix)) == 0) {
        memcpy(name, prefix, strlen(prefix));
        name = strchrnul(name + strlen(prefix), '.');
    }
    lower(name);
}

/* Text pasted from a web page has no-break spaces, which YAML would take as part of a name. */
static void plain_spaces(char *text)
{
    char *to = text;
    bool between_words = true;
    for (const char *from = text; *from != '\0'; to++) {
        bool swap = between_words && from[0] == '\xc2' && from[1] == '\xa0';
        *to = (char)(swap ? ' ' : *from);
        from += swap ? 2 : 1;
        between_words = strchr("\n :,-#", *to) != NULL;
    }
    *to = '\0';
}

static bool read_list(struct reader *reader, const char *name)
{
    struct buffer joined = {0};
    bool good = true;
    while ((good = next_event(reader)) && reader->event.type == YAML_SCALAR_EVENT &&
           (good = check_name(reader))) {
        config_list_append(&joined, scalar(reader));
    }
    good = good &&
           (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            FAIL(reader->error, ERROR_BAD_SETTING, "%s takes a list of names", name)) &&
           draft_set(reader->draft, name, buffer_text(&joined), reader->error);
    buffer_free(&joined);
    return good;
}

static bool read_setting(struct reader *reader, const char *name)
{
    const struct key *key = draft_find_key(name, reader->error);
    if (key == NULL) {
        return false;
    }
    bool list = key->type == KEY_LIST && reader->event.type == YAML_SEQUENCE_START_EVENT;
    if (!list && reader->event.type != YAML_SCALAR_EVENT) {
        return FAIL(reader->error, ERROR_BAD_SETTING, "%s takes a single value", name);
    }
    for (size_t i = 0; i < reader->earlier.count; i++) {
        if (strcmp(reader->earlier.items[i].name, name) == 0) {
            return FAIL(reader->error, ERROR_BAD_SETTING, "%s is already set on line %zu", name,
                        reader->earlier.items[i].line);
        }
    }
    VEC_PUSH(&reader->earlier,
             (struct earlier_setting){arena_text(&reader->draft->texts, name, strlen(name)),
                                      reader->line});
    if (list) {
        return read_list(reader, name);
    }
    /* A file that the settings name is looked for beside them. */
    const char *slash = strrchr(reader->path, '/');
    bool beside = key->type == KEY_TEXT && key->fallback[0] == '\0' && slash != NULL &&
                  !is_empty(reader) && scalar(reader)[0] != '/';
    struct buffer value = {0};
    buffer_printf(&value, "%.*s%s", beside ? (int)(slash + 1 - reader->path) : 0, reader->path,
                  scalar(reader));
    if (key->type == KEY_CHOICE) {
        lower(value.data);
    }
    bool good = draft_set(reader->draft, name, value.data, reader->error);
    buffer_free(&value);
    return good;
}

static bool read_mapping(struct reader *reader, struct buffer *name, int depth);

static bool read_value(struct reader *reader, struct buffer *name, int depth)
{
    size_t line = reader->line;
    if (!next_event(reader)) {
        return false;
    }
    reader->line = line;
    const char *own = draft_own_name(name->data);
    bool declares = own != NULL && own[0] == '\0';
    const char *of_feed = feeds_own_name(name->data);
    bool is_feed = of_feed != NULL && of_feed[0] == '\0';
    if (is_feed && feeds_declare(&reader->draft->feeds, name->data, reader->error) == NULL) {
        return false;
    }
    bool section =
        declares || is_feed || strcmp(name->data, "feeds") == 0 ||
        config_is_section(own != NULL ? own : name->data) ||
        (strcmp(name->data, "detectors") == 0 && reader->event.type == YAML_MAPPING_START_EVENT);
    if (declares && !draft_declare(reader->draft, strchr(name->data, '.') + 1, reader->error)) {
        return false;
    }
    if (reader->event.type != YAML_MAPPING_START_EVENT || depth == DEEPEST_SECTION) {
        return !section ? read_setting(reader, name->data)
                        : is_empty(reader) ||
                              FAIL(reader->error, ERROR_BAD_SETTING,
                                   "%s is a section; indent its settings under it", name->data);
    }
    /* Under a misspelt section, the first full name gives a better suggestion than the section. */
    buffer_put(name, '.');
    bool good = read_mapping(reader, name, depth + 1);
    reader->line = section || good ? reader->line : line;
    return good;
}

static bool read_mapping(struct reader *reader, struct buffer *name, int depth)
{
    size_t prefix = name->length;
    while (next_event(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            return true;
        }
        if (reader->event.type != YAML_SCALAR_EVENT) {
            return FAIL(reader->error, ERROR_BAD_SETTING, "expected the name of a setting");
        }
        if (!check_name(reader)) {
            return false;
        }
        buffer_truncate(name, prefix);
        buffer_puts(name, scalar(reader));
        lower_setting(name->data);
        if (!read_value(reader, name, depth)) {
            return false;
        }
    }
    return false;
}

static bool read_stream(struct reader *reader, struct buffer *name)
{
    size_t documents = 0;
    while (next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_STREAM_END_EVENT) {
            return true;
        }
        if (type == YAML_DOCUMENT_START_EVENT && ++documents > 1) {
            return FAIL(reader->error, ERROR_BAD_SETTING, "a second document is not allowed");
        }
        if (type == YAML_SEQUENCE_START_EVENT || (type == YAML_SCALAR_EVENT && !is_empty(reader))) {
            return FAIL(reader->error, ERROR_BAD_SETTING, "expected lines of \"name: value\"");
        }
        if (type == YAML_MAPPING_START_EVENT && !read_mapping(reader, name, 0)) {
            return false;
        }
    }
    return false;
}

bool draft_read_yaml(struct draft *draft, const char *path, struct error *error)
{
    char *text = read_text_file(path, error);
    if (text == NULL) {
        return false;
    }
    plain_spaces(text);
    struct reader reader = {.path = path, .text = text, .draft = draft, .error = error};
    if (!yaml_parser_initialize(&reader.parser)) {
        abort();
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));

    struct buffer name = {0};
    bool good = read_stream(&reader, &name) || FAIL_AT(error, "%s:%zu", path, reader.line);
    buffer_free(&name);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    free(reader.earlier.items);
    free(text);
    return good;
}
