#include "daemon/orders.h"

#include "daemon/http/address.h"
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

bool orders_read_setup(struct setup *setup, const struct arguments *arguments, struct error *error)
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

static bool check_http(const struct orders *orders, struct error *error)
{
    const char *listen = orders->setup.common.http.listen;
    struct sockaddr_storage address;
    return listen[0] == '\0' || (address_parse(listen, &address, error) &&
                                 address_check_exposure(&address, orders->tokens.count > 0, error));
}

bool orders_read(struct orders *orders, const struct arguments *arguments, struct error *error)
{
    *orders = (struct orders){0};
    const struct config *common = &orders->setup.common;
    bool good = orders_read_setup(&orders->setup, arguments, error) &&
                grants_read(&orders->grants, common, error) &&
                tokens_read(&orders->tokens, common->http.tokens, error) &&
                check_http(orders, error);
    for (size_t i = 0; good && i < orders->setup.detectors.count; i++) {
        VEC_PUSH(&orders->texts, (struct texts){0});
        good = texts_read(&orders->texts.items[i], &orders->setup.detectors.items[i], error);
    }
    if (!good) {
        orders_free(orders);
    }
    return good;
}

void orders_free(struct orders *orders)
{
    setup_free(&orders->setup);
    for (size_t i = 0; i < orders->texts.count; i++) {
        texts_free(&orders->texts.items[i]);
    }
    free(orders->texts.items);
    free(orders->grants.items);
    free(orders->tokens.items);
    *orders = (struct orders){0};
}
