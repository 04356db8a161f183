#include "daemon/settings.h"

#include "blp/program.h"

struct learner_settings settings_for_learner(const struct config *config)
{
    /* Each choice's words are in the order of its enumeration. */
    return (struct learner_settings){
        .admission = (enum admission)config->learner.admission,
        .tables = (enum table_kind)config->learner.cpt,
        .penalty = (enum penalty)config->learner.penalty,
        .alpha = config->learner.alpha,
        .min_gain = config->learner.min_gain,
        .max_body = config->learner.max_body > 0 ? config->learner.max_body : BLP_MAX_COLUMNS,
        .max_clauses = config->learner.max_clauses,
        .max_fields = config->learner.max_fields,
        .seed = config->learner.seed,
        .max_false_rate = config->alarms.max_false_rate,
        .max_missed_rate = config->alarms.max_missed_rate,
        .maintenance_examples = config->maintenance.examples,
        .maintenance_factor = config->maintenance.factor,
    };
}
