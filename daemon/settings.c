#include "daemon/settings.h"

#include "daemon/fleet/settings.h"
#include "daemon/system/journal.h"
#include "daemon/transport/feeds/feeds.h"
#include "daemon/transport/http/address.h"
#include "detector/roster.h"

static const struct option_spec OPTIONS[] = {
    {"socket", "PATH", "listen here (default: blpd.sock)", false},
    {"db", "PATH", "keep the database here (default: blpd.db)", false},
    {"http", "HOST:PORT", "also serve the report, metrics and requests over HTTP", false},
    {"check-config", NULL, "check the settings and exit", false},
    {"print-config", NULL, "print the settings as annotated YAML and exit", false},
    {"version", NULL, "print the version and exit", false},
    {0},
};

const struct usage DAEMON_USAGE = {
    "blpd",
    "",
    0,
    0,
    "Learns a Bayesian Logic Program from labelled situations, and serves anomaly scores.\n"
    "Runs in the foreground. SIGHUP reloads the settings; SIGTERM stops it.",
    {OPTIONS, SETTINGS_OPTIONS},
};

bool daemon_settings_read_setup(struct setup *setup, const struct arguments *arguments,
                                struct error *error)
{
    static const char *const shorthands[][2] = {
        {"socket", "socket"}, {"db", "database"}, {"http", "http.listen"}};
    struct config_source source = arguments_config_source(arguments);
    bool good = setup_load(setup, &source, error);
    free(source.assignments.items);
    for (size_t i = 0; good && i < COUNT_OF(shorthands); i++) {
        const char *value = arguments_get(arguments, shorthands[i][0]);
        good = value == NULL || config_set(&setup->common, shorthands[i][1], value, error);
    }
    good = good &&
           (setup->detectors.count <= MAX_DETECTORS ||
            FAIL(error, ERROR_BAD_SETTING, "there may be at most %d detectors", MAX_DETECTORS));
    if (!good) {
        setup_free(setup);
    }
    return good;
}

static bool check_http(const struct daemon_settings *settings, struct error *error)
{
    const char *listen = settings->setup.common.http.listen;
    struct sockaddr_storage address;
    return listen[0] == '\0' ||
           (address_parse(listen, &address, error) &&
            address_check_exposure(&address, settings->tokens.count > 0, error));
}

static void log_warning(const char *message)
{
    journal(JOURNAL_WARNING, "%s", message);
}

bool daemon_settings_read(struct daemon_settings *settings, const struct arguments *arguments,
                          struct error *error)
{
    *settings = (struct daemon_settings){0};
    const struct config *common = &settings->setup.common;
    bool good =
        daemon_settings_read_setup(&settings->setup, arguments, error) &&
        grants_read(&settings->grants, common, error) &&
        tokens_read(&settings->tokens, common->http.tokens, error) && check_http(settings, error) &&
        broker_read(&settings->broker, &settings->setup, error) &&
        feeds_check(&settings->setup.feeds, error) && fleet_check_settings(&common->fleet, error);
    for (size_t i = 0; good && i < settings->setup.detectors.count; i++) {
        VEC_PUSH(&settings->texts, (struct texts){0});
        good = texts_read(&settings->texts.items[i], &settings->setup.detectors.items[i],
                          log_warning, error);
    }
    if (!good) {
        daemon_settings_free(settings);
    }
    return good;
}

void daemon_settings_free(struct daemon_settings *settings)
{
    setup_free(&settings->setup);
    for (size_t i = 0; i < settings->texts.count; i++) {
        texts_free(&settings->texts.items[i]);
    }
    free(settings->texts.items);
    free(settings->grants.items);
    free(settings->tokens.items);
    *settings = (struct daemon_settings){0};
}
