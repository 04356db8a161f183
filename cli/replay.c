/* blpctl replay: strict test-then-train on a file, with the daemon's learner. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "blp/text/print.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "daemon/report/json.h"
#include "daemon/settings.h"
#include "learner/metrics.h"

/* A row whose label is being held back. */
struct delayed_row {
    char *id;
    enum label label;
    struct buffer bytes;
};

struct known_id {
    uint64_t id_hash;
    uint64_t digest;
};

struct replay {
    struct source source;
    struct learner *learner;
    FILE *scores;
    uint64_t delay;
    VEC(struct delayed_row) delayed; /* row n is at n % delay */
    VEC(struct known_id) ids;
    struct index id_index;
    uint64_t repeats;
    uint64_t learned;
    VEC(struct outcome) outcomes;
    const char *detector;
    struct history history; /* only its structures */
};

static void note_structure(struct replay *replay)
{
    struct past_structure next = {learner_structure(replay->learner), .current = true};
    if (replay->history.structures.count > 0) {
        struct past_structure *last =
            &replay->history.structures.items[replay->history.structures.count - 1];
        last->current = false;
        last->lifetime = next.record.born - last->record.born;
    }
    VEC_PUSH(&replay->history.structures, next);
}

static void learn(struct replay *replay, const struct situation *situation)
{
    if (situation->label != LABEL_NONE &&
        learner_learn(replay->learner, situation, ++replay->learned).structure) {
        note_structure(replay);
    }
}

static void release(struct replay *replay, struct delayed_row *row)
{
    struct situation situation;
    if (row->label != LABEL_NONE &&
        situation_decode(row->bytes.data, row->bytes.length, &replay->source.arena, &situation)) {
        situation.id = row->id;
        situation.label = row->label;
        learn(replay, &situation);
    }
    buffer_truncate(&row->bytes, 0);
}

static void hold_back(struct replay *replay, const struct situation *situation)
{
    struct situation stamped = *situation;
    learner_stamp(replay->learner, &stamped, &replay->source.arena);
    if (replay->delayed.count < replay->delay) {
        VEC_PUSH(&replay->delayed, (struct delayed_row){.label = LABEL_NONE});
    }
    struct delayed_row *row = &replay->delayed.items[(replay->source.rows - 1) % replay->delay];
    release(replay, row);
    row->label = situation->label;
    free(row->id);
    row->id = situation->id != NULL ? mem_text(situation->id) : NULL;
    situation_encode(&stamped, &row->bytes);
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
    double score = drop_repeat(replay, situation, error)
                       ? learner_score(replay->learner, situation, error)
                       : NAN;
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
    (replay->delay > 0 ? hold_back : learn)(replay, situation);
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

static void write_fields_ever(struct json *json, const struct replay *replay)
{
    VEC(char *) names = {0};
    for (size_t i = 0; i < replay->history.structures.count; i++) {
        const struct structure_record *record = &replay->history.structures.items[i].record;
        for (size_t j = 0; j < record->fields.count; j++) {
            VEC_PUSH(&names, record->fields.items[j]);
        }
    }
    VEC_SORT(&names, text_compare);
    json_begin_array(json, "fields_ever");
    for (size_t i = 0; i < names.count; i++) {
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0) {
            json_text(json, NULL, names.items[i]);
        }
    }
    json_end_array(json);
    free(names.items);
}

static void write_report(struct json *json, const char *key, const struct replay *replay)
{
    struct report report = learner_report(replay->learner);
    json_begin_object(json, key);
    report_to_json(json, &(struct dossier){&report, replay->detector, .history = &replay->history});
    json_end_object(json);
    report_free(&report);
}

static cJSON *make_report(const struct replay *replay)
{
    struct buffer text = {0};
    write_report(&(struct json){.out = &text}, NULL, replay);
    cJSON *report = cJSON_Parse(text.data);
    buffer_free(&text);
    return report;
}

static bool save_page(const struct replay *replay, const char *path, struct error *error)
{
    cJSON *report = path != NULL ? make_report(replay) : NULL;
    bool saved = path == NULL || report_save_page(report, path, error);
    cJSON_Delete(report);
    return saved;
}

static void print_json(const struct replay *replay, struct metrics metrics, const char *program)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    json_whole(&json, "rows", replay->source.rows);
    json_whole(&json, "examples", replay->learned);
    json_whole(&json, "positives", metrics.positives);
    json_number(&json, "auc", metrics.auc);
    json_number(&json, "average_precision", metrics.average_precision);
    json_number(&json, "log_loss", metrics.log_loss);
    json_text(&json, "program", program);
    struct structure_record current = learner_structure(replay->learner);
    json_texts(&json, "fields", current.fields.items, current.fields.count);
    structure_record_free(&current);
    write_fields_ever(&json, replay);
    warnings_to_json(&replay->source.columns.warnings, &json);
    write_report(&json, "report", replay);
    json_end_object(&json);
    command_print_line(&line);
}

static void print_figure(const char *name, double value)
{
    if (isnan(value)) {
        printf("%% %-18s undefined: it needs both anomalies and normal rows\n", name);
    } else {
        printf("%% %-18s %.4f\n", name, value);
    }
}

/* The figures are comments, so the whole output loads as a program. */
static void print_plain(const struct replay *replay, struct metrics metrics, const char *program)
{
    printf("%s\n%% %-18s %" PRIu64 ", of which %" PRIu64 " examples and %zu anomalies\n", program,
           "rows", replay->source.rows, replay->learned, metrics.positives);
    if (replay->repeats > 0) {
        printf("%% %-18s %" PRIu64 ", counted once\n", "repeated ids", replay->repeats);
    }
    print_figure("ROC AUC", metrics.auc);
    print_figure("average precision", metrics.average_precision);
    print_figure("log loss", metrics.log_loss);
    printf("%% %-18s %zu\n", "structure changes", replay->history.structures.count);

    cJSON *report = make_report(replay);
    putchar('\n');
    report_show(report, "% ");
    cJSON_Delete(report);
}

static void print_result(struct replay *replay, bool as_json)
{
    struct metrics metrics = metrics_measure(replay->outcomes.items, replay->outcomes.count);
    struct blp_program *program = learner_program(replay->learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    (as_json ? print_json : print_plain)(replay, metrics, text.data);
    buffer_free(&text);
    blp_program_free(program);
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
    learner_free(replay->learner);
    for (size_t i = 0; i < replay->delayed.count; i++) {
        free(replay->delayed.items[i].id);
        buffer_free(&replay->delayed.items[i].bytes);
    }
    history_free(&replay->history);
    free(replay->delayed.items);

    free(replay->ids.items);
    index_free(&replay->id_index);
    free(replay->outcomes.items);
}

static enum exit_status run_replay(const struct arguments *arguments, struct error *error)
{
    struct replay replay = {0};
    struct config config;
    if (!arguments_whole(arguments, "delay", UINT32_MAX, &replay.delay, error) ||
        !command_settings(arguments, &config, error)) {
        return EXIT_WRONG_CALL;
    }
    if ((replay.learner = learner_for_config(&config, error)) == NULL) {
        return EXIT_FAILED;
    }
    if (learner_status(replay.learner).clauses > 0) {
        note_structure(&replay);
    }
    replay.detector = config.name;
    const char *scores = arguments_get(arguments, "scores");
    bool good = source_open(&replay.source, arguments->operands.items[0], arguments,
                            config.limits.line_bytes, true, error) &&
                spares_the_input(&replay, arguments, "scores", error) &&
                spares_the_input(&replay, arguments, "html", error) &&
                open_scores(&replay, scores, error) && take_rows(&replay, error) &&
                save_page(&replay, arguments_get(arguments, "html"), error);
    if (replay.scores != NULL && (ferror(replay.scores) | fclose(replay.scores)) != 0 && good) {
        good = FAIL(error, ERROR_IO, "cannot write %s: %s", scores, strerror(errno));
    }
    if (good) {
        source_warn(&replay.source, "replay");
        print_result(&replay, wants_json(arguments));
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
    {"replay",
     "FILE",
     1,
     1,
     "Score and then learn each row of a file, without a daemon.\n"
     "FILE is CSV, JSON Lines or JSON; - is standard input.",
     {COLUMN_OPTIONS, REPLAY_OPTIONS, SETTINGS_OPTIONS, OUTPUT_OPTIONS}},
    run_replay,
};
