/* What a replay found: the program, its figures and its report. */
#include <inttypes.h>

#include "base/text.h"
#include "blp/print.h"
#include "cli/command.h"
#include "cli/offline/replay.h"
#include "cli/show/report.h"
#include "report/json.h"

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
    struct learner *learner = replay->detector->learner;
    struct report report = learner_report(learner);
    struct frozen *live = frozen_new(learner_status(learner).model, learner_program(learner));
    struct recent *recent = learner_recent(learner, live);
    json_begin_object(json, key);
    struct condition condition = condition_of(&report, NULL, false);
    report_to_json(json, &(struct report_input){&report, replay->name, .history = &replay->history,
                                                .condition = &condition, .is_first = true,
                                                .live = live, .recent = recent});
    recent_release(&recent);
    frozen_release(live);
    condition_free(&condition);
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

bool replay_save_page(const struct replay *replay, const char *path, struct error *error)
{
    cJSON *report = path != NULL ? make_report(replay) : NULL;
    bool saved = path == NULL || report_save_page(report, path, error);
    cJSON_Delete(report);
    return saved;
}

static void write_outlook(struct json *json, const struct outlook *outlook)
{
    json_begin_object(json, "frozen");
    json_whole(json, "examples", outlook->examples);
    json_number(json, "auc", outlook->frozen.auc);
    json_number(json, "log_loss", outlook->frozen.log_loss);
    json_number(json, "live_auc", outlook->live.auc);
    json_number(json, "live_log_loss", outlook->live.log_loss);
    json_number(json, "base_rate_log_loss", outlook->base_rate.log_loss);
    json_end_object(json);
}

static void print_outlook(const struct outlook *outlook)
{
    const struct metrics *const kinds[] = {&outlook->live, &outlook->frozen};
    for (size_t i = 0; outlook->examples > 0 && i < COUNT_OF(kinds); i++) {
        printf("%% %-18s log loss %.4f", i == 0 ? "last 40%, live" : "last 40%, frozen",
               kinds[i]->log_loss);
        if (!isnan(kinds[i]->auc)) {
            printf(", ROC AUC %.4f", kinds[i]->auc);
        }
        printf(i == 0 ? "\n" : "; the base rate has %.4f\n", outlook->base_rate.log_loss);
    }
}

static void print_json(const struct replay *replay, struct metrics metrics,
                       const struct outlook *outlook, const char *program)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    json_whole(&json, "rows", replay->source.rows);
    source_unknown_ids_to_json(&replay->source, &json);
    json_whole(&json, "examples", replay->ledger.examples - replay->withheld);
    json_whole(&json, "positives", metrics.positives);
    json_number(&json, "auc", metrics.auc);
    json_number(&json, "average_precision", metrics.average_precision);
    json_number(&json, "log_loss", metrics.log_loss);
    write_outlook(&json, outlook);
    if (replay->inspection.is_on) {
        inspection_to_json(&json, &replay->inspection);
    }
    json_text(&json, "program", program);
    struct structure_record current = learner_structure(replay->detector->learner);
    json_texts(&json, "fields", current.fields.items, current.fields.count);
    fields_free(&current.fields);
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
static void print_plain(const struct replay *replay, struct metrics metrics,
                        const struct outlook *outlook, const char *program)
{
    printf("%s\n%% %-18s %" PRIu64 ", of which %" PRIu64 " examples and %zu anomalies\n", program,
           "rows", replay->source.rows, replay->ledger.examples - replay->withheld,
           metrics.positives);
    if (replay->repeats > 0) {
        printf("%% %-18s %" PRIu64 ", counted once\n", "repeated ids", replay->repeats);
    }
    print_figure("ROC AUC", metrics.auc);
    print_figure("average precision", metrics.average_precision);
    print_figure("log loss", metrics.log_loss);
    print_outlook(outlook);
    if (replay->inspection.is_on) {
        inspection_print(&replay->inspection);
    }
    printf("%% %-18s %zu\n", "structure changes", replay->history.structures.count);

    cJSON *report = make_report(replay);
    putchar('\n');
    report_show(report, "% ");
    cJSON_Delete(report);
}

void replay_print_result(struct replay *replay, bool as_json)
{
    struct outlook outlook = foresight_measure(&replay->foresight, replay->outcomes.items);
    if (outlook_is_hollow(&outlook)) {
        warnings_add(
            &replay->source.columns.warnings,
            "the figures come from following the latest labels: frozen, the model does no better "
            "than the base rate. If the file is sorted by label, put it in the order of time; if "
            "not, see what --delay leaves");
    }
    if (learner_status(replay->detector->learner).values_dropped > 0) {
        warnings_add(&replay->source.columns.warnings,
                     "the file has more fields than learner.max_fields (%" PRIu64
                     "), so they took turns; raise it to learn from all at once",
                     learner_settings(replay->detector->learner)->max_fields);
    }
    source_warn(&replay->source, "replay");
    struct metrics metrics = metrics_measure(replay->outcomes.items, replay->outcomes.count);
    struct blp_program *program = learner_program(replay->detector->learner);
    struct buffer text = {0};
    blp_print_program(&text, program);
    (as_json ? print_json : print_plain)(replay, metrics, &outlook, text.data);
    buffer_free(&text);
    blp_program_free(program);
}
