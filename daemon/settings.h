/* From the operator's settings to the learner's. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "config/config.h"
#include "learner/settings.h"

struct learner_settings settings_for_learner(const struct config *config);

#endif
