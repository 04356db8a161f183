/* blpctl replay: strict test-then-train on a file, with the daemon's detector. */
#include <errno.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "cli/command.h"
#include "cli/offline/programs.h"
#include "cli/offline/replay.h"
#include "cli/show/progress.h"
#include "config/learner.h"

static void note_structure(struct replay *replay)
{
    struct past_structure next = {learner_structure(replay->detector->learner), .current = true};
    if (replay->history.structures.count > 0) {
        struct past_structure *last =
            &replay->history.structures.items[replay->history.structures.count - 1];
        last->current = false;
        last->lifetime = next.record.born - last->record.born;
    }
    VEC_PUSH(&replay->history.structures, next);
}

static void note_news(struct replay *replay, struct learner_news news)
{
    if (news.structure) {
        note_structure(replay);
    }
}

/* As a `label` for a decision does in the daemon. The buffers keep their room. */
static void release(struct replay *replay, struct delayed_row *row)
{
    struct entry *entry = &replay->entry;
    if (row->label != LABEL_NONE) {
        *entry = (struct entry){.seq = ++replay->learned,
                                .kind = ENTRY_EXAMPLE,
                                .id = row->decision.id,
                                .label = row->label,
                                .body = entry->body,
                                .features = entry->features};
        struct learner_news news;
        struct error unused;
        buffer_truncate(&entry->body, 0);
        decision_join(&row->decision, entry);
        entry_apply(entry, replay->detector, &replay->scratch, &news, &unused);
        note_news(replay, news);
        entry->id = NULL;
    }
}

static void hold_back(struct replay *replay, const struct observation *observation, double p)
{
    if (replay->delayed.count < replay->delay) {
        VEC_PUSH(&replay->delayed, (struct delayed_row){0});
    }
    struct delayed_row *row = &replay->delayed.items[(replay->source.rows - 1) % replay->delay];
    release(replay, row);
    row->label = observation->situation.label;
    row->decision.p = p;
    if (row->label != LABEL_NONE) {
        decision_keep(&row->decision, observation);
    }
}

/* As in the daemon, a repeated id counts once, and is refused if its content differs. */
static bool drop_repeat(struct replay *replay, struct situation *situation, struct error *error)
{
    if (situation->id == NULL || situation->label == LABEL_NONE) {
        return true;
    }
    struct known_id id = {hash_bytes(situation->id, strlen(situation->id)),
                          situation_digest(situation)};
    struct index_cursor cursor = index_find(&replay->id_index, (uint32_t)id.id_hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (replay->ids.items[at].id_hash == id.id_hash) {
            situation->label = LABEL_NONE;
            replay->repeats++;
            return replay->ids.items[at].digest == id.digest ||
                   FAIL(error, ERROR_CONFLICT,
                        "an earlier row has the id \"%s\" with other content", situation->id);
        }
    }
    index_add(&replay->id_index, (uint32_t)id.id_hash, replay->ids.count);
    VEC_PUSH(&replay->ids, id);
    return true;
}

static bool take_row(struct replay *replay, struct situation *situation, struct error *error)
{
    bool good = drop_repeat(replay, situation, error);
    struct observation observation =
        detector_observe(replay->detector, situation, NAN, &replay->source.arena);
    double score = good ? detector_score(replay->detector, &observation, error) : NAN;
    if (isnan(score)) {
        source_blame(&replay->source, error);
        return false;
    }
    if (replay->scores != NULL) {
        fprintf(replay->scores, "%.17g\n", score);
    }
    if (situation->label != LABEL_NONE) {
        VEC_PUSH(&replay->outcomes, (struct outcome){score, situation->label == LABEL_ANOMALY});
    }
    if (replay->delay > 0) {
        hold_back(replay, &observation, score);
    } else if (situation->label != LABEL_NONE) {
        note_news(replay, detector_learn(replay->detector,
                                         &(struct example){observation, .seq = ++replay->learned}));
    }
    return true;
}

static bool take_rows(struct replay *replay, struct error *error)
{
    struct progress progress = progress_begin();
    struct situation situation;
    enum input_result result = INPUT_END;
    while ((result = source_next(&replay->source, &situation, error)) == INPUT_ITEM &&
           take_row(replay, &situation, error)) {
        progress_update(&progress, &replay->source);
    }
    progress_clear(&progress);
    if (result != INPUT_END) {
        return false;
    }
    size_t held = replay->delayed.count;
    for (size_t i = 0; i < held; i++) {
        release(replay, &replay->delayed.items[(replay->source.rows + i) % held]);
    }
    return replay->learned > 0 ||
           FAIL(error, ERROR_BAD_REQUEST, "%s has no row with a label", replay->source.input.name);
}

static bool spares_the_input(const struct replay *replay, const struct arguments *arguments,
                             const char *option, struct error *error)
{
    const char *path = arguments_get(arguments, option);
    struct stat in;
    struct stat out;
    bool same = path != NULL && fstat(replay->source.input.descriptor, &in) == 0 &&
                stat(path, &out) == 0 && S_ISREG(in.st_mode) && in.st_dev == out.st_dev &&
                in.st_ino == out.st_ino;
    return !same || FAIL(error, ERROR_IO, "--%s would overwrite the file being replayed", option);
}

static bool open_scores(struct replay *replay, const char *path, struct error *error)
{
    return path == NULL || (replay->scores = fopen(path, "we")) != NULL ||
           FAIL(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

static void replay_free(struct replay *replay)
{
    source_close(&replay->source);
    detector_free(replay->detector);
    for (size_t i = 0; i < replay->delayed.count; i++) {
        decision_free(&replay->delayed.items[i].decision);
    }
    history_free(&replay->history);
    free(replay->delayed.items);
    free(replay->ids.items);
    arena_free(&replay->scratch);
    entry_free(&replay->entry);
    index_free(&replay->id_index);
    free(replay->outcomes.items);
}

static enum exit_status run_replay(const struct arguments *arguments, struct error *error)
{
    struct replay replay = {0};
    struct config config;
    if (!arguments_whole(arguments, "delay", UINT32_MAX, &replay.delay, error) ||
        !columns_check_options(arguments, error) || !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    if ((replay.detector = detector_for_config(&config, error)) == NULL) {
        return EXIT_FAILED;
    }
    warn_of_start(replay.detector, &config, print_warning);
    if (learner_status(replay.detector->learner).clauses > 0) {
        note_structure(&replay);
    }
    replay.name = config.name;
    const char *scores = arguments_get(arguments, "scores");
    bool good = source_open(&replay.source, arguments->operands.items[0], arguments,
                            config.limits.line_bytes, true, error) &&
                spares_the_input(&replay, arguments, "scores", error) &&
                spares_the_input(&replay, arguments, "html", error) &&
                open_scores(&replay, scores, error) && take_rows(&replay, error) &&
                replay_save_page(&replay, arguments_get(arguments, "html"), error);
    if (replay.scores != NULL && (ferror(replay.scores) | fclose(replay.scores)) != 0 && good) {
        good = FAIL(error, ERROR_IO, "cannot write %s: %s", scores, strerror(errno));
    }
    if (good) {
        source_warn(&replay.source, "replay");
        replay_print_result(&replay, wants_json(arguments));
    }
    replay_free(&replay);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec REPLAY_OPTIONS[] = {
    {"scores", "OUT", "write one probability a row to this file", false},
    {"html", "OUT", "write the report as a page to this file", false},
    {"detector", "NAME", "whose settings to use (default: the first)", false},
    {"delay", "N", "hold each label back N rows", false},
    {0},
};

const struct command REPLAY_COMMAND = {
    .usage = {.name = "replay",
              .operands = "FILE",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Score and then learn each row of a file, without a daemon.\n"
                         "FILE is CSV, JSON Lines or JSON; - is standard input.",
              .options = {COLUMN_OPTIONS, REPLAY_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    .run = run_replay,
};
