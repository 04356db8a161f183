#include "daemon/work/news.h"

#include "report/json.h"

static struct record record_report(const struct learner *learner)
{
    struct report report = learner_report(learner);
    struct record record = {RECORD_REPORT, .learned = report.examples};
    struct json json = {.out = &record.bytes};
    json_begin_object(&json, NULL);
    struct condition condition = condition_of(&report, NULL, false);
    report_summary_to_json(&json, &(struct report_input){&report, .condition = &condition});
    condition_free(&condition);
    json_end_object(&json);
    report_free(&report);
    return record;
}

void news_to_records(const struct learner *learner, uint32_t detector, uint64_t seq,
                     struct learner_news news, struct jobs *records)
{
    const struct {
        bool due;
        struct record (*make)(const struct learner *learner);
    } kinds[] = {{news.structure, record_structure},
                 {news.model, record_model},
                 {news.report, record_report}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].due) {
            struct job *job = job_new(JOB_RECORD);
            job->record = kinds[i].make(learner);
            job->record.detector = detector;
            job->as_of = seq;
            jobs_push(records, job);
        }
    }
}
