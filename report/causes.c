#include "report/causes.h"

#include "formats/json/write.h"
#include "report/cover.h"
#include "report/statement.h"
#include "report/words.h"

/* The test, with the other bound that the cause puts on the same column. False if an earlier test
 * has taken it in. */
static bool merge_bounds(const struct cause *cause, size_t at, struct blp_pattern *pattern)
{
    *pattern = cause->tests[at]->pattern;
    for (size_t i = 0; i < cause->test_count; i++) {
        if (i != at && cause->tests[i]->subject == cause->tests[at]->subject) {
            range_narrow(&pattern->range, &cause->tests[i]->pattern.range);
            return i > at;
        }
    }
    return true;
}

static void write_cause(struct json *json, const struct cause *cause)
{
    struct buffer sentence = {0};
    struct buffer words = {0};
    json_begin_object(json, NULL);
    json_begin_array(json, "when");
    for (size_t i = 0; i < cause->test_count; i++) {
        const struct trial_test *test = cause->tests[i];
        struct blp_pattern pattern;
        if (merge_bounds(cause, i, &pattern)) {
            json_begin_object(json, NULL);
            buffer_truncate(&words, 0);
            statement_subject(&words, test->clause, test->literal);
            json_text(json, "field", words.data);
            buffer_printf(&sentence, "%s %s is ", i == 0 ? "When" : ", and", words.data);
            buffer_truncate(&words, 0);
            statement_test(&words, test->literal, &pattern, test->negated);
            json_text(json, "is", words.data);
            buffer_puts(&sentence, words.data);
            json_end_object(json);
        }
    }
    json_end_array(json);
    json_number(json, "share", cause->share);
    json_number(json, "precision", cause->precision);
    json_number(json, "certainty", cause->certainty);
    if (cause->certainty < 1) {
        buffer_puts(&sentence, ", an alarm follows ");
        words_for_share(&sentence, cause->certainty);
        buffer_puts(&sentence, " of the time");
    } else {
        buffer_puts(&sentence, ", an alarm follows");
    }
    buffer_puts(&sentence, ". That is ");
    words_for_share(&sentence, cause->share);
    buffer_puts(&sentence, " of the alarms, and ");
    words_for_share(&sentence, cause->precision);
    buffer_puts(&sentence, " of these were anomalies.");
    json_text(json, "sentence", sentence.data);
    json_end_object(json);
    buffer_free(&words);
    buffer_free(&sentence);
}

static void write_causes(struct json *json, struct trial *trial, struct buffer *remark)
{
    double alarms = trial_weigh(trial, trial->alarms, trial->all);
    double caught = trial_weigh(trial, trial->alarms, trial->anomalies);
    json_whole(json, "examples", trial->examples);
    json_bool(json, "unseen", trial->is_unseen);
    json_number(json, "alarm_share", alarms / trial_weigh(trial, trial->all, trial->all));
    json_number(json, "precision", caught / alarms);
    json_number(json, "recall", caught / trial_weigh(trial, trial->anomalies, trial->all));

    struct cause causes[MOST_CAUSES];
    size_t count = cover_alarms(trial, causes);
    double left_out = 1;
    json_begin_array(json, "causes");
    for (size_t i = 0; i < count; i++) {
        write_cause(json, &causes[i]);
        left_out -= causes[i].share;
    }
    json_end_array(json);
    left_out = left_out > 1e-9 ? left_out : 0;
    json_number(json, "left_out", alarms > 0 ? left_out : NAN);
    if (trial->examples == 0) {
        buffer_puts(remark, "There are no recent examples to try the model on.");
    } else if (alarms == 0) {
        buffer_printf(remark, "None of the latest %zu examples raises an alarm.", trial->examples);
    } else if (left_out == 0) {
        buffer_puts(remark, "No alarm is left out.");
    } else if (count == 0) {
        buffer_puts(remark, "No short rule accounts for the alarms: many small effects add up.");
    } else {
        buffer_puts(remark, "This leaves out ");
        words_for_share(remark, left_out);
        buffer_puts(remark, " of the alarms, which come of rarer combinations.");
    }
}

size_t causes_summarise(struct buffer *out, const struct frozen *model, uint64_t frozen_at,
                        size_t most_examples, const struct recent *recent)
{
    struct json json = {.out = out};
    struct buffer remark = {0};
    struct trial trial;
    json_begin_object(&json, NULL);
    json_whole(&json, "model", model->number);
    if (trial_run(&trial, model, frozen_at, most_examples, recent)) {
        write_causes(&json, &trial, &remark);
    } else {
        json_raw(&json, "causes", "[]");
        json_number(&json, "left_out", 1);
        buffer_puts(&remark,
                    model->evaluator.is_whole
                        ? "The recent examples lack a field that this model reads, so read its "
                          "clauses."
                        : "An expert's clauses cannot be summed up in this way, so read them.");
    }
    json_text(&json, "remark", remark.data);
    json_end_object(&json);
    trial_free(&trial);
    buffer_free(&remark);
    return trial.examples;
}
