/* Checkpoints with a valid checksum and damaged content. One that loads must save and load again
 * unchanged, and its learner must score, report and go on learning.
 *
 * An input picks a sound checkpoint with its first byte, and edits it with the rest. So the seeds
 * stay short, and no change of format outdates them. */
#include <stdio.h>

#include "base/hash.h"
#include "blp/print.h"
#include "config/learner.h"
#include "config/setup.h"
#include "detector/roster.h"
#include "formats/situation.h"
#include "learner/monitor/report.h"
#include "learner/state.h"
#include "tests/fuzz/support.h"

static const struct recipe {
    const char *setting;
    const char *start;
    bool nested;
    uint64_t examples;
} RECIPES[] = {
    {"maintenance.examples=40", "", false, 300},
    {"learner.admission=greedy", "", true, 60},
    {"learner.cpt=binary", "", false, 120},
    {"learner.max_links=1",
     "target odd/1. input load/1. combine odd/1 log_odds. odd(S) { 0.2 }."
     "pinned odd(S) | load(S) { > 0.9 : 0.6 }.",
     true, 60},
};

enum { RECIPE_COUNT = COUNT_OF(RECIPES), FURTHER_EXAMPLES = 12 };

static void teach(struct detector *detector, const struct recipe *recipe, uint64_t seq)
{
    struct random random = random_seeded(seq);
    double load = random_unit(&random) + random_unit(&random) - 1;
    size_t port = random_below(&random, 4);
    struct buffer text = {0};
    buffer_printf(&text, "{\"data\":{\"load\":%.2f,\"port\":\"p%zu\"", load, port);
    if (recipe->nested) {
        buffer_printf(&text, ",\"ship\":{\"id\":\"s%zu\",\"age\":%zu}", port, 3 * port);
        buffer_printf(&text, ",\"boxes\":[{\"kg\":%zu,\"seal\":true},{\"kg\":%.1f}]", port, load);
    }
    buffer_puts(&text, "}}");

    struct error error = {0};
    struct arena arena = {0};
    struct situation situation;
    cJSON *json = json_parse(text.data, text.length, &arena, &error);
    REQUIRE(json != NULL && situation_from_json(json, &arena, &situation, &error), error.message);
    bool anomaly = random_unit(&random) < blp_sigmoid(4 * load + (port == 0 ? 3 : -1));
    situation.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
    struct observation observation =
        detector_observe(detector, &situation, (struct arrival){NAN, &(uint64_t){0}}, &arena);
    double p = detector_score(detector, &observation, &error);
    REQUIRE(isnan(p) || (p >= 0 && p <= 1), text.data);
    detector_teach(detector, &situation, seq);
    arena_free(&arena);
    buffer_free(&text);
}

static void save_sound_state(const struct recipe *recipe, struct buffer *out)
{
    struct config config;
    struct error error = {0};
    struct learner_news news;
    struct config_source source = {0};
    VEC_PUSH(&source.assignments, recipe->setting);
    REQUIRE(config_load(&config, &source, NULL, &error), error.message);
    free(source.assignments.items);
    struct learner_settings settings = settings_for_learner(&config);
    struct detector *detector = detector_new(&settings);
    REQUIRE(detector_set_text(detector, TEXT_START, recipe->start, &news, &error) &&
                detector_set_text(detector, TEXT_FACTS, recipe->nested ? "owner(s1, o1)." : "",
                                  &news, &error),
            error.message);
    for (uint64_t seq = 1; seq <= recipe->examples; seq++) {
        teach(detector, recipe, seq);
    }
    detector_save(detector, out);

    detector_free(detector);
}

/* Gives each section, as far as they can be followed, the checksum of what it now holds. */
static void reseal(struct buffer *state)
{
    struct archive archive = archive_loader(state->data, state->length);
    while (archive.remaining > 0 && !archive.failed) {
        uint64_t seal[2];
        archive_text(&archive, NULL);
        archive_small(&archive, 0, UINT32_MAX);
        archive_array(&archive, seal, 1, sizeof seal);
        size_t start = state->length - archive.remaining;
        if (archive_take(&archive, seal[0]) != NULL && !archive.failed) {
            seal[1] = hash_bytes(state->data + start, seal[0]);
            memcpy(state->data + start - sizeof seal, seal, sizeof seal);
        }
    }
}

static void require_stable(struct detector *detector)
{
    struct buffer first = {0};
    struct buffer second = {0};
    struct error error = {0};
    detector_save(detector, &first);
    struct detector *again = detector_load(first.data, first.length, &error);
    REQUIRE(again != NULL, error.message);
    detector_save(again, &second);
    REQUIRE(first.length == second.length && memcmp(first.data, second.data, first.length) == 0,
            "a second save differs");
    detector_free(again);
    buffer_free(&first);
    buffer_free(&second);
}

static void use(struct detector *detector, const struct recipe *recipe)
{
    for (uint64_t i = 1; i <= FURTHER_EXAMPLES; i++) {
        teach(detector, recipe, recipe->examples + i);
    }
    struct report report = learner_report(detector->learner);
    report_free(&report);
    struct blp_program *program = learner_program(detector->learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    buffer_free(&text);
    blp_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static struct buffer sound[RECIPE_COUNT];
    struct error error = {0};
    struct roster roster = {0};
    roster_load(&roster, bytes, length, &error);
    roster_free(&roster);
    if (length == 0) {
        return 0;
    }
    size_t chosen = bytes[0] % RECIPE_COUNT;
    if (sound[chosen].length == 0) {
        save_sound_state(&RECIPES[chosen], &sound[chosen]);
    }
    struct buffer state = {0};
    buffer_append(&state, sound[chosen].data, sound[chosen].length);
    fuzz_edit(&state, bytes + 1, length - 1);
    reseal(&state);

    struct detector *detector = detector_load(state.data, state.length, &error);
    REQUIRE(detector != NULL || (length > EDIT_HEAD_BYTES && error.code == ERROR_DAMAGED),
            error.message);
    buffer_free(&state);
    if (detector != NULL) {
        require_stable(detector);
        use(detector, &RECIPES[chosen]);
        detector_free(detector);
    }
    return 0;
}
