#include "learner/settings/settings.h"

#include "blp/program.h"

enum { SETTINGS_FORMAT = 1 };

void learner_settings_archive(struct archive *archive, struct learner_settings *settings)
{
    archive_require(archive,
                    archive_small(archive, SETTINGS_FORMAT, SETTINGS_FORMAT) == SETTINGS_FORMAT);
    settings->admission = archive_small(archive, settings->admission, ADMISSION_GREEDY);
    settings->tables = archive_small(archive, settings->tables, TABLES_BINARY);
    settings->penalty = archive_small(archive, settings->penalty, PENALTY_MDL);
    archive_double(archive, &settings->alpha);
    archive_double(archive, &settings->min_gain);
    archive_u64(archive, &settings->max_body);
    archive_u64(archive, &settings->max_clauses);
    archive_u64(archive, &settings->max_fields);
    archive_u64(archive, &settings->max_links);
    archive_u64(archive, &settings->label_delay);
    archive_u64(archive, &settings->seed);
    archive_double(archive, &settings->temperature);
    archive_double(archive, &settings->miss_cost);
    archive_u64(archive, &settings->limits.steps);
    archive_u64(archive, &settings->limits.cells);
    archive_double(archive, &settings->max_false_rate);
    archive_double(archive, &settings->max_missed_rate);
    archive_double(archive, &settings->alarm_budget);
    archive_u64(archive, &settings->maintenance_examples);
    archive_double(archive, &settings->maintenance_factor);
    archive_require(archive, settings->max_body <= BLP_MAX_COLUMNS);
}

static struct buffer encode(struct learner_settings settings)
{
    struct buffer bytes = {0};
    struct archive archive = archive_saver(&bytes);
    learner_settings_archive(&archive, &settings);
    return bytes;
}

bool learner_settings_equal(const struct learner_settings *left,
                            const struct learner_settings *right)
{
    struct buffer first = encode(*left);
    struct buffer second = encode(*right);
    bool equal = first.length == second.length &&
                 memcmp(buffer_text(&first), buffer_text(&second), first.length) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return equal;
}
