#include "config/learner.h"

#include "blp/text/parse.h"
#include "config/text_file.h"
#include "learner/expert/domain.h"
#include "situation/names.h"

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
        .max_links = config->learner.max_links,

        .temperature = config->learner.temperature,
        .miss_cost = config->learner.miss_cost,
        .limits = {config->limits.grounding_steps, config->limits.inference_cells},
        .seed = config->learner.seed,
        .max_false_rate = config->alarms.max_false_rate,
        .max_missed_rate = config->alarms.max_missed_rate,
        .alarm_budget = config->alarms.budget,
        .maintenance_examples = config->maintenance.examples,
        .maintenance_factor = config->maintenance.factor,
    };
}

static char *domain_text(const struct config *config)
{
    const char *lists[] = {[DOMAIN_FORBIDDEN] = config->knowledge.forbidden,
                           [DOMAIN_REQUIRED] = config->knowledge.required,
                           [DOMAIN_RAISES] = config->knowledge.raises,
                           [DOMAIN_LOWERS] = config->knowledge.lowers};
    struct buffer text = {0};
    char name[CONFIG_TEXT_BYTES];
    for (enum domain_kind kind = 0; kind < COUNT_OF(lists); kind++) {
        while (config_list_next(&lists[kind], name)) {
            domain_print_rule(&text, kind, name);
        }
    }
    return buffer_take(&text);
}

struct detector *detector_for_config(const struct config *config, struct error *error)
{
    const char *paths[TEXT_KINDS] = {[TEXT_START] = config->learner.start,
                                     [TEXT_FACTS] = config->knowledge.facts,
                                     [TEXT_MODES] = config->learner.modes,
                                     [TEXT_DOMAIN] = ""};
    struct learner_settings settings = settings_for_learner(config);
    struct detector *detector = detector_new(&settings);
    for (enum text_kind which = 0; detector != NULL && which < TEXT_KINDS; which++) {
        struct learner_news unused;
        char *text = paths[which][0] != '\0' ? read_text_file(paths[which], error)
                     : which == TEXT_DOMAIN  ? domain_text(config)
                                             : mem_text("");
        if (text == NULL ||
            (text[0] != '\0' && !detector_set_text(detector, which, text, &unused, error))) {
            if (text != NULL) {
                error_in_file(error, paths[which]);
            }
            detector_free(detector);
            detector = NULL;
        }
        free(text);
    }
    return detector;
}

void warn_of_start(const struct detector *detector, const struct config *config, blp_warner *warn)
{
    struct blp_facts known[] = {blp_facts_share(&detector->world.knowledge->facts), {.count = 0}};
    struct blp_term any = blp_boolean(true);
    for (const char *const *name = HISTORY_PREDICATES; *name != NULL; name++) {
        blp_facts_assert(&known[1], &(struct blp_fact){{blp_symbol(*name), &any, 1}, any});
    }
    struct blp_program *start = blp_parse_program(detector->texts[TEXT_START], &(struct error){0});
    if (start != NULL) {
        blp_warn_of_undefined(start, config->learner.start, known, COUNT_OF(known), warn);
    }
    blp_program_free(start);
    blp_facts_free(&known[0]);
    blp_facts_free(&known[1]);
}

bool texts_read(struct texts *texts, const struct config *config, blp_warner *warn,
                struct error *error)
{
    struct detector *checked = detector_for_config(config, error);
    for (enum text_kind which = 0; checked != NULL && which < TEXT_KINDS; which++) {
        texts->of[which] = mem_text(checked->texts[which]);
    }
    bool good = checked != NULL;
    if (good) {
        warn_of_start(checked, config, warn);
    }
    detector_free(checked);
    return good;
}

void texts_free(struct texts *texts)
{
    for (size_t i = 0; i < TEXT_KINDS; i++) {
        free(texts->of[i]);
    }
    *texts = (struct texts){0};
}

struct marking_rules rules_for_marking(const struct config *config, uint64_t secret)
{
    return (struct marking_rules){config->alarms.audit_share,
                                  config->alarms.audit_seed > 0 ? config->alarms.audit_seed
                                                                : secret,
                                  .novel_share = config->novelty.share};
}
