/* blpctl replay: strict test-then-train on a file, with the daemon's detector. */
#include <errno.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/offline/programs.h"
#include "cli/offline/replay.h"
#include "cli/show/progress.h"
#include "config/learner.h"
#include "config/time.h"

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
    if (news.model) {
        free(replay->statistics.items);
        replay->statistics = learner_statistics(replay->detector->learner);
    }
}

/* Leaves the entry empty, but its buffers keep their room. */
static void release(struct replay *replay, struct entry *entry)
{
    if (entry->kind != 0) {
        struct learner_news news;
        entry_apply(entry, replay->detector, &replay->scratch, &news, &(struct error){0});
        note_news(replay, news);
    }
    free(entry->id);
    *entry = (struct entry){.body = entry->body, .features = entry->features};
    buffer_truncate(&entry->body, 0);
    buffer_truncate(&entry->features, 0);
}

static void release_the_due(struct replay *replay, bool has_ended)
{
    struct entry entry;
    while (delay_take(&replay->delay, has_ended, &entry)) {
        release(replay, &entry);
        entry_free(&entry);
    }
}

static bool bear_refusal(struct replay *replay, const char *id, struct error *error)
{
    if (error->code == ERROR_UNKNOWN_ID) {
        source_list_unknown_id(&replay->source, "replay", replay->source.line, id);
        return true;
    }
    return error->code == ERROR_CONFLICT &&
           FAIL(error, ERROR_CONFLICT,
                "an earlier row has the id \"%.200s\" with other content or the other label; for a "
                "thing that recurs, use --entity in place of --id",
                id);
}

/* A bare row has only a label, and its entry the observation that it is for. */
static struct observation as_scored(struct replay *replay, const struct observation *own)
{
    struct observation observation = *own;
    if (source_is_bare(&replay->source, &own->situation)) {
        observation_decode(&replay->entry.body, &replay->entry.features, &replay->source.arena,
                           &observation);
        observation.situation.id = own->situation.id;
    }
    return observation;
}

/* As `learn` does in the daemon, or `label` for a bare row. */
static bool take_label(struct replay *replay, const struct observation *observation, double score,
                       struct error *error)
{
    const struct situation *situation = &observation->situation;
    struct entry *entry = &replay->entry;
    entry->id = situation->id != NULL ? mem_text(situation->id) : NULL;
    entry->label = situation->label;
    entry->at_s = NAN;
    if (!source_is_bare(&replay->source, situation)) {
        situation_encode(situation, &entry->body);
    }
    /* It must not be observed again when it is learned, unless that would come to the same. */
    bool is_fixed =
        replay->delay.length > 0 || observation->statistics.count > 0 || replay->inspection.is_on;
    if (is_fixed) {
        decision_keep(&replay->row, observation);
    }
    bool positive = situation->label == LABEL_ANOMALY;
    switch (ledger_label(&replay->ledger, entry, is_fixed ? &replay->row : &(struct decision){0},
                         error)) {
    case RULING_EXAMPLE:
        foresight_score(&replay->foresight, replay->detector, as_scored(replay, observation));
        VEC_PUSH(&replay->outcomes,
                 (struct outcome){entry->features.length > 0 ? entry->served : score, positive});
        return true;
    case RULING_CORRECTION:
        replay->outcomes.items[entry->corrects - 1].anomaly = positive;
        return true;
    case RULING_REPEAT:
        replay->repeats++;
        return true;
    default:
        return bear_refusal(replay, situation->id, error);
    }
}

static void withhold_unless_flagged(struct replay *replay)
{
    struct entry *entry = &replay->entry;
    if (replay->inspection.is_on && entry->kind != 0 &&
        !inspection_reveal(&replay->inspection, entry)) {
        replay->withheld += entry->kind == ENTRY_EXAMPLE;
        entry->kind = 0;
    }
}

static bool take_row(struct replay *replay, const struct situation *situation, struct error *error)
{
    if (!delay_advance(&replay->delay, situation, error)) {
        source_blame(&replay->source, error);
        return false;
    }
    release_the_due(replay, false);
    struct observation observation = observer_observe(
        &replay->observer, &replay->detector->world, situation,
        (struct observing){
            source_is_bare(&replay->source, situation) ? OBSERVE_WHAT_IF : OBSERVE_TO_DECIDE, NAN,
            zone_offset_s(replay->config, situation, NAN), .wanted = &replay->statistics},
        &replay->source.arena);
    observer_settle(&replay->observer);
    double score = replay->row.p = detector_score(replay->detector, &observation, error);
    bool good = !isnan(score);
    if (good && replay->inspection.is_on && !source_is_bare(&replay->source, situation)) {
        inspection_mark(&replay->inspection, &replay->row, &observation, replay->detector);
    }
    if (good && situation->label != LABEL_NONE) {
        good = take_label(replay, &observation, score, error);
        withhold_unless_flagged(replay);
    } else if (good && situation->id != NULL && !source_is_bare(&replay->source, situation)) {
        decision_keep(&replay->row, &observation);
        good = ledger_score(&replay->ledger, &replay->row, error);
    }
    if (!good) {
        source_blame(&replay->source, error);
        return false;
    }
    if (replay->scores != NULL) {
        fprintf(replay->scores, "%.17g\n", score);
    }
    if (replay->delay.length > 0 && replay->entry.kind != 0) {
        delay_hold(&replay->delay, &replay->entry);
    }
    release(replay, &replay->entry);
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
    release_the_due(replay, true);
    return replay->ledger.examples > 0 || replay->inspection.rows.count > 0 ||
           FAIL(error, ERROR_BAD_REQUEST, "%s has no row with a label%s", replay->source.input.name,
                replay->source.unknown_ids.count > 0 ? " for a known situation" : "");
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

static bool open_output(FILE **file, const char *path, struct error *error)
{
    return path == NULL || (*file = fopen(path, "we")) != NULL ||
           FAIL(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

/* An earlier failure keeps its error. */
static bool close_output(FILE *file, const char *path, bool good, struct error *error)
{
    bool written = file == NULL || (ferror(file) | fclose(file)) == 0;
    return good && (written || FAIL(error, ERROR_IO, "cannot write %s: %s", path, strerror(errno)));
}

static bool read_inspect(struct inspection *inspection, const struct arguments *arguments,
                         struct error *error)
{
    const char *which = arguments_get(arguments, "inspect");
    inspection->is_on = which != NULL && strcmp(which, "flagged") == 0;
    if (which != NULL && !inspection->is_on && strcmp(which, "all") != 0) {
        return FAIL(error, ERROR_BAD_REQUEST, "--inspect takes flagged or all, and not \"%.40s\"",
                    which);
    }
    return inspection->is_on || arguments_get(arguments, "marks") == NULL ||
           FAIL(error, ERROR_BAD_REQUEST, "--marks needs --inspect flagged");
}

static void replay_free(struct replay *replay)
{
    source_close(&replay->source);
    detector_free(replay->detector);
    delay_free(&replay->delay);
    observer_free(&replay->observer);
    history_free(&replay->history);
    free(replay->statistics.items);
    decision_free(&replay->row);
    arena_free(&replay->scratch);
    entry_free(&replay->entry);
    ledger_free(&replay->ledger);
    free(replay->outcomes.items);
    free(replay->inspection.rows.items);
    foresight_free(&replay->foresight);
}

static enum exit_status run_replay(const struct arguments *arguments, struct error *error)
{
    struct replay replay = {0};
    struct config config;
    if (!delay_read(&replay.delay, arguments, error) ||
        !read_inspect(&replay.inspection, arguments, error) ||
        !columns_check_options(arguments, error) || !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    if ((replay.detector = detector_for_config(&config, error)) == NULL) {
        return EXIT_FAILED;
    }
    warn_of_start(replay.detector, &config, command_warn);
    if (learner_status(replay.detector->learner).clauses > 0) {
        note_structure(&replay);
    }
    replay.name = config.name;
    replay.config = &config;
    replay.observer = (struct observer){timelines_new(), .limits = limits_for_timelines(&config),
                                        .judges_novelty = replay.inspection.is_on,
                                        .novel_share = config.novelty.share};
    replay.inspection.rules = rules_for_marking(&config, config.learner.seed);
    replay.statistics = learner_statistics(replay.detector->learner);
    zone_adopt(&config);
    const char *scores = arguments_get(arguments, "scores");
    const char *marks = arguments_get(arguments, "marks");
    bool good = source_open(&replay.source, arguments->operands.items[0], arguments,
                            config.limits.line_bytes, true, error) &&
                spares_the_input(&replay, arguments, "scores", error) &&
                spares_the_input(&replay, arguments, "html", error) &&
                spares_the_input(&replay, arguments, "marks", error) &&
                open_output(&replay.scores, scores, error) &&
                open_output(&replay.inspection.marks, marks, error) && take_rows(&replay, error) &&
                replay_save_page(&replay, arguments_get(arguments, "html"), error);
    good = close_output(replay.scores, scores, good, error);
    good = close_output(replay.inspection.marks, marks, good, error);
    if (good) {

        replay_print_result(&replay, wants_json(arguments));
    }
    replay_free(&replay);
    return good ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec REPLAY_OPTIONS[] = {
    {"scores", "OUT", "write one probability a row to this file", false},
    {"html", "OUT", "write the report as a page to this file", false},
    {"detector", "NAME", "whose settings to use (default: the first)", false},
    {"inspect", "WHICH", "flagged: learn the labels of alarms, audits and novel items only", false},
    {"marks", "OUT", "with that, write each row's novelty and why it was flagged", false},
    {0},
};

const struct command REPLAY_COMMAND = {
    .usage = {.name = "replay",
              .operands = "FILE",
              .least_operands = 1,
              .most_operands = 1,
              .summary = "Score and then learn each row of a file, without a daemon.\n"
                         "FILE is CSV, JSON Lines or JSON; - is standard input.",
              .options = {COLUMN_OPTIONS, DELAY_OPTIONS, REPLAY_OPTIONS, SETTINGS_OPTIONS,
                          OUTPUT_OPTIONS}},
    .run = run_replay,
};
