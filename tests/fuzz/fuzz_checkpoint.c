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

static const struct world {
    const char *setting;
    const char *start;
    bool nested;
    uint64_t examples;
} WORLDS[] = {
    {"maintenance.examples=40", "", false, 300},
    {"learner.admission=greedy", "", true, 60},
    {"learner.cpt=binary", "", false, 120},
    {"learner.max_links=1",
     "target odd/1. input load/1. combine odd/1 log_odds. odd(S) { 0.2 }."
     "pinned odd(S) | load(S) { > 0.9 : 0.6 }.",
     true, 60},
};

enum { WORLD_COUNT = COUNT_OF(WORLDS), HEAD_BYTES = 4, FURTHER_EXAMPLES = 12 };

static void teach(struct learner *learner, const struct world *world, uint64_t seq)
{
    struct random random = random_seeded(seq);
    double load = random_unit(&random) + random_unit(&random) - 1;
    size_t port = random_below(&random, 4);
    struct buffer text = {0};
    buffer_printf(&text, "{\"data\":{\"load\":%.2f,\"port\":\"p%zu\"", load, port);
    if (world->nested) {
        buffer_printf(&text, ",\"ship\":{\"id\":\"s%zu\",\"age\":%zu}", port, 3 * port);
    }
    buffer_puts(&text, "}}");

    struct error error = {0};
    struct arena arena = {0};
    struct situation situation;
    cJSON *json = json_parse(text.data, text.length, &arena, &error);
    REQUIRE(json != NULL && situation_from_json(json, &arena, &situation, &error), error.message);
    bool anomaly = random_unit(&random) < blp_sigmoid(4 * load + (port == 0 ? 3 : -1));
    situation.label = anomaly ? LABEL_ANOMALY : LABEL_NORMAL;
    double p = learner_score(learner, &situation, &error);
    REQUIRE(isnan(p) || (p >= 0 && p <= 1), text.data);
    learner_learn(learner, &situation, seq);
    arena_free(&arena);
    buffer_free(&text);
}

static void save_sound_state(const struct world *world, struct buffer *out)
{
    struct config config;
    struct error error = {0};
    struct learner_news news;
    struct config_source source = {0};
    VEC_PUSH(&source.assignments, world->setting);
    REQUIRE(config_load(&config, &source, NULL, &error), error.message);
    free(source.assignments.items);
    struct learner_settings settings = settings_for_learner(&config);
    struct learner *learner = learner_new(&settings);
    REQUIRE(learner_set_text(learner, TEXT_START, world->start, &news, &error) &&
                learner_set_text(learner, TEXT_FACTS, world->nested ? "owner(s1, o1)." : "", &news,
                                 &error),
            error.message);
    for (uint64_t seq = 1; seq <= world->examples; seq++) {
        teach(learner, world, seq);
    }
    learner_save(learner, out);
    buffer_truncate(out, out->length - sizeof(uint64_t));
    learner_free(learner);
}

/* An edit is three bytes of position, one of sizes, and up to 15 that replace up to 15. */
static void edit(struct buffer *state, const uint8_t *bytes, size_t length)
{
    for (size_t added = 0; length >= HEAD_BYTES; bytes += added, length -= added) {
        size_t at =
            (bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16) % (state->length + 1);
        size_t removed = bytes[3] < 0x80 ? bytes[3] & 15U : bytes[3] >> 4 & 7U;
        added = bytes[3] & 15U;
        bytes += HEAD_BYTES;
        length -= HEAD_BYTES;
        added = added < length ? added : length;
        removed = removed < state->length - at ? removed : state->length - at;
        struct buffer edited = {0};
        buffer_append(&edited, state->data, at);
        buffer_append(&edited, bytes, added);
        buffer_append(&edited, state->data + at + removed, state->length - at - removed);
        buffer_free(state);
        *state = edited;
    }
}

static void require_stable(struct learner *learner)
{
    struct buffer first = {0};
    struct buffer second = {0};
    struct error error = {0};
    learner_save(learner, &first);
    struct learner *again = learner_load(first.data, first.length, &error);
    REQUIRE(again != NULL, error.message);
    learner_save(again, &second);
    REQUIRE(first.length == second.length && memcmp(first.data, second.data, first.length) == 0,
            "a second save differs");
    learner_free(again);
    buffer_free(&first);
    buffer_free(&second);
}

static void use(struct learner *learner, const struct world *world)
{
    for (uint64_t i = 1; i <= FURTHER_EXAMPLES; i++) {
        teach(learner, world, world->examples + i);
    }
    struct report report = learner_report(learner);
    report_free(&report);
    struct blp_program *program = learner_program(learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    buffer_free(&text);
    blp_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static struct buffer sound[WORLD_COUNT];
    struct error error = {0};
    struct roster roster = {0};
    roster_load(&roster, bytes, length, &error);
    roster_free(&roster);
    if (length == 0) {
        return 0;
    }
    size_t chosen = bytes[0] % WORLD_COUNT;
    if (sound[chosen].length == 0) {
        save_sound_state(&WORLDS[chosen], &sound[chosen]);
    }
    struct buffer state = {0};
    buffer_append(&state, sound[chosen].data, sound[chosen].length);
    edit(&state, bytes + 1, length - 1);
    uint64_t checksum = hash_bytes(buffer_text(&state), state.length);
    buffer_append(&state, &checksum, sizeof checksum);

    struct learner *learner = learner_load(state.data, state.length, &error);
    REQUIRE(learner != NULL || (length > HEAD_BYTES && error.code == ERROR_DAMAGED), error.message);
    buffer_free(&state);
    if (learner != NULL) {
        require_stable(learner);
        use(learner, &WORLDS[chosen]);
        learner_free(learner);
    }
    return 0;
}
