/* Copies a template from standard input to standard output. A line such as @COMMANDS@ becomes that
 * part of a man page or of a completion script, made from the programs' own tables. */
#include <stdio.h>

#include "cli/command.h"
#include "config/keys.h"
#include "daemon/settings.h"

static void put_roff(const char *text)
{
    fputs("\\&", stdout);
    for (; *text != '\0'; text++) {
        if (*text == '-' || *text == '\\' || *text == '\n') {
            fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\n\\&", stdout);
        } else {
            putchar(*text);
        }
    }
    putchar('\n');
}

typedef void option_writer(const struct option_spec *spec);

static void write_options(const struct usage *usage, option_writer *write)
{
    for (size_t i = 0; i < MAX_OPTION_TABLES; i++) {
        for (const struct option_spec *spec = usage->options[i]; spec && spec->name; spec++) {
            write(spec);
        }
    }
}

static void option_in_roff(const struct option_spec *spec)
{
    char form[80];
    snprintf(form, sizeof form, "--%s%s%s", spec->name, spec->value != NULL ? " " : "",
             spec->value != NULL ? spec->value : "");
    fputs(".TP\n.B ", stdout);
    put_roff(form);
    put_roff(spec->help);
}

static void option_as_word(const struct option_spec *spec)
{
    printf(" --%s", spec->name);
}

static void write_daemon_options(void)
{
    write_options(&DAEMON_USAGE, option_in_roff);
}

static void write_commands(void)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        const struct usage *usage = &COMMANDS[i]->usage;
        printf(".SS \"%s%s%s\"\n", usage->name, usage->operands[0] != '\0' ? " " : "",
               usage->operands);
        put_roff(usage->summary);
        write_options(usage, option_in_roff);
    }
}

static void write_key(const char *prefix, const struct key *key)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s\nTakes ", key->help);
    key_describe_values(key, &text);
    buffer_printf(&text, "%s%s.%s%s", key->fallback[0] != '\0' ? "; the default is " : "",
                  key->fallback, key->needs_restart ? "\nA change needs a restart." : "",
                  key_is_per_detector(key) ? "\nEach detector may have its own." : "");
    printf(".TP\n.B %s%s\n", prefix, key->name);
    put_roff(text.data);
    buffer_free(&text);
}

static void write_keys(void)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        write_key("", &CONFIG_KEYS[i]);
    }
    for (size_t i = 0; i < FEED_KEY_COUNT; i++) {
        write_key(FEEDS_PREFIX "NAME.", &FEED_KEYS[i]);
    }
}

static void write_words(void)
{
    fputs("    local -A options=(\n        [blpd]='--help", stdout);
    write_options(&DAEMON_USAGE, option_as_word);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf("'\n        [%s]='--help", COMMANDS[i]->usage.name);
        write_options(&COMMANDS[i]->usage, option_as_word);
    }
    fputs("'\n    )\n    local commands='", stdout);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf(" %s", COMMANDS[i]->usage.name);
    }
    fputs("'\n    local keys='", stdout);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        printf(" %s=", CONFIG_KEYS[i].name);
    }
    puts("'");
}

int main(void)
{
    static const struct {
        const char *marker;
        void (*write)(void);
    } parts[] = {{"@DAEMON_OPTIONS@\n", write_daemon_options},
                 {"@COMMANDS@\n", write_commands},
                 {"@KEYS@\n", write_keys},
                 {"    # @WORDS@\n", write_words}};
    for (char line[256]; fgets(line, sizeof line, stdin) != NULL;) {
        size_t part = 0;
        while (part < COUNT_OF(parts) && strcmp(line, parts[part].marker) != 0) {
            part++;
        }
        if (part < COUNT_OF(parts)) {
            parts[part].write();
        } else {
            fputs(line, stdout);
        }
    }
    return fflush(stdout) != 0;
}
