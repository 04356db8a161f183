/* What an operator may choose about learning. Changes go through the log, like examples. */
#ifndef LEARNER_SETTINGS_SETTINGS_H
#define LEARNER_SETTINGS_SETTINGS_H

#include "base/archive.h"
#include "blp/infer/query.h"

enum admission { ADMISSION_GUARDED, ADMISSION_GREEDY };
enum table_kind { TABLES_REAL, TABLES_BINARY };
enum penalty { PENALTY_NONE, PENALTY_SOFT, PENALTY_MDL };

enum { SETTING_MOST_CLAUSES = 256, SETTING_MOST_FIELDS = 65536, SETTING_MOST_LINKS = 8 };

struct learner_settings {
    enum admission admission;
    enum table_kind tables;
    enum penalty penalty;
    double alpha;
    double min_gain; /* as a share of the program's log loss */
    uint64_t max_body;
    uint64_t max_clauses;
    uint64_t max_fields;
    uint64_t max_links;

    uint64_t seed;
    double temperature; /* of annealing, in nats; 0 for none */
    double miss_cost;   /* of an anomaly, beside a normal example's 1 */
    struct blp_limits limits;
    double max_false_rate;
    double max_missed_rate;
    double alarm_budget; /* the share of situations that may raise one */
    uint64_t maintenance_examples;
    double maintenance_factor;
};

/* As keys and values. Loading leaves alone those that are not there. */
void learner_settings_archive(struct archive *archive, struct learner_settings *settings);
bool learner_settings_equal(const struct learner_settings *left,
                            const struct learner_settings *right);

/* Certainties cannot be added up, so binary tables allow one clause. */
static inline uint64_t settings_clause_limit(const struct learner_settings *settings)
{
    return settings->tables == TABLES_BINARY ? 1 : settings->max_clauses;
}

/* The limit on false alarms for kind 0, and on missed ones for kind 1. */
static inline double settings_rate_limit(const struct learner_settings *settings, size_t kind)
{
    return kind == 0 ? settings->max_false_rate : settings->max_missed_rate;
}

static inline bool settings_allow_curves(const struct learner_settings *settings)
{
    return settings->admission == ADMISSION_GUARDED && settings->tables == TABLES_REAL;
}

/* The paper's learner. */
static inline bool settings_demand_consistency(const struct learner_settings *settings)
{
    return settings->admission == ADMISSION_GREEDY && settings->tables == TABLES_BINARY;
}

#endif
