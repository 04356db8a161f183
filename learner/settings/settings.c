#include "learner/settings/settings.h"

#define SETTING(type, member)                                    \
    {                                                            \
#member, type, offsetof(struct learner_settings, member) \
    }

/* The names are stored. A choice is stored as its position. */
static const struct setting {
    const char *name;
    enum { CHOICE, WHOLE, REAL } type;
    size_t offset;
} SETTINGS[] = {
    SETTING(CHOICE, admission),
    SETTING(CHOICE, tables),
    SETTING(CHOICE, penalty),
    SETTING(REAL, alpha),
    SETTING(REAL, min_gain),
    SETTING(WHOLE, max_body),
    SETTING(WHOLE, max_clauses),
    SETTING(WHOLE, max_fields),
    SETTING(WHOLE, max_links),

    SETTING(WHOLE, seed),
    SETTING(REAL, temperature),
    SETTING(REAL, miss_cost),
    SETTING(WHOLE, limits.steps),
    SETTING(WHOLE, limits.cells),
    SETTING(REAL, max_false_rate),
    SETTING(REAL, max_missed_rate),
    SETTING(REAL, alarm_budget),
    SETTING(WHOLE, maintenance_examples),
    SETTING(REAL, maintenance_factor),
};

static void archive_value(struct archive *archive, const struct setting *setting,
                          struct learner_settings *settings)
{
    void *value = (char *)settings + setting->offset;
    if (setting->type == REAL) {
        archive_double(archive, value);
    } else if (setting->type == WHOLE) {
        archive_u64(archive, value);
    } else {
        archive_u32(archive, value);
    }
}

/* The learner sizes its arrays and divides by these. */
static bool are_sound(const struct learner_settings *settings)
{
    return settings->admission <= ADMISSION_GREEDY && settings->tables <= TABLES_BINARY &&
           settings->penalty <= PENALTY_MDL && settings->max_body > 0 &&
           settings->max_body <= BLP_MAX_COLUMNS && settings->max_clauses > 0 &&
           settings->max_clauses <= SETTING_MOST_CLAUSES && settings->max_fields > 0 &&
           settings->max_fields <= SETTING_MOST_FIELDS &&
           settings->max_links <= SETTING_MOST_LINKS && settings->miss_cost > 0;
}

/* Each value is wrapped in its length, so that one whose key has gone can be passed over. */
void learner_settings_archive(struct archive *archive, struct learner_settings *settings)
{
    bool loading = archive_loading(archive);
    for (size_t i = 0, count = archive_count(archive, COUNT_OF(SETTINGS)); i < count; i++) {
        struct buffer value = {0};
        struct archive inner = archive_saver(&value);
        if (!loading) {
            archive_value(&inner, &SETTINGS[i], settings);
        }
        const char *name = archive_text(archive, loading ? NULL : SETTINGS[i].name);
        archive_buffer(archive, &value);
        inner = archive_loader(value.data, value.length);
        for (size_t j = 0; loading && name != NULL && j < COUNT_OF(SETTINGS); j++) {
            if (strcmp(SETTINGS[j].name, name) == 0) {
                archive_value(&inner, &SETTINGS[j], settings);
            }
        }
        archive_require(archive, !inner.failed);
        buffer_free(&value);
    }
    archive_require(archive, !loading || are_sound(settings));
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
