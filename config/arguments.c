#include "config/arguments.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

#define ENCODING_OPTION                                                                          \
    {                                                                                            \
        "encoding", "[FILE=]NAME", "of all files or of one, as for iconv (default: UTF-8)", true \
    }

const struct option_spec ENCODING_OPTIONS[] = {ENCODING_OPTION, {0}};

const struct option_spec SETTINGS_OPTIONS[] = {
    {"config", "FILE", "read settings from this YAML file", false},
    {"set", "KEY=VALUE", "override one setting; may be repeated", true},
    ENCODING_OPTION,
    {0},
};

static const struct option_spec HELP = {"help", NULL, "show this help", false};

static const struct option_spec *find_option(const struct usage *usage, const char *name,
                                             struct error *error)
{
    struct nearest_name nearest = {.wanted = name};
    nearest_offer(&nearest, HELP.name);
    for (size_t i = 0; i < MAX_OPTION_TABLES; i++) {
        for (const struct option_spec *spec = usage->options[i]; spec && spec->name; spec++) {
            if (strcmp(spec->name, name) == 0) {
                return spec;
            }
            nearest_offer(&nearest, spec->name);
        }
    }
    if (strcmp(name, HELP.name) == 0 || strcmp(name, "h") == 0) {
        return &HELP;
    }
    error_set(error, ERROR_BAD_REQUEST, "unknown option --%s; the nearest is --%s", name,
              nearest.best);
    return NULL;
}

/* Moves `*words` to the last word that the option uses. */
static bool parse_option(struct arguments *arguments, const struct usage *usage,
                         char *const **words, struct error *error)
{
    const char *word = **words + strspn(**words, "-");
    const char *value = strchr(word, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const struct option_spec *spec = find_option(usage, name, error);
    if (spec == NULL) {
        return false;
    }
    if (!spec->repeats && arguments_get(arguments, spec->name) != NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "--%s is given twice", name);
    }
    if (spec->value == NULL && value != NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "--%s takes no value", name);
    }
    value = spec->value == NULL ? "" : value != NULL ? value + 1 : *++*words;
    if (value == NULL) {
        return FAIL(error, ERROR_BAD_REQUEST, "--%s needs a value: %s", name, spec->value);
    }
    VEC_PUSH(&arguments->options, (struct argument){spec->name, value});
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct usage *usage, char *const *words,
                     struct error *error)
{
    *arguments = (struct arguments){0};
    bool only_operands = false;
    for (; *words != NULL; words++) {
        const char *word = *words;
        if (only_operands || word[0] != '-' || word[1] == '\0' || isdigit((unsigned char)word[1])) {
            VEC_PUSH(&arguments->operands, word);
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (!parse_option(arguments, usage, &words, error)) {
            return false;
        }
    }
    if (arguments->operands.count > usage->most_operands) {
        return FAIL(error, ERROR_BAD_REQUEST, "unexpected argument \"%.80s\"",
                    arguments->operands.items[usage->most_operands]);
    }
    return arguments->operands.count >= usage->least_operands ||
           arguments_get(arguments, HELP.name) != NULL ||
           FAIL(error, ERROR_BAD_REQUEST, "expected %s", usage->operands);
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->options.items);
    free(arguments->operands.items);
}

const char *arguments_get(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;) {
        if (strcmp(arguments->options.items[i].name, name) == 0) {
            return arguments->options.items[i].value;
        }
    }
    return NULL;
}

bool arguments_whole(const struct arguments *arguments, const char *name, uint64_t most,
                     uint64_t *value, struct error *error)
{
    const char *text = arguments_get(arguments, name);
    return text == NULL || (number_parse_whole(text, value) && *value <= most) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "--%s must be a whole number from 0 to %" PRIu64 ", not \"%.80s\"", name, most,
                text);
}

struct config_source arguments_config_source(const struct arguments *arguments)
{
    struct config_source source = {.path = arguments_get(arguments, "config")};
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].name, "set") == 0) {
            VEC_PUSH(&source.assignments, arguments->options.items[i].value);
        }
    }
    return source;
}

static void print_option(const struct option_spec *spec, FILE *out)
{
    char form[64];
    snprintf(form, sizeof form, "--%s %s", spec->name, spec->value != NULL ? spec->value : "");
    fprintf(out, "  %-24s %s\n", form, spec->help);
}

void usage_print(const struct usage *usage, const char *program, FILE *out)
{
    fprintf(out, "Usage: %s%s [OPTION]...%s%s\n%s\n\n", program, usage->name,
            usage->operands[0] != '\0' ? " " : "", usage->operands, usage->summary);
    for (size_t i = 0; i < MAX_OPTION_TABLES; i++) {
        for (const struct option_spec *spec = usage->options[i]; spec && spec->name; spec++) {
            print_option(spec, out);
        }
    }
    print_option(&HELP, out);
}
