/* Settings files, and the domain knowledge that they carry to the learner. Settings that load must
 * print and load back the same. */
#include "config/keys.h"
#include "config/setup.h"
#include "learner/expert/domain.h"
#include "tests/fuzz/support.h"

static void require_same_config(const struct config *first, const struct config *second)
{
    require_same_text(first->name, second->name);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        REQUIRE(!key_differs(&CONFIG_KEYS[i], first, second), CONFIG_KEYS[i].name);
    }
}

static void require_round_trip(const struct setup *setup)
{
    struct buffer text = {0};
    struct setup copy;
    struct error error = {0};
    setup_print(setup, &text);
    const char *path = fuzz_file("printed.yaml", (const uint8_t *)text.data, text.length);
    REQUIRE(setup_load(&copy, &(struct config_source){.path = path}, &error), error.message);
    REQUIRE(setup->detectors.count > 0 && copy.detectors.count == setup->detectors.count,
            text.data);
    require_same_config(&setup->common, &copy.common);
    for (size_t i = 0; i < copy.detectors.count; i++) {
        require_same_config(&setup->detectors.items[i], &copy.detectors.items[i]);
    }
    REQUIRE(copy.feeds.count == setup->feeds.count, text.data);
    for (size_t i = 0; i < copy.feeds.count * FEED_KEY_COUNT; i++) {
        size_t feed = i / FEED_KEY_COUNT;
        REQUIRE(!key_differs(&FEED_KEYS[i % FEED_KEY_COUNT], &setup->feeds.items[feed],
                             &copy.feeds.items[feed]),
                text.data);
    }
    setup_free(&copy);
    buffer_free(&text);
}

static void check_file(const uint8_t *bytes, size_t length)
{
    struct setup setup;
    struct error error = {0};
    const char *path = fuzz_file("settings.yaml", bytes, length);
    if (setup_load(&setup, &(struct config_source){.path = path}, &error)) {
        require_round_trip(&setup);
        setup_free(&setup);
    } else if (strncmp(error.message, path, strlen(path)) == 0) {
        require_line(&error, path, bytes, length);
    } else {
        /* Settings that do not fit each other have no one line, so the message names them. */
        require_message(&error);
        REQUIRE(strstr(error.message, "detector") != NULL ||
                    strstr(error.message, FEEDS_PREFIX) != NULL ||
                    strstr(error.message, "maintenance.") != NULL,
                error.message);
    }
}

/* The rules are the text's first lines, and a program with no clauses breaks no rule about signs.
 */
static void check_domain(const char *text)
{
    domain rules = {0};
    struct buffer lines = {0};
    struct buffer faults = {0};
    domain_parse(&rules, text);
    for (size_t i = 0; i < rules.count; i++) {
        const struct domain_rule *rule = &rules.items[i];
        buffer_printf(&lines, "%s%d\t%s", i > 0 ? "\n" : "", (int)rule->kind, rule->subject);
        buffer_truncate(&faults, 0);
        domain_check(&(domain){&rules.items[i], 1, 1}, &(struct model){0}, NULL,
                     (char *[]){"a", "b.c"}, 2, &faults);
        REQUIRE(rule->kind < DOMAIN_RAISES || faults.length == 0, faults.data);
    }
    REQUIRE(strncmp(text, buffer_text(&lines), lines.length) == 0, text);
    buffer_free(&faults);
    buffer_free(&lines);
    domain_free(&rules);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    check_file(bytes, length);
    char *text = fuzz_text(bytes, length);
    check_domain(text);
    free(text);
    return 0;
}
