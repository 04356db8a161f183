/* From the operator's settings to the learner's. */
#ifndef CONFIG_LEARNER_H
#define CONFIG_LEARNER_H

#include "blp/undefined.h"
#include "config/config.h"
#include "detector/decision.h"
#include "detector/detector.h"

struct learner_settings settings_for_learner(const struct config *config);

/* The files that the settings name; "" where they name none. Zero-initialise. */
struct texts {
    char *of[TEXT_KINDS];
};

/* Reads and checks them. Free them even on failure. */
bool texts_read(struct texts *texts, const struct config *config, blp_warner *warn,
                struct error *error);
void texts_free(struct texts *texts);

/* A learner with these settings and their files, which the caller frees. NULL on failure. */
struct detector *detector_for_config(const struct config *config, struct error *error);
/* Of the predicates that its starting program names, and that neither its facts nor history give.
 */
void warn_of_start(const struct detector *detector, const struct config *config, blp_warner *warn);

/* `secret` seeds the audit, unless the settings do. */
struct marking_rules rules_for_marking(const struct config *config, uint64_t secret);

#endif
