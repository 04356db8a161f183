/* blpd: reads its command line and settings, then serves. */
#include <signal.h>
#include <sys/stat.h>

#include "daemon/journal.h"
#include "daemon/server.h"

static const struct option_spec OPTIONS[] = {
    {"socket", "PATH", "listen here (default: blpd.sock)", false},
    {"db", "PATH", "keep the database here (default: blpd.db)", false},
    {"check-config", NULL, "check the settings and exit", false},
    {"print-config", NULL, "print the settings as annotated YAML and exit", false},
    {"version", NULL, "print the version and exit", false},
    {0},
};

static const struct usage USAGE = {
    "blpd",
    "",
    0,
    0,
    "Learns a Bayesian Logic Program from labelled situations, and serves anomaly scores.\n"
    "Runs in the foreground. SIGHUP reloads the settings; SIGTERM stops it.",
    {OPTIONS, SETTINGS_OPTIONS},
};

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    struct config config;
    if (arguments_get(arguments, "help") != NULL) {
        usage_print(&USAGE, "", stdout);
    } else if (arguments_get(arguments, "version") != NULL) {
        puts("blpd " BLPD_VERSION);
    } else if (!server_read_settings(arguments, &config, error)) {
        return EXIT_FAILED;
    } else if (arguments_get(arguments, "check-config") != NULL) {
        struct texts texts = {0};
        if (!texts_read(&texts, &config, error)) {
            return EXIT_FAILED;
        }
        texts_free(&texts);
        puts("The settings are valid.");
    } else if (arguments_get(arguments, "print-config") != NULL) {
        struct buffer text = {0};
        config_print(&config, &text);
        fputs(text.data, stdout);
        buffer_free(&text);
    } else {
        /* A departed client or a file-size limit is an error to handle, not a reason to die. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
        umask(umask(0) | S_IRWXO); /* the database holds users' data */
        return server_run(arguments, &config, error) ? EXIT_DONE : EXIT_FAILED;
    }
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    struct arguments arguments;
    struct error error = {0};
    enum exit_status status = arguments_parse(&arguments, &USAGE, argv + (argc > 0), &error)
                                  ? run(&arguments, &error)
                                  : EXIT_WRONG_CALL;
    if (status != EXIT_DONE && error.message[0] != '\0') {
        journal(JOURNAL_ERROR, "%s", error.message);
    }
    arguments_free(&arguments);
    return (int)status;
}
